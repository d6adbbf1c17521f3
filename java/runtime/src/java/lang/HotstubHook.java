package java.lang;

import java.lang.invoke.HotstubConstants;
import java.lang.invoke.MethodHandle;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/**
 * What the code in front of a hooked loop calls. It is in {@code java.lang} because isolating class loaders pass
 * only {@code java.*} on to the JDK.
 */
public final class HotstubHook {
    /** The agent numbers no more loops than this. */
    private static final int CAPACITY = 1 << 16;

    /**
     * Null while a loop is counting. Then its {@link HotstubSite}, or any other object if the loop was turned down
     * without one. Either is a constant for the JIT compilers.
     */
    @Stable
    static final Object[] STATES = new Object[CAPACITY];

    /** Entries left until the agent next hears of a loop. Races only lose counts. */
    private static final int[] FUEL = new int[CAPACITY];

    private HotstubHook() {}

    /**
     * Counts one entry into a loop.
     *
     * @param loop the number that the agent gave the loop
     * @param hint the object that most likely holds the loop's data, or null
     * @return what to call before the loop, or null
     */
    @ForceInline
    public static MethodHandle at(int loop, Object hint) {
        if ((loop & -CAPACITY) != 0) {
            return null;
        }
        Object state = STATES[loop];
        if (state != null) {
            HotstubConstants.expectConstant(loop, state);
            return state instanceof HotstubSite site ? site.handle() : null;
        }
        return --FUEL[loop] >= 0 ? null : refuel(loop, hint);
    }

    /** As a real call, it also stops C2 from hoisting the load of the site out of an enclosing loop. */
    @DontInline
    private static MethodHandle refuel(int loop, Object hint) {
        try {
            FUEL[loop] = entered(loop, hint);
        } catch (OutOfMemoryError | StackOverflowError linkingFailed) {
            return null;
        }
        return STATES[loop] instanceof HotstubSite site ? site.handle() : null;
    }

    /** Links the native method, which would otherwise happen on whichever thread first enters a loop. */
    private static int start() {
        entered(-1, null);
        return CAPACITY;
    }

    /** Returns how many entries to let pass before the next call. */
    private static native int entered(int loop, Object hint);
}
