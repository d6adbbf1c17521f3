import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Computes beside idle threads, or starts virtual threads that yield: {@code idle|virtual COUNT}. */
public final class ManyThreads {
    public static void main(String[] args) throws Exception {
        boolean virtual = args[0].equals("virtual");
        ExecutorService threads = virtual
                ? (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null)
                : Executors.newCachedThreadPool();
        CountDownLatch done = new CountDownLatch(1);
        for (int count = Integer.parseInt(args[1]); count > 0; count--) {
            threads.submit(() -> {
                for (int i = 0; virtual && i < 20; i++) Thread.yield();
                done.await();
                return null;
            });
        }
        long state = 1;
        for (int i = 0; i < 300_000_000; i++) state = state * 6364136223846793005L ^ state >>> 29;
        done.countDown();
        threads.shutdown();
        System.out.println(state + " " + threads.awaitTermination(1, TimeUnit.MINUTES));
    }
}
