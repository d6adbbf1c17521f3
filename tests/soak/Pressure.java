/** For four seconds, threads search two arrays that fill half of the heap, while another one allocates. */
public final class Pressure {
    private static volatile byte[] garbage;

    public static void main(String[] args) {
        byte[] text = new byte[48 << 20], lower = new byte[text.length];
        // With more busy threads than cores, a safepoint waits for the operating system's scheduler.
        for (int i = Math.max(1, Runtime.getRuntime().availableProcessors() - 1); i > 0; i--) {
            Thread scanner = new Thread(() -> {
                while (PlainLoops.indexOf(lower, (byte) 1) < 0) PlainLoops.toLowerCase(text, lower);
            });
            scanner.setDaemon(true);
            scanner.start();
        }
        for (long end = System.nanoTime() + 4_000_000_000L; System.nanoTime() < end; ) garbage = new byte[100_000];
    }
}
