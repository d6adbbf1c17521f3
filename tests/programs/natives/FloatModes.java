import java.util.Arrays;

/** Loops that start the agent's thread, and run, on a thread whose MXCSR a library has changed. */
public final class FloatModes {
    private static final int STANDARD = 0x1f80, FLUSH_TO_ZERO = 0x8040, ROUND_DOWN = 0x2000, ROUND_UP = 0x4000;

    private static native void enter(int mode);

    public static void main(String[] args) {
        System.loadLibrary("float_modes");
        int[] values = new int[3000], out = new int[values.length];
        Arrays.setAll(values, i -> 49 * i * 9973);
        enter(STANDARD | FLUSH_TO_ZERO);
        divide(values, out, 49);
        enter(STANDARD);
        float[] tiny = new float[3000];
        Arrays.fill(tiny, Float.MIN_VALUE);
        System.out.println(countBelowTiny(tiny));
        for (int mode : new int[] {0, ROUND_DOWN, ROUND_UP}) {
            int[] divisors = new int[values.length];
            Arrays.setAll(divisors, i -> 1 + i % 97);
            enter(STANDARD | mode);
            divide(values, out, 49);
            int quotients = Arrays.hashCode(out);
            divideEach(values, divisors, out);
            enter(STANDARD);
            System.out.println(quotients + " " + Arrays.hashCode(out));
        }
        if (args.length > 0) {
            enter(STANDARD | FLUSH_TO_ZERO);
            countPositive(tiny);
        }
    }

    static void divide(int[] values, int[] out, int divisor) {
        for (int i = 0; i < values.length; i++) out[i] = values[i] / divisor;
    }

    static void divideEach(int[] values, int[] divisors, int[] out) {
        for (int i = 0; i < values.length; i++) out[i] = values[i] / divisors[i];
    }

    static int countBelowTiny(float[] values) {
        int count = 0;
        for (float value : values) count += value < twice(Float.MIN_VALUE) ? 1 : 0;
        return count;
    }

    static int countPositive(float[] values) {
        int count = 0;
        for (float value : values) count += value > 0 ? 1 : 0;
        return count;
    }

    private static float twice(float value) {
        return value * 2;
    }
}
