import java.util.Arrays;

/** A few loops that must compile. It keeps to Java 5, so that it can be built as an old class file too. */
public final class PlainLoops implements Runnable {
    private int position;

    public static void main(String[] args) {
        new PlainLoops().run();
    }

    public PlainLoops() {}

    public void run() {
        byte[] text = new byte[5000], lower = new byte[text.length];
        Arrays.fill(text, (byte) 'Q');
        text[4321] = '\n';
        toLowerCase(text, lower);
        System.out.println(indexOf(text, (byte) '\n') + " " + hash(lower) + " " + skipLine(text));
    }

    static int indexOf(byte[] data, byte wanted) {
        for (int i = 0; i < data.length; i++) {
            if (data[i] == wanted) return i;
        }
        return -1;
    }

    static int hash(byte[] data) {
        int hash = 1;
        for (byte b : data) hash = 31 * hash + b;
        return hash;
    }

    static void toLowerCase(byte[] from, byte[] to) {
        for (int i = 0; i < from.length; i++) {
            byte b = from[i];
            to[i] = b >= 'A' && b <= 'Z' ? (byte) (b + 32) : b;
        }
    }

    int skipLine(byte[] text) {
        while (position < text.length && !isLineEnd(text[position])) position++;
        return position;
    }

    boolean isLineEnd(byte b) {
        return b == '\n';
    }
}
