import hotstub.Intrinsic;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntUnaryOperator;

/** Times tiny C functions as intrinsics and through hand-written JNI, taking turns in one JVM. */
public final class IntrinsicCalls {
    private static final int CALLS = 20_000, ROUNDS = 200;
    private static final byte[] FIRST = new byte[16], SECOND = new byte[16];

    /** The Java bodies are wrong on purpose, so that a call which did not reach C cannot pass for a fast one. */
    @Intrinsic(library = "calls", symbol = "add", critical = true)
    private static int add(int x, int y) {
        return 0;
    }

    @Intrinsic(library = "calls", symbol = "add_last", critical = true)
    private static int addLast(byte[] data, int x) {
        return 0;
    }

    @Intrinsic(library = "calls", symbol = "add_both", critical = true)
    private static int addBoth(byte[] first, byte[] second, int x) {
        return 0;
    }

    @Intrinsic(library = "calls", symbol = "add_last")
    private static int addLastOfCopy(byte[] data, int x) {
        return 0;
    }

    private static native int addByJni(int x, int y);

    private static native int addLastByJni(byte[] data, int x);

    private static native int addBothByJni(byte[] first, byte[] second, int x);

    /** Each has a loop of its own, so that no call goes through an interface. */
    private record Pair(IntUnaryOperator intrinsic, IntUnaryOperator jni) {}

    public static void main(String[] args) {
        System.loadLibrary("calls");
        FIRST[FIRST.length - 1] = 1;
        IntUnaryOperator oneArrayByJni = sum -> { while (goesOn(sum)) sum = addLastByJni(FIRST, sum); return sum; };
        Map<String, Pair> pairs = new LinkedHashMap<>();
        pairs.put("critical, no array", new Pair(
                sum -> { while (goesOn(sum)) sum = add(sum, 1); return sum; },
                sum -> { while (goesOn(sum)) sum = addByJni(sum, 1); return sum; }));
        pairs.put("critical, one array", new Pair(
                sum -> { while (goesOn(sum)) sum = addLast(FIRST, sum); return sum; }, oneArrayByJni));
        pairs.put("critical, two arrays", new Pair(
                sum -> { while (goesOn(sum)) sum = addBoth(FIRST, SECOND, sum); return sum; },
                sum -> { while (goesOn(sum)) sum = addBothByJni(FIRST, SECOND, sum); return sum; }));
        pairs.put("copied, one array", new Pair(
                sum -> { while (goesOn(sum)) sum = addLastOfCopy(FIRST, sum); return sum; }, oneArrayByJni));

        Map<IntUnaryOperator, Double> best = new HashMap<>();
        for (int round = 0; round < ROUNDS; round++) {
            for (Pair pair : pairs.values()) {
                best.merge(pair.intrinsic(), nanosPerCall(pair.intrinsic()), Math::min);
                best.merge(pair.jni(), nanosPerCall(pair.jni()), Math::min);
            }
        }
        System.out.printf("%-22s %12s %8s %6s%n", "call", "intrinsic ns", "JNI ns", "ratio");
        pairs.forEach((name, pair) -> {
            double intrinsic = best.get(pair.intrinsic()), jni = best.get(pair.jni());
            System.out.printf("%-22s %12.1f %8.1f %6.2f%n", name, intrinsic, jni, intrinsic / jni);
        });
    }

    private static boolean goesOn(int sum) {
        return sum > 0 && sum < CALLS;
    }

    private static double nanosPerCall(IntUnaryOperator countUp) {
        long start = System.nanoTime();
        if (countUp.applyAsInt(1) != CALLS) throw new AssertionError("a call did not reach C");
        return (double) (System.nanoTime() - start) / CALLS;
    }
}
