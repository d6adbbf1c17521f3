// Jars: job-earcut
import earcut4j.Earcut;
import java.util.Random;
import java.util.concurrent.Callable;

/** Cuts the 2,000 outlines of a vector map, of 8 to 500 corners each, into triangles, with earcut4j. */
public final class EarcutTiles {
    static Callable<Long> prepare() {
        Random random = new Random(1);
        double[][] outlines = new double[2000][];
        for (int i = 0; i < outlines.length; i++) {
            int corners = 8 + random.nextInt(1 + random.nextInt(493));
            double phase = 6 * random.nextDouble();
            outlines[i] = new double[2 * corners];
            for (int j = 0; j < corners; j++) {
                double angle = 2 * Math.PI * j / corners;
                double radius = 100 + 30 * StrictMath.sin(4 * angle + phase) + 10 * random.nextDouble();
                outlines[i][2 * j] = radius * StrictMath.cos(angle);
                outlines[i][2 * j + 1] = radius * StrictMath.sin(angle);
            }
        }
        return () -> {
            long checksum = 0;
            for (double[] outline : outlines) checksum = 31 * checksum + Earcut.earcut(outline).hashCode();
            return checksum;
        };
    }
}
