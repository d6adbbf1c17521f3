// Jars: job-hipparchus
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import org.hipparchus.clustering.Cluster;
import org.hipparchus.clustering.DBSCANClusterer;
import org.hipparchus.clustering.DoublePoint;

/** Finds the dense segments among 2,500 customers with 8 features, with the DBSCAN of Hipparchus. */
public final class HipparchusSegments {
    static Callable<Long> prepare() {
        Random random = new Random(1);
        double[][] centres = Matrices.random(12, 8);
        List<DoublePoint> customers = new ArrayList<>();
        for (int i = 0; i < 2500; i++) {
            double[] centre = centres[random.nextInt(centres.length)];
            customers.add(new DoublePoint(Arrays.stream(centre).map(x -> x + 0.15 * random.nextGaussian()).toArray()));
        }
        return () -> {
            long checksum = 0;
            for (Cluster<DoublePoint> segment : new DBSCANClusterer<DoublePoint>(0.35, 8).cluster(customers)) {
                checksum = 31 * checksum + segment.getPoints().size();
            }
            return checksum;
        };
    }
}
