/**
 * Two loops that no stub can take, with 70% and 30% of the steps, until the cue "stop". They spend their time in a
 * callee. The argument says where they run.
 */
public final class Shares {
    private static volatile long sink;

    public static void main(String[] args) throws Exception {
        long[] data = new long[7000];
        Runnable round = () -> sink = larger(data) + smaller(3000);
        Runnable rounds = () -> {
            for (int i = 0; i < 100; i++) round.run();
        };
        System.out.println("running");
        for (Cue stop = new Cue("stop"); !stop.isGiven(); ) {
            Thread thread = switch (args[0]) {
                case "new-threads" -> new Thread(rounds);
                case "virtual-threads" -> virtual(rounds);
                default -> null;
            };
            if (thread == null) {
                rounds.run();
            } else {
                thread.start();
                thread.join();
            }
        }
    }

    private static Thread virtual(Runnable task) throws ReflectiveOperationException {
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        return (Thread) Class.forName("java.lang.Thread$Builder").getMethod("unstarted", Runnable.class).invoke(builder, task);
    }

    static long larger(long[] data) {
        long state = sink;
        for (long element : data) state = mix(state) ^ element;
        return state;
    }

    static long smaller(int steps) {
        long state = sink;
        for (int i = 0; i < steps; i++) state = mix(state) ^ i;
        return state;
    }

    static long mix(long state) {
        long x = state * 0x9e3779b97f4a7c15L + 1;
        x = (x ^ x >>> 29) * 0xbf58476d1ce4e5b9L;
        return (x ^ x >>> 31) * 0x94d049bb133111ebL;
    }
}
