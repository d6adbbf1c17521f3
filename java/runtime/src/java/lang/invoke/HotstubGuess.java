package java.lang.invoke;

import jdk.internal.vm.annotation.ForceInline;

/**
 * What one call of a profile is expected to give. C2 takes the final fields of this package's classes for constants,
 * and recompiles whatever relied on a call site's target when that changes.
 */
final class HotstubGuess extends MutableCallSite {
    /** Two handles of one type, which are only ever compared. */
    private static final MethodHandle STANDING = marker();

    private static final MethodHandle DROPPED = marker();

    /** For the calls that guess nothing. */
    static final HotstubGuess NONE = new HotstubGuess(DROPPED, 0, null, null);

    final long bits;
    final Object object;

    /** If set, the guess is this exact class rather than {@link #object}. */
    final Class<?> type;

    /** How often the guess was wrong and right. While it was never wrong, C2 compiles a miss as a deoptimisation. */
    private final int[] outcomes = {0, 1};

    private HotstubGuess(MethodHandle state, long bits, Object object, Class<?> type) {
        super(state);
        this.bits = bits;
        this.object = object;
        this.type = type;
    }

    HotstubGuess(long bits, Object object, Class<?> type) {
        this(STANDING, bits, object, type);
    }

    @ForceInline
    boolean stands() {
        return getTarget() == STANDING;
    }

    /** This is how {@code guardWithTest} gives each of its handles a branch profile of its own. */
    @ForceInline
    boolean confirms(boolean isRight) {
        return MethodHandleImpl.profileBoolean(isRight, outcomes);
    }

    /** Returns whether it stood until now. */
    synchronized boolean drop() {
        boolean stood = stands();
        if (stood) {
            setTarget(DROPPED);
        }
        return stood;
    }

    private static MethodHandle marker() {
        try {
            MethodType type = MethodType.methodType(void.class);
            return MethodHandles.Lookup.IMPL_LOOKUP.findStatic(HotstubProfiles.class, "marker", type);
        } catch (ReflectiveOperationException impossible) {
            throw new InternalError(impossible);
        }
    }
}
