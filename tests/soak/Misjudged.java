import java.util.Random;
import java.util.function.LongSupplier;

/** The cases of {@link Hopeless} in which a hook, a failed try or a wrong verdict would do the harm. */
final class Misjudged {
    private static final int LENGTH = 16_384;
    private static final RuntimeException END = new RuntimeException("end of record");
    private static final Object[] LAST = new Object[1];
    private static final double[] WEIGHTS = new double[4];
    private static int mode;
    private static long sink;

    private record Point(double x, double y, double z) {}

    private Misjudged() {}

    /** Returns {@code null} for another name. A case with two phases has run its first, in which a stub wins. */
    static LongSupplier prepare(String name) {
        byte[] plain = quotes(4000);
        byte[] dense = quotes(3);
        double[] series = new Random(1).doubles(200).toArray();
        double[][] costs = new double[201][201];
        return switch (name) {
            case "cold-loop" -> Misjudged::differences;
            case "two-kinds" -> () -> scan(plain) + scan(dense);
            case "exception" -> after(() -> scanToEnd(plain), () -> scanToEnd(dense));
            case "long-then-short" -> after(() -> fields(plain), () -> fields(dense));
            case "warp" -> () -> (long) warp(series, costs);
            default -> null;
        };
    }

    private static LongSupplier after(LongSupplier first, LongSupplier second) {
        for (long end = System.nanoTime() + 300_000_000; System.nanoTime() < end; ) first.getAsLong();
        return second;
    }

    private static long fields(byte[] text) {
        for (int i = 0; i < text.length; i++) {
            i = find(text, i);
            sink++;
        }
        return 0;
    }

    private static byte[] quotes(int gap) {
        Random random = new Random(gap);
        byte[] text = new byte[LENGTH];
        for (int i = 0; i < LENGTH - 1; i++) text[i] = (byte) (random.nextInt(gap) == 0 ? '"' : 'a');
        return text;
    }

    private static int find(byte[] text, int from) {
        int i = from;
        while (i < text.length && text[i] != '"') i++;
        return i;
    }

    private static int scan(byte[] text) {
        int sum = 0;
        for (byte letter : text) {
            if (letter == '"') LAST[0] = text;
            else sum += letter;
        }
        return sum;
    }

    private static long scanToEnd(byte[] text) {
        try {
            for (byte letter : text) {
                if (letter == 0) throw END;
                if (letter == '"') LAST[0] = text;
                else sink += letter;
            }
            return 0;
        } catch (RuntimeException end) {
            return 1;
        }
    }

    private static double warp(double[] series, double[][] costs) {
        for (int i = 1; i <= series.length; i++) {
            for (int j = 1; j <= series.length; j++) {
                double gap = series[i - 1] - series[series.length - j];
                costs[i][j] = gap * gap + Math.min(costs[i - 1][j - 1], Math.min(costs[i - 1][j], costs[i][j - 1]));
            }
        }
        return costs[series.length][series.length];
    }

    private static long differences() {
        double sum = 0;
        for (int i = 0; i < LENGTH; i++) sum += difference(new Point(i, 1, 2), new Point(3, i, 4)).y;
        return (long) sum;
    }

    /** Just short enough to be inlined, without which its points are allocated. Its loop never runs. */
    private static Point difference(Point a, Point b) {
        double x = a.x - b.x;
        double y = a.y - b.y;
        double z = a.z - b.z;
        if (mode == 1) {
            for (int i = 0; i < WEIGHTS.length; i++) if (WEIGHTS[i] > x) y = Math.max(y, WEIGHTS[i]);
        }
        if (mode == 2) x = a.x * b.y - a.y * b.x + a.z * b.z - a.x * b.z + a.y * b.y - a.z * b.x;
        if (mode == 3) y = a.y * b.z - a.z * b.y + a.x * b.x - a.y * b.x + a.z * b.z - a.x * b.y;
        if (mode == 4) z = a.z * b.x - a.x * b.z + a.y * b.y - a.z * b.y + a.x * b.x - a.y * b.z;
        return new Point(x, y, z);
    }
}
