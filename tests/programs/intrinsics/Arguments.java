import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Random;

/** Seeded arguments for generated intrinsics, and a digest of what came back. */
class Arguments {
    private static final Random RANDOM = new Random(1);
    private static long digest;

    static int length() {
        return RANDOM.nextInt(20) == 0 ? RANDOM.nextInt(700) : RANDOM.nextInt(5);
    }

    static <A> A array(Class<A> type, int length) {
        Object array = Array.newInstance(type.componentType(), length);
        for (int i = 0; i < length; i++) {
            long bits = RANDOM.nextLong();
            if (array instanceof boolean[] a) a[i] = bits < 0;
            else if (array instanceof byte[] a) a[i] = (byte) bits;
            else if (array instanceof char[] a) a[i] = (char) bits;
            else if (array instanceof short[] a) a[i] = (short) bits;
            else if (array instanceof int[] a) a[i] = (int) bits;
            else if (array instanceof long[] a) a[i] = bits;
            else if (array instanceof float[] a) a[i] = bits / 3f;
            else Array.setDouble(array, i, bits / 3.0);
        }
        return type.cast(array);
    }

    static long bits(boolean value) {
        return value ? 1 : 0;
    }

    static long bits(long value) {
        return value;
    }

    static long bits(float value) {
        return Float.floatToRawIntBits(value);
    }

    static long bits(double value) {
        return Double.doubleToRawLongBits(value);
    }

    /** The result arrives as an {@code int} would, so that stray high bits of a narrow one show. */
    static void note(long result) {
        digest = 1_000_003 * digest + result;
    }

    static void note(double result) {
        note(bits(result));
    }

    static void note(boolean result) {
        note(bits(result));
    }

    static void noteAll(Object... arguments) {
        note(Arrays.deepHashCode(arguments));
    }

    static void print(String signature) {
        System.out.println(signature + ": " + digest);
        digest = 0;
    }
}
