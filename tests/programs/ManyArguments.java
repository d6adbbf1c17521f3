import java.util.Random;

/** Calls a loop with more arguments than registers, often enough for HotSpot to compile the native call too. */
public final class ManyArguments {
    public static void main(String[] args) {
        Random random = new Random(1);
        int[] a = random.ints(600).toArray(), b = random.ints(600).toArray(), c = random.ints(600).toArray();
        byte[] d = new byte[600];
        random.nextBytes(d);
        char[] e = "blend!".repeat(100).toCharArray();
        long[] f = random.longs(600).toArray();
        long digest = 0;
        for (int k = 0; k < 100_000; k++) {
            // New arrays keep the collector moving things.
            int[] out = new int[600];
            blend(a, b, c, d.clone(), e, f, out, k, k + 3, k * 5, k - 7, k ^ 9);
            digest = 31 * digest + out[k % out.length];
        }
        System.out.println(digest);
    }

    static void blend(int[] a, int[] b, int[] c, byte[] d, char[] e, long[] f, int[] out, int p, int q, int r, int s, int t) {
        for (int i = 0; i < out.length; i++) {
            int value = a[i] * p + b[i] * q + c[i] * r + d[i] * s + e[i] * t + (int) f[i];
            out[i] = value > 0 ? value : p;
        }
    }
}
