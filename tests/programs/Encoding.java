import java.util.Arrays;

/** An encoder with one iteration in each trip that its stub leaves to Java. */
public final class Encoding {
    public static void main(String[] args) {
        char[] text = new char[16_384];
        Arrays.fill(text, 'a');
        text[text.length / 4] = '\u00e9';
        byte[] encoded = new byte[2 * text.length];
        for (Cue finish = new Cue("finish"); !finish.isGiven(); ) encode(text, encoded);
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
