package java.lang;

import java.lang.invoke.HotstubConstants;
import java.lang.invoke.MethodHandle;

/** The calls between the agent and the sites. The agent passes every reference as an {@code Object}. */
final class HotstubAgent {
    private HotstubAgent() {}

    /** Initialises classes and links the native methods here, so that the program's threads need not. */
    static void start() {
        HotstubConstants.expectConstant(0, null);
        sampled(-1, null, null);
        reachedLimit(-1, false);
    }

    /** Both arrays are indexed by the position of the hook's argument. */
    static native void sampled(int loop, Object[] references, long[] primitives);

    static native void reachedLimit(int loop, boolean winning);

    static HotstubSite site(int loop) {
        return (HotstubSite) HotstubHook.STATES[loop];
    }

    /** Compiled code holds a site as a constant, so one may be dismissed only once its class is gone. */
    static void dismiss(int loop) {
        HotstubHook.STATES[loop] = Boolean.FALSE;
    }

    static Object openSite(int loop, Object idle) {
        HotstubSite site = new HotstubSite(loop, (MethodHandle) idle, new HotstubLedger(loop));
        HotstubHook.STATES[loop] = site;
        return site;
    }

    static void install(int loop, Object handle) {
        site(loop).install((MethodHandle) handle);
    }

    static void requestSamples(int loop, int count, int afterMisses) {
        site(loop).requestSamples(count, afterMisses);
    }

    static int valueMisses(int loop) {
        return site(loop).valueMisses;
    }

    /** Also opens a fresh ledger. */
    static boolean isLosing(int loop) {
        HotstubLedger ledger = site(loop).ledger;
        boolean losing = ledger.isLosing();
        ledger.reset();
        return losing;
    }

    static boolean hasSite(int loop) {
        return HotstubHook.STATES[loop] instanceof HotstubSite;
    }

    static boolean hasPaidOff(int loop) {
        return site(loop).ledger.hasPaidOff();
    }

    static long calls(int loop) {
        return site(loop).ledger.total(HotstubLedger.CALLS);
    }

    static long iterations(int loop) {
        return site(loop).ledger.total(HotstubLedger.ITERATIONS);
    }
}
