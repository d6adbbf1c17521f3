package java.lang;

import java.lang.invoke.MethodHandle;

/** The calls between the agent and the sites. The agent passes every reference as an {@code Object}. */
final class HotstubAgent {
    private HotstubAgent() {}

    /** Links the native methods here, so that the program's threads need not. */
    static void start() {
        sampled(-1, null, null);
        reachedLimit(-1, false);
    }

    /** Both arrays are indexed by the position of the hook's argument. */
    static native void sampled(int loop, Object[] references, long[] primitives);

    static native void reachedLimit(int loop, boolean winning);

    static void dismiss(int loop) {
        HotstubHook.DISMISSED[loop] = true;
    }

    static Object openSite(int loop, Object idle) {
        HotstubSite site = new HotstubSite(loop, (MethodHandle) idle, new HotstubLedger(loop));
        HotstubHook.SITES[loop] = site;
        return site;
    }

    /** For a loop whose class is gone, so that no compiled code can still hold the site as a constant. */
    static void closeSite(int loop) {
        dismiss(loop);
        HotstubHook.SITES[loop] = null;
    }

    static void install(int loop, Object handle) {
        HotstubHook.SITES[loop].install((MethodHandle) handle);
    }

    static void requestSamples(int loop, int count, int afterMisses) {
        HotstubHook.SITES[loop].requestSamples(count, afterMisses);
    }

    static int valueMisses(int loop) {
        return HotstubHook.SITES[loop].valueMisses;
    }

    /** Also opens a fresh ledger. */
    static boolean isLosing(int loop) {
        HotstubLedger ledger = HotstubHook.SITES[loop].ledger;
        boolean losing = ledger.isLosing();
        ledger.reset();
        return losing;
    }

    static boolean hasSite(int loop) {
        return HotstubHook.SITES[loop] != null;
    }

    static long calls(int loop) {
        return HotstubHook.SITES[loop].ledger.total(HotstubLedger.CALLS);
    }

    static long iterations(int loop) {
        return HotstubHook.SITES[loop].ledger.total(HotstubLedger.ITERATIONS);
    }
}
