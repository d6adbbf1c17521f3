import java.util.Arrays;
import java.util.Random;
import java.util.function.Consumer;

/** Code in blocks of a fixed size, on arrays that are at times too short, null or the same. */
public final class Blocks {
    private Blocks() {}

    static void transform(int[] block, int at) {
        for (int row = 0; row < 8; row++) line(block, at + 8 * row, 1);
        for (int column = 0; column < 8; column++) line(block, at + column, 8);
    }

    static int[] unrolledTransform(int[] block) {
        line(block, 0, 1);
        line(block, 8, 1);
        line(block, 16, 1);
        line(block, 24, 1);
        line(block, 32, 1);
        line(block, 40, 1);
        line(block, 48, 1);
        line(block, 56, 1);
        line(block, 0, 8);
        line(block, 1, 8);
        line(block, 2, 8);
        line(block, 3, 8);
        line(block, 4, 8);
        line(block, 5, 8);
        line(block, 6, 8);
        line(block, 7, 8);
        return block;
    }

    private static void line(int[] v, int at, int step) {
        int a = v[at] + v[at + 7 * step], b = v[at + step] + v[at + 6 * step];
        int c = v[at + 2 * step] + v[at + 5 * step], d = v[at + 3 * step] + v[at + 4 * step];
        int e = v[at] - v[at + 7 * step], f = v[at + step] - v[at + 6 * step];
        int g = v[at + 2 * step] - v[at + 5 * step], h = v[at + 3 * step] - v[at + 4 * step];
        v[at] = a + b + c + d >> 1;
        v[at + step] = e * 89 + f * 75 + g * 50 + h * 18 >> 7;
        v[at + 2 * step] = (a - d) * 83 + (b - c) * 36 >> 7;
        v[at + 3 * step] = e * 75 - f * 18 - g * 89 - h * 50 >> 7;
        v[at + 4 * step] = a - b - c + d >> 1;
        v[at + 5 * step] = e * 50 - f * 89 + g * 18 + h * 75 >> 7;
        v[at + 6 * step] = (a - d) * 36 - (b - c) * 83 >> 7;
        v[at + 7 * step] = e * 18 - f * 50 + g * 75 - h * 89 >> 7;
    }

    static void product(float[] out, float[] x, float[] y) {
        for (int row = 0; row < 4; row++) {
            for (int column = 0; column < 4; column++) {
                float sum = 0;
                for (int k = 0; k < 4; k++) sum += x[4 * row + k] * y[4 * k + column];
                out[4 * row + column] = sum;
            }
        }
    }

    static void rounds(int[] state, int count) {
        int a0 = state[0], a1 = state[1], a2 = state[2], a3 = state[3];
        int b0 = state[4], b1 = state[5], b2 = state[6], b3 = state[7];
        for (int round = count; round > 0; round--) {
            b0 = Integer.rotateLeft(b0 ^ (a0 += b0), 7);
            b1 = Integer.rotateLeft(b1 ^ (a1 += b1), 7);
            b2 = Integer.rotateLeft(b2 ^ (a2 += b2), 7);
            b3 = Integer.rotateLeft(b3 ^ (a3 += b3), 7);
            b1 = Integer.rotateLeft(b1 ^ (a0 += b1), 13);
            b2 = Integer.rotateLeft(b2 ^ (a1 += b2), 13);
            b3 = Integer.rotateLeft(b3 ^ (a2 += b3), 13);
            b0 = Integer.rotateLeft(b0 ^ (a3 += b0), 13);
        }
        System.arraycopy(new int[] {a0, a1, a2, a3, b0, b1, b2, b3}, 0, state, 0, 8);
    }

    static float partialSums(float[] x, float[] y) {
        float s0 = 0, s1 = 0, s2 = 0, s3 = 0, s4 = 0, s5 = 0, s6 = 0, s7 = 0;
        for (int i = 0; i < x.length - 7; i += 8) {
            s0 += x[i] * y[i];
            s1 += x[i + 1] * y[i + 1];
            s2 += x[i + 2] * y[i + 2];
            s3 += x[i + 3] * y[i + 3];
            s4 += x[i + 4] * y[i + 4];
            s5 += x[i + 5] * y[i + 5];
            s6 += x[i + 6] * y[i + 6];
            s7 += x[i + 7] * y[i + 7];
        }
        return s0 + s1 + s2 + s3 + s4 + s5 + s6 + s7;
    }

    private static void attempt(Runnable call, Consumer<Object> print) {
        try {
            call.run();
        } catch (ArrayIndexOutOfBoundsException | NullPointerException thrown) {
            print.accept(thrown + " " + thrown.getStackTrace()[0] + " " + thrown.getStackTrace()[1]);
        }
    }

    private static float[] floats(Random random, int length) {
        float[] values = new float[length];
        for (int i = 0; i < length; i++) values[i] = (float) random.nextGaussian();
        return values;
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        for (int trial = 0; trial < 200; trial++) {
            int kind = trial < 20 ? 0 : random.nextInt(8), at = kind == 1 ? random.nextInt(20) - 4 : 0;
            int[] block = kind == 2 ? null : random.ints(kind == 3 ? 56 + random.nextInt(8) : 72).toArray();
            float[] x = floats(random, 16 + 8 * trial), y = kind == 2 ? null : floats(random, kind == 3 ? 15 : x.length);
            float[] out = kind == 4 ? x : kind == 5 ? y : new float[kind == 6 ? 13 : 16];
            attempt(() -> transform(block, at), System.out::println);
            attempt(() -> System.out.println(unrolledTransform(block) == block), System.out::println);
            attempt(() -> rounds(block, random.nextInt(30)), System.out::println);
            attempt(() -> product(out, x, y), System.out::println);
            attempt(() -> System.out.println(partialSums(x, y)), System.out::println);
            System.out.println(Arrays.hashCode(block) + " " + Arrays.hashCode(out) + " " + Arrays.hashCode(x));
        }
    }
}
