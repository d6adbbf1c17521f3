import java.lang.ref.WeakReference;
import java.util.concurrent.CountDownLatch;

/** Asks for collections while other threads spend nearly all their time in a stub. */
public final class Collecting {
    private static final int THREADS = 2, REQUESTS = 40;

    public static void main(String[] args) throws Exception {
        CountDownLatch started = new CountDownLatch(THREADS);
        for (int i = 0; i < THREADS; i++) {
            Thread thread = new Thread(() -> {
                byte[] data = new byte[1 << 20];
                PlainLoops.hash(data);
                started.countDown();
                while (true) data[0] = (byte) PlainLoops.hash(data);
            });
            thread.setDaemon(true);
            thread.start();
        }
        started.await();
        int dropped = 0;
        for (int request = 0; request < REQUESTS; request++) {
            WeakReference<Object> garbage = new WeakReference<>(new Object());
            System.gc();
            if (!garbage.refersTo(null)) dropped++;
            Thread.sleep(1);
        }
        System.out.println(dropped + " dropped");
        while (args.length > 0) Thread.sleep(1000);
    }
}
