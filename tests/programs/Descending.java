/** Recurses through a method with a numeric loop, and prints the depth. */
public final class Descending {
    private static int depth;

    public static void main(String[] args) {
        try {
            descend(new byte[4]);
        } catch (StackOverflowError full) {
            System.out.println(depth);
        }
    }

    static int descend(byte[] data) {
        int zeros = 0;
        for (byte element : data) if (element == 0) zeros++;
        depth++;
        return zeros + descend(data);
    }
}
