import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/** Runs the pipeline that it is given until it is cued, and checks that each run gives what the first did. */
public final class Pipelines {
    public static void main(String[] args) {
        int[] values = new Random(1).ints(50_000, 0, 1000).toArray(), out = new int[values.length];
        double[] reals = new Random(2).doubles(50_000).toArray();
        long[] longs = new Random(3).longs(50_000).toArray();
        Map<String, LongSupplier> pipelines = new LinkedHashMap<>();
        pipelines.put("sum", () -> Arrays.stream(values).filter(it -> it < 500).map(it -> it + 1).map(it -> it * it).asLongStream().sum());
        pipelines.put("count", () -> Arrays.stream(longs).filter(it -> it % 4 == 0).count());
        pipelines.put("min", () -> IntStream.range(1, values.length).map(i -> values[i] * 7 - values[i - 1]).min().orElseThrow());
        pipelines.put("max", () -> Double.doubleToLongBits(Arrays.stream(reals).filter(it -> it < 0.5).max().orElseThrow()));
        pipelines.put("parallel", () -> {
            IntStream.range(0, out.length).parallel().forEach(i -> out[i] = values[i] > 300 ? values[i] / 3 : -i);
            return out[0] + 31L * out[25_000] + out[49_999];
        });
        pipelines.put("set-all", () -> {
            Arrays.setAll(out, i -> values[i] % 7 + i);
            return out[0] + 31L * out[25_000] + out[49_999];
        });
        LongSupplier pipeline = pipelines.get(args[0]);
        long first = pipeline.getAsLong();
        for (Cue finish = new Cue("finish"); !finish.isGiven(); ) {
            if (pipeline.getAsLong() != first) throw new AssertionError("the result changed");
        }
    }
}
