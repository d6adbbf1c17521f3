import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;

/** Loops that vectorise only after a rewrite of their own. */
public final class Idioms {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle SHORTS = MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.BIG_ENDIAN);

    static int adler(byte[] data, int a, int b) {
        for (byte x : data) {
            a = (a + (x & 0xff)) % 65521;
            b = (b + a) % 65521;
        }
        return b << 16 | a;
    }

    static long modularSum(byte[] data, long sum) {
        for (byte x : data) sum = (sum + (x & 0xff) * 4_000_000) % 1_000_000_007;
        return sum;
    }

    /** Negative terms make the remainder depend on the order. */
    static int signedModularSum(byte[] data) {
        int sum = 0;
        for (byte x : data) sum = (sum + x) % 100;
        return sum;
    }

    /** Without its remainders, this sum would outgrow a long within 64 iterations. */
    static int doublingSum(byte[] bits) {
        int r = 0;
        for (byte b : bits) r = (r + r + (b & 1)) % 1_000_003;
        return r;
    }

    static int words(byte[] text) {
        int words = 0;
        boolean inside = false;
        for (byte c : text) {
            if (c < 0) {
                inside = false;
            } else if (!inside) {
                inside = true;
                words++;
            }
        }
        return words;
    }

    static long views(byte[] from, byte[] to) {
        long folded = 0;
        for (int i = 0, j = 0; i + 8 <= from.length; i += 8, j += 2) {
            long word = (long) LONGS.get(from, i);
            folded ^= word;
            SHORTS.set(to, j, (short) (word >> 20));
        }
        return folded;
    }

    /** One element is widened in two ways. */
    static String twoWidths(byte[] data) {
        long sum = 0;
        double least = 0;
        for (byte x : data) {
            sum += x & 0x7bc5_0000_0000_00faL;
            least = Math.min(least, x);
        }
        return sum + " " + least;
    }

    static int[] rounded(float[] values) {
        int[] rounded = new int[values.length];
        for (int i = 0; i < values.length; i++) rounded[i] = Math.round(values[i]);
        return rounded;
    }

    /** The index folds to 0, and the sum is at first left alone. With one branch cut, neither holds. */
    static int foldedIndex(boolean[] flags, boolean[] table) {
        int sum = 0;
        for (boolean flag : flags) sum += table[(flag ? 1 : 0) - (flag ? 1 : 0) >> (flag ? 1 : 0) & 1] ? 1 : 0;
        return sum;
    }

    public static void main(String[] args) {
        for (boolean counts : new boolean[] {false, true}) {
            System.out.println(foldedIndex(new boolean[500], new boolean[] {counts, false}));
        }
        System.out.println(Arrays.toString(rounded(new float[] {
            0.49999997f, 0.5f, -0.5f, -0.50000006f, 2.5f, -2.5f, -1e-30f, 8388609f, 3e9f, -3e9f, Float.NaN,
        })));
        Random random = new Random(1);
        for (int length : new int[] {500, 0, 1, 63, 4097, 200_000}) {
            byte[] data = new byte[length], packed = new byte[length / 4];
            random.nextBytes(data);
            System.out.println(twoWidths(data) + " " + words(data) + " " + views(data, packed) + " " + Arrays.hashCode(packed));
            for (int round = 0; round < 2; round++, Arrays.fill(data, (byte) -1)) {
                for (int first : new int[] {1, 65520, 65521, -7, Integer.MAX_VALUE}) {
                    System.out.println(adler(data, first, 9) + " " + adler(data, 9, first) + " " + modularSum(data, first));
                }
                System.out.println(signedModularSum(data) + " " + doublingSum(data));
            }
        }
    }
}
