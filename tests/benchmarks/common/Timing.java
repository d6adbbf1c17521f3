import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;

/** The command line that all workloads share: {@code CASE [SECONDS [SIZE]]} or {@code --list}. */
final class Timing {
    private static final long WINDOW_NANOS = 100_000_000;

    /** One call to repeat, and the arrays that it fills. */
    record Case(LongSupplier call, Object... outputs) {}

    private Timing() {}

    /** A case whose only results are the arrays that it fills. */
    static Case writing(Runnable call, Object... outputs) {
        return new Case(() -> {
            call.run();
            return 0;
        }, outputs);
    }

    /** Prints {@code CASE NANOS_PER_CALL CHECKSUM}: the best window of the run's second half. */
    static void main(Map<String, IntFunction<Case>> cases, String[] args) {
        if (args.length == 0 || !cases.containsKey(args[0])) {
            cases.keySet().forEach(System.out::println);
            System.exit(args.length == 1 && args[0].equals("--list") ? 0 : 2);
        }
        double seconds = args.length > 1 ? Double.parseDouble(args[1]) : 3;
        Case chosen = cases.get(args[0]).apply(args.length > 2 ? Integer.parseInt(args[2]) : 16_384);

        long expected = chosen.call().getAsLong();
        long windows = Math.max(2, Math.round(seconds * 1e9 / WINDOW_NANOS));
        double best = Double.MAX_VALUE;
        for (long window = 0; window < windows; window++) {
            double nanos = nanosPerCall(chosen.call(), expected);
            if (window >= windows / 2) best = Math.min(best, nanos);
        }
        System.out.println(args[0] + " " + Math.round(best * 100) / 100.0 + " " + checksum(chosen));
    }

    private static double nanosPerCall(LongSupplier call, long expected) {
        long start = System.nanoTime(), elapsed, calls = 0;
        do {
            for (int i = 0; i < 32; i++, calls++) {
                if (call.getAsLong() != expected) throw new AssertionError("the result changed");
            }
        } while ((elapsed = System.nanoTime() - start) < WINDOW_NANOS);
        return (double) elapsed / calls;
    }

    /** Clears the outputs first, so that the checksum is of what the warmed-up code writes. */
    private static long checksum(Case chosen) {
        for (Object output : chosen.outputs()) {
            int length = Array.getLength(output);
            System.arraycopy(Array.newInstance(output.getClass().componentType(), length), 0, output, 0, length);
        }
        return 31 * chosen.call().getAsLong() + Arrays.deepHashCode(chosen.outputs());
    }
}
