import java.util.Random;

/** Finds the ends of long lines, with a loop that C2 does not vectorise and the agent does. */
public final class Lines {
    private Lines() {}

    public static void main(String[] arguments) {
        byte[] text = new byte[1 << 16];
        Random random = new Random(1);
        for (int i = 0; i < text.length; i++) {
            text[i] = (byte) (random.nextInt(4000) == 0 ? '\n' : 'a' + random.nextInt(26));
        }
        long lines = 0;
        for (int round = 0; round < 60_000; round++) {
            for (int start = 0; start < text.length; start = endOfLine(text, start) + 1) {
                lines++;
            }
        }
        System.out.println(lines);
    }

    private static int endOfLine(byte[] text, int start) {
        int i = start;
        while (i < text.length && text[i] != '\n') {
            i++;
        }
        return i;
    }
}
