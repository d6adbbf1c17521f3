import java.util.Arrays;
import java.util.Random;

/** For six seconds, threads multiply matrices of 2,000 by 2,000, while another one allocates. */
public final class ProductPressure {
    private static final int SIZE = 2000;

    private static volatile byte[] garbage;

    public static void main(String[] args) {
        double[][] a = new double[SIZE][], b = new double[SIZE][], c = new double[SIZE][SIZE];
        Arrays.setAll(a, row -> new Random(row).doubles(SIZE).toArray());
        Arrays.setAll(b, row -> a[row].clone());
        // With more busy threads than cores, a safepoint waits for the operating system's scheduler.
        for (int i = Math.max(1, Runtime.getRuntime().availableProcessors() - 1); i > 0; i--) {
            Thread multiplier = new Thread(() -> {
                while (true) multiply(a, b, c);
            });
            multiplier.setDaemon(true);
            multiplier.start();
        }
        for (long end = System.nanoTime() + 6_000_000_000L; System.nanoTime() < end; ) garbage = new byte[100_000];
    }

    private static void multiply(double[][] a, double[][] b, double[][] c) {
        for (int i = 0; i < a.length; i++) {
            for (int j = 0; j < b[0].length; j++) {
                double sum = 0;
                for (int k = 0; k < b.length; k++) sum += a[i][k] * b[k][j];
                c[i][j] = sum;
            }
        }
    }
}
