import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Supplier;

/** Loops over text and bitmaps, on well-formed data and on any. */
public final class Texts {
    static int decode(byte[] in, char[] out) {
        int length = 0;
        for (int i = 0; i < in.length; ) {
            int lead = in[i++] & 0xff;
            if (lead < 0xc0) {
                out[length++] = (char) lead;
            } else if (lead < 0xe0) {
                out[length++] = (char) ((lead & 31) << 6 | in[i++] & 63);
            } else if (lead < 0xf0) {
                out[length++] = (char) ((lead & 15) << 12 | (in[i] & 63) << 6 | in[i + 1] & 63);
                i += 2;
            } else {
                throw new IllegalArgumentException("at " + i);
            }
        }
        return length;
    }

    static int positions(long[] some, long[] others, int[] out) {
        int count = 0;
        for (int k = 0; k < some.length; k++) {
            for (long word = some[k] & ~others[k]; word != 0; word &= word - 1) {
                out[count++] = 64 * k + Long.numberOfTrailingZeros(word);
            }
        }
        return count;
    }

    static int firstEscape(String text, String[] replacements) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c < 128 && replacements[c] != null) return i;
        }
        return -1;
    }

    public static void main(String[] arguments) {
        Random random = new Random(1);
        for (int round = 0; round < 600; round++) {
            StringBuilder text = new StringBuilder();
            for (int i = 200 + random.nextInt(400); i > 0; i--) text.append("ab \u00e9\u20ac".charAt(random.nextInt(5)));
            byte[] bytes = text.toString().getBytes(StandardCharsets.UTF_8);
            for (int i = round % 4; i > 1; i--) bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            char[] chars = new char[round % 7 == 6 ? 150 : bytes.length];
            attempt(() -> decode(bytes, chars), chars);

            long[] some = random.longs(30).toArray(), others = random.longs(round % 5 == 4 ? 20 : 30).toArray();
            int[] found = new int[round % 3 == 2 ? random.nextInt(600) : 2000];
            attempt(() -> positions(some, others, found), found);

            String[] replacements = new String[round % 9 == 8 ? 100 : 128];
            replacements[random.nextInt(100)] = "x";
            StringBuilder line = new StringBuilder();
            for (int i = 0; i < 300; i++) line.append((char) (32 + random.nextInt(96)));
            attempt(() -> firstEscape(line.toString(), replacements), "");
            if (round % 100 == 0) System.gc();
        }
    }

    private static void attempt(Supplier<Object> loop, Object output) {
        try {
            System.out.print(loop.get());
        } catch (RuntimeException thrown) {
            System.out.print(thrown);
        }
        System.out.println(" " + Arrays.deepHashCode(new Object[] {output}));
    }
}
