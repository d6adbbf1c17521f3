/** Keeps three loops hot for a second and a half. */
public final class Scanning {
    public static void main(String[] args) {
        byte[] text = new byte[16_384], lower = new byte[text.length];
        for (long end = System.nanoTime() + 1_500_000_000; System.nanoTime() < end; ) {
            PlainLoops.toLowerCase(text, lower);
            if (PlainLoops.indexOf(lower, (byte) 1) == PlainLoops.hash(text)) throw new AssertionError();
        }
    }
}
