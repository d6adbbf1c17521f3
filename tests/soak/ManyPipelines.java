import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * Runs 50 different pipelines in turn for some seconds. Only the first can have a stub, though all share the JDK's loops.
 * Prints the mean nanoseconds of the other 49 together, a checksum, and the mean of the first.
 */
public final class ManyPipelines {
    private static final int[] MANY = new Random(1).ints(200_000, 0, 1000).toArray();

    private static List<LongSupplier> others() {
        int[] few = Arrays.copyOf(MANY, 12), some = Arrays.copyOf(MANY, 600);
        List<Supplier<IntStream>> sources = List.of(
                () -> Arrays.stream(some).map(it -> Integer.toString(it).length()),
                () -> Arrays.stream(some).map(it -> (int) (1000 * Math.atan(it))),
                () -> Arrays.stream(some).map(ManyPipelines::collatzSteps),
                () -> IntStream.range(0, 300).map(i -> Arrays.binarySearch(few, i)),
                () -> IntStream.range(0, 40).flatMap(i -> Arrays.stream(few)),
                () -> Arrays.stream(few).filter(it -> it > 100),
                () -> IntStream.range(0, 6).map(i -> few[i] - few[i + 1]));
        List<ToLongFunction<IntStream>> ends = List.of(
                IntStream::sum,
                values -> values.filter(it -> it % 3 == 0).count(),
                values -> values.max().orElse(0),
                values -> (long) values.asDoubleStream().sum(),
                values -> values.reduce(1, (hash, it) -> hash * it + 7),
                values -> values.boxed().toList().size(),
                values -> values.map(it -> it & 1023).collect(BitSet::new, BitSet::set, BitSet::or).cardinality());
        List<LongSupplier> pipelines = new ArrayList<>();
        sources.forEach(source -> ends.forEach(end -> pipelines.add(() -> end.applyAsLong(source.get()))));
        return pipelines;
    }

    private static int collatzSteps(int value) {
        return value <= 1 ? 0 : 1 + collatzSteps(value % 2 == 0 ? value / 2 : value - 1);
    }

    public static void main(String[] args) {
        List<LongSupplier> others = others();
        long rounds = 0, winnerNanos = 0, otherNanos = 0, checksum = 0;
        for (long end = System.nanoTime() + (long) (1e9 * Double.parseDouble(args[0])); System.nanoTime() < end; rounds++) {
            long start = System.nanoTime();
            checksum = Arrays.stream(MANY).filter(it -> it < 500).mapToLong(it -> 3L * it).sum();
            long middle = System.nanoTime();
            for (LongSupplier other : others) checksum = 31 * checksum + other.getAsLong();
            winnerNanos += middle - start;
            otherNanos += System.nanoTime() - middle;
        }
        System.out.println(otherNanos / rounds + " " + checksum + " " + winnerNanos / rounds);
    }
}
