import java.util.Objects;
import java.util.Random;
import java.util.function.LongSupplier;

/** Loops on which a stub could lose. {@code Hopeless CASE SECONDS} prints the calls made, warm-up included. */
public final class Hopeless {
    private static final int LENGTH = 16_384;

    private Hopeless() {}

    public static void main(String[] args) {
        LongSupplier call = Objects.requireNonNullElseGet(Misjudged.prepare(args[0]), () -> prepare(args[0]));
        long calls = 0;
        long sum = 0;
        long end = System.nanoTime() + (long) (1e9 * Double.parseDouble(args[1]));
        do {
            sum += call.getAsLong();
            calls++;
        } while (System.nanoTime() < end);
        System.out.println(calls + " " + sum / calls);
    }

    private static LongSupplier prepare(String name) {
        Random random = new Random(1);
        double[] values = random.doubles(LENGTH).toArray();
        double[] out = new double[LENGTH];
        char[] text = new char[LENGTH];
        byte[] bytes = new byte[2 * LENGTH];
        int gap = name.startsWith("accents-") ? Integer.parseInt(name.substring("accents-".length())) : 6;
        for (int i = 0; i < LENGTH; i++) {
            text[i] = i % gap == gap - 1 ? '\u00e9' : (char) ('a' + random.nextInt(26));
            bytes[i] = (byte) (random.nextInt(gap) == 0 ? ' ' : 'a');
        }
        return switch (name) {
            case "rare-arm" -> () -> rareArm(values, out);
            case "short-words" -> () -> countWords(bytes, LENGTH);
            default -> () -> encode(text, bytes);
        };
    }

    static int rareArm(double[] v, double[] out) {
        for (int i = 0; i < v.length; i++) {
            if (v[i] > 0.9999) out[i] = Math.sqrt(v[i] / 3) / Math.sqrt(1 + v[i] / 7) / (v[i] + 5);
        }
        return v.length;
    }

    static int countWords(byte[] text, int length) {
        int words = 0;
        for (int i = 0; i < length; i++) {
            while (i < length && text[i] != ' ') i++;
            words++;
        }
        return words;
    }

    static int encode(char[] text, byte[] encoded) {
        int length = 0;
        for (char letter : text) {
            if (letter < 0x80) {
                encoded[length++] = (byte) letter;
            } else {
                encoded[length++] = (byte) (0xc0 | letter >> 6);
                encoded[length++] = (byte) (0x80 | letter & 0x3f);
            }
        }
        return length;
    }
}
