// Jars: job-quickhull
import com.github.quickhull3d.QuickHull3D;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;

/** Makes the convex collision hulls of ten scanned rocks of 10,000 points each, with QuickHull3D. */
public final class QuickHullRocks {
    static Callable<Long> prepare() {
        Random random = new Random(1);
        double[][] rocks = new double[10][3 * 10_000];
        for (double[] rock : rocks) {
            for (int i = 0; i < rock.length; i += 3) {
                double x = random.nextGaussian(), y = random.nextGaussian(), z = random.nextGaussian();
                double scale = (1 + 0.2 * random.nextDouble()) / Math.sqrt(x * x + y * y + z * z);
                rock[i] = 3 * x * scale;
                rock[i + 1] = 2 * y * scale;
                rock[i + 2] = z * scale;
            }
        }
        return () -> {
            long checksum = 0;
            for (double[] rock : rocks) {
                QuickHull3D hull = new QuickHull3D(rock);
                hull.triangulate();
                checksum = 31 * checksum + Arrays.deepHashCode(hull.getFaces());
            }
            return checksum;
        };
    }
}
