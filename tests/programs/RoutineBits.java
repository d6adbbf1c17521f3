import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;

/**
 * {@code RoutineBits COUNT} prints, for each function of {@code Math} that HotSpot may have a routine for, a hash of its
 * results for at least so many arguments.
 */
public final class RoutineBits {
    private static final int CHUNK = 4093;

    /** The routines branch on the top 16 bits of an argument, or on what they compute from it. */
    private static final int EDGES = 1 << 16;

    private interface Loop {
        void run(double[] x, double[] y, double[] out);
    }

    private RoutineBits() {}

    public static void main(String[] args) {
        Map<String, Loop> loops = new TreeMap<>();
        loops.put("exp", RoutineBits::exp);
        loops.put("log", RoutineBits::log);
        loops.put("log10", RoutineBits::log10);
        loops.put("pow", RoutineBits::pow);
        loops.put("sin", RoutineBits::sin);
        loops.put("cos", RoutineBits::cos);
        loops.put("tan", RoutineBits::tan);
        loops.put("sinh", RoutineBits::sinh);
        loops.put("tanh", RoutineBits::tanh);
        loops.put("cbrt", RoutineBits::cbrt);
        loops.forEach((name, loop) -> System.out.println(name + " " + hash(loop, Long.parseLong(args[0]))));
    }

    private static long hash(Loop loop, long count) {
        SplittableRandom random = new SplittableRandom(1);
        double[] x = new double[CHUNK], y = new double[CHUNK], out = new double[CHUNK];
        long hash = 0;
        for (long done = 0; done < count; done += CHUNK) {
            if (done < 2 * EDGES) {
                for (int i = 0; i < CHUNK; i++) x[i] = Double.longBitsToDouble(((done + i) / 2 << 48) - (done + i) % 2);
            } else {
                draw(x, random);
            }
            if (done % (16 * CHUNK) == 0) draw(y, random);
            loop.run(x, y, out);
            for (double result : out) hash = 31 * hash + Double.doubleToLongBits(result);
        }
        return hash;
    }

    private static void draw(double[] values, SplittableRandom random) {
        int kind = random.nextInt(10);
        double scale = Math.scalb(1.0, random.nextInt(-12, 12));
        for (int i = 0; i < values.length; i++) {
            long bits = random.nextLong();
            double fraction = (bits >>> 11) * 0x1p-53;
            values[i] = switch (kind) {
                case 0 -> Double.longBitsToDouble(bits);
                case 1 -> Double.longBitsToDouble((bits & -1L << 48) + (byte) bits);
                case 2 -> (byte) bits / 2.0;
                case 3 -> 1 + (fraction - 0.5) * scale / 4096;
                // Where `exp` overflows, and where it underflows.
                case 4 -> Math.copySign(690 + 70 * fraction, (byte) bits);
                case 5, 6 -> (fraction - 0.5) * scale;
                default -> fraction * scale;
            };
        }
    }

    static void exp(double[] x, double[] y, double[] out) {
        for (int i = 0; i < out.length; i++) out[i] = Math.exp(x[i]);
    }

    static void log(double[] x, double[] y, double[] out) {
        for (int i = 0; i < out.length; i++) out[i] = Math.log(x[i]);
    }

    static void log10(double[] x, double[] y, double[] out) {
        for (int i = 0; i < out.length; i++) out[i] = Math.log10(x[i]);
    }

    static void pow(double[] x, double[] y, double[] out) {
        for (int i = 0; i < out.length; i++) out[i] = Math.pow(x[i], y[i]);
    }

    static void sin(double[] x, double[] y, double[] out) {
        for (int i = 0; i < out.length; i++) out[i] = Math.sin(x[i]);
    }

    static void cos(double[] x, double[] y, double[] out) {
        for (int i = 0; i < out.length; i++) out[i] = Math.cos(x[i]);
    }

    static void tan(double[] x, double[] y, double[] out) {
        for (int i = 0; i < out.length; i++) out[i] = Math.tan(x[i]);
    }

    static void sinh(double[] x, double[] y, double[] out) {
        for (int i = 0; i < out.length; i++) out[i] = Math.sinh(x[i]);
    }

    static void tanh(double[] x, double[] y, double[] out) {
        for (int i = 0; i < out.length; i++) out[i] = Math.tanh(x[i]);
    }

    static void cbrt(double[] x, double[] y, double[] out) {
        for (int i = 0; i < out.length; i++) out[i] = Math.cbrt(x[i]);
    }
}
