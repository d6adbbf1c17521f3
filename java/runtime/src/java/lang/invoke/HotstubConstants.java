package java.lang.invoke;

import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/**
 * Has C2 compile a hook again once its state is known. Code that was compiled while the state was still null would
 * otherwise load and test it for good.
 */
public final class HotstubConstants {
    /** An element is a constant for C2 just when its index is. */
    @Stable
    private static final Object[] WITNESSES = {new Object(), new Object()};

    /** Tells C2 that a condition has never been false. */
    private static final int[] OUTCOMES = {0, 1};

    private HotstubConstants() {}

    /** Deoptimises the caller if C2 knew {@code index} and not the {@code element} of a stable array at that index. */
    @ForceInline
    public static void expectConstant(int index, Object element) {
        // One branch, which the interpreter also passes, because C2 compiles no branch that has never run.
        if (MethodHandleImpl.isCompileConstant(WITNESSES[index & 1]) != MethodHandleImpl.isCompileConstant(element)) {
            MethodHandleImpl.profileBoolean(false, OUTCOMES);
            // Only the interpreter gets here, and it has just counted the outcome.
            OUTCOMES[0] = 0;
        }
    }
}
