import java.util.function.IntSupplier;

/** Each method's loop changes a parameter, which then is the index in the message of a NullPointerException. */
public final class NullMessages {
    private static final byte[] DATA = new byte[3000];
    private static final int[][] ROWS = new int[3001][];

    public static void main(String[] args) {
        print(() -> oneResult(DATA, ROWS, 0));
        print(() -> twoResults(DATA, ROWS, 0));
        print(() -> new NullMessages().threeResults(DATA, ROWS, 0));
    }

    private static void print(IntSupplier failing) {
        try {
            failing.getAsInt();
        } catch (NullPointerException e) {
            System.out.println(e.getMessage());
        }
    }

    static int oneResult(byte[] data, int[][] rows, int at) {
        while (at < data.length && data[at] == 0) at++;
        return rows[at].length;
    }

    static int twoResults(byte[] data, int[][] rows, int at) {
        int hash = 1;
        for (; at < data.length; at++) hash = 31 * hash + data[at];
        return rows[at].length + hash;
    }

    int threeResults(byte[] data, int[][] rows, int at) {
        int hash = 1, zeros = 0;
        for (; at < data.length; at++) {
            hash = 31 * hash + data[at];
            if (data[at] == 0) zeros++;
        }
        return rows[at].length + hash + zeros;
    }
}
