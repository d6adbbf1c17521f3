import java.nio.ByteBuffer;
import java.util.Arrays;

/** Each way in which a stub reaches its data, for as many rounds as the argument says, while the collector moves it. */
public final class Tour {
    private final byte[] bytes = new byte[700];
    private int position;

    public static void main(String[] args) {
        long digest = 0;
        for (int round = 0; round < Integer.parseInt(args[0]); round++) {
            Tour tour = new Tour();
            Arrays.fill(tour.bytes, (byte) ('A' + round % 20));
            tour.bytes[300 + round % 400] = '\n';
            if (round % (round < 100 ? 40 : 4000) == 1) System.gc();
            digest = 31 * digest + tour.visitAll();
        }
        System.out.println(digest);
    }

    private static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(700);
    private static final String NARROW = "a b".repeat(200), WIDE = "\u20ac b".repeat(200);

    private long visitAll() {
        byte[] lower = new byte[bytes.length];
        PlainLoops.toLowerCase(bytes, lower);
        return PlainLoops.hash(lower) + skipLine() + countSpaces(NARROW) + countSpaces(WIDE) + spread(bytes)
                + findLineEnd(ByteBuffer.wrap(bytes)) + findLineEnd(DIRECT.put(0, bytes));
    }

    private int skipLine() {
        while (position < bytes.length && bytes[position] != '\n') position++;
        return position;
    }

    private static int countSpaces(String text) {
        int spaces = 0;
        for (int i = 0; i < text.length(); i++) if (text.charAt(i) == ' ') spaces++;
        return spaces;
    }

    private static int findLineEnd(ByteBuffer buffer) {
        for (int i = 0; i < buffer.limit(); i++) if (buffer.get(i) == '\n') return i;
        return -1;
    }

    private static long spread(byte[] values) {
        int least = 127, most = -128;
        long letters = 0;
        for (byte value : values) {
            least = Math.min(least, value);
            most = Math.max(most, value);
            if (value >= 'A') letters += value;
        }
        return letters * (most - least);
    }
}
