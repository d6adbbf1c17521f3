package hotstub.events;

import jdk.jfr.FlightRecorder;

/** The calls between the agent and the recorder. The agent passes every reference as an {@code Object}. */
final class Events implements Runnable {
    private Events() {}

    static void start() {
        FlightRecorder.addPeriodicEvent(Gain.class, new Events());
    }

    /** Has the agent call {@link #gain}. */
    @Override
    public native void run();

    static void gain(double sinceStart, double lastMinute, int loops) {
        Gain event = new Gain();
        event.sinceStart = sinceStart;
        event.lastMinute = lastMinute;
        event.loops = loops;
        event.commit();
    }

    static void installed(Object loop, Object code, Object summary, Object isa, long compileMicros) {
        StubInstalled event = new StubInstalled();
        event.summary = (String) summary;
        event.isa = (String) isa;
        event.compileTime = compileMicros;
        commit(event, loop, code);
    }

    static void judged(Object loop, Object code, double speedUp, boolean gains) {
        StubJudged event = new StubJudged();
        event.speedUp = speedUp;
        event.gains = gains;
        commit(event, loop, code);
    }

    static void retired(Object loop, Object code, Object reason) {
        StubRetired event = new StubRetired();
        event.reason = (String) reason;
        commit(event, loop, code);
    }

    private static void commit(StubEvent event, Object loop, Object code) {
        event.loop = (String) loop;
        event.code = (String) code;
        event.commit();
    }
}
