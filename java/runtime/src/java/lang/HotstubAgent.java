package java.lang;

/** The calls between the agent and the sites. The agent passes every reference as an {@code Object}. */
final class HotstubAgent {
    private HotstubAgent() {}

    /** Initialises classes and links the native methods here, so that the program's threads need not. */
    static void start() {
        HotstubCounters.threadId();
        sampled(-1, null, null);
        tripBegins(-1);
        tripEnded(-1, 0, false, false, 0, false);
    }

    /** Both arrays are indexed by the position of the hook's argument. */
    static native void sampled(int loop, Object[] references, long[] primitives);

    /** Returns the way to run the trip. */
    static native int tripBegins(int loop);

    /** Returns the way to run untimed trips, and whether to time another. */
    static native int tripEnded(
            int loop, long nanos, boolean beganOptimized, boolean endedOptimized, int unoptimizedCalls, boolean ranStub);

    static HotstubSite site(int loop) {
        return HotstubHook.SITES[loop];
    }

    /** Makes a site ready for an adapter, and returns it. */
    static Object open(int loop) {
        HotstubSite site = site(loop);
        if (site.counters == null) {
            site.counters = new HotstubCounters();
        }
        return site;
    }

    static Object backEdges(int loop) {
        return HotstubHook.BACK_EDGES[loop];
    }

    static void share(int loop, boolean isShared) {
        site(loop).isShared = isShared;
    }

    static void expectLinking(int loop) {
        site(loop).expectLinking();
    }

    static Object dormant(boolean eager) {
        return HotstubHook.dormant(eager);
    }

    static void choose(int loop, int way, boolean timed) {
        site(loop).choose(way, timed);
    }

    static void requestSamples(int loop, int count, int afterMisses, boolean fromRunningTrip) {
        site(loop).requestSamples(count, afterMisses, fromRunningTrip);
    }

    static int valueMisses(int loop) {
        return site(loop).valueMisses;
    }

    static long calls(int loop, boolean clears) {
        return total(loop, HotstubCounters.CALLS, clears);
    }

    static long iterations(int loop, boolean clears) {
        return total(loop, HotstubCounters.ITERATIONS, clears);
    }

    private static long total(int loop, int column, boolean clears) {
        HotstubCounters counters = site(loop).counters;
        return counters == null ? 0 : counters.total(column, clears);
    }
}
