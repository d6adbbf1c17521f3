import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Threads allocate short-lived arrays and scan them, so the collector is always wanted while some stub is running. */
public final class TightHeap {
    private static final int THREADS = 16, ROUNDS = 2500;

    public static void main(String[] args) throws Exception {
        List<Callable<Long>> jobs = new ArrayList<>();
        while (jobs.size() < THREADS) jobs.add(TightHeap::allocateAndScan);
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        try {
            long total = 0;
            for (Future<Long> result : threads.invokeAll(jobs)) total += result.get();
            System.out.println(total);
        } finally {
            threads.shutdown();
        }
    }

    private static long allocateAndScan() {
        long total = 0;
        for (int round = 0; round < ROUNDS; round++) {
            byte[] data = new byte[400_000];
            data[data.length - 1] = 1;
            total += PlainLoops.indexOf(data, (byte) 1);
        }
        return total;
    }
}
