import java.util.concurrent.Callable;

/**
 * Runs one whole job again and again: {@code Job job/NAME SECONDS} prints {@code NAME STEADY CHECKSUM EARLY}.
 *
 * <p>Both figures are mean nanoseconds for a run. {@code EARLY} is over the first five seconds, warm-up included.
 * {@code STEADY} is over the rest, or over the second half if the whole is no longer than that.
 */
public final class Job {
    private static final long EARLY_NANOS = 5_000_000_000L;

    private final Callable<?> job;
    private Object checksum;
    private long elapsed, runs;

    private Job(Callable<?> job) {
        this.job = job;
    }

    public static void main(String[] args) throws Exception {
        String name = args[0].substring(args[0].indexOf('/') + 1);
        Job job = new Job((Callable<?>) Class.forName(name).getDeclaredMethod("prepare").invoke(null));
        long duration = (long) (1e9 * Double.parseDouble(args[1]));
        boolean isShort = duration <= EARLY_NANOS;
        long first = job.runUntil(isShort ? duration / 2 : EARLY_NANOS), steady = job.runUntil(duration);
        System.out.println(name + " " + steady + " " + job.checksum + " " + (isShort ? job.elapsed / job.runs : first));
    }

    /** Makes at least one run, and returns the mean time of those that it made. */
    private long runUntil(long end) throws Exception {
        long start = System.nanoTime(), elapsedBefore = elapsed, runsBefore = runs;
        do {
            Object result = job.call();
            if (runs++ > 0 && !result.equals(checksum)) throw new AssertionError("the result changed");
            checksum = result;
            elapsed = elapsedBefore + System.nanoTime() - start;
        } while (elapsed < end);
        return (elapsed - elapsedBefore) / (runs - runsBefore);
    }
}
