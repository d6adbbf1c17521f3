/** A thread scans an array over and over, in one loop, until a plain field tells it to stop. */
public final class Spinning {
    private static boolean stop;

    public static void main(String[] args) throws InterruptedException {
        Thread spinner = new Thread(() -> System.out.println(spin(new byte[4096]) != 0));
        spinner.start();
        Cue stopping = new Cue("stop");
        while (!stopping.isGiven()) Thread.sleep(5);
        stop = true;
        spinner.join();
    }

    static int spin(byte[] ring) {
        int hash = 1;
        for (int i = 0; !stop; ) {
            hash = 31 * hash + ring[i];
            if (++i == ring.length) i = 0;
        }
        return hash;
    }
}
