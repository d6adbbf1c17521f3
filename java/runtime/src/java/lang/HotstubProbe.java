package java.lang;

import java.lang.invoke.MethodHandle;

/** Runs at start-up on a JDK that is newer than those tested. */
final class HotstubProbe {
    private HotstubProbe() {}

    static long call(Object handle, int first, int second) throws Throwable {
        return (long) ((MethodHandle) handle).invokeExact((long) first, (long) second);
    }
}
