// Jars: job-commons-math3
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import org.apache.commons.math3.ml.clustering.CentroidCluster;
import org.apache.commons.math3.ml.clustering.DoublePoint;
import org.apache.commons.math3.ml.clustering.KMeansPlusPlusClusterer;
import org.apache.commons.math3.ml.distance.EuclideanDistance;
import org.apache.commons.math3.random.JDKRandomGenerator;

/** Groups 4,000 points of 64 dimensions into 32 clusters with Commons Math's k-means++. */
public final class MathKMeans {
    private static final int POINTS = 4000, DIMENSIONS = 64, CLUSTERS = 32;

    static Callable<Long> prepare() throws Exception {
        Random random = new Random(1);
        double[][] centres = new double[CLUSTERS][];
        for (int c = 0; c < CLUSTERS; c++) centres[c] = random.doubles(DIMENSIONS, -1, 1).toArray();
        List<DoublePoint> points = new ArrayList<>();
        for (int p = 0; p < POINTS; p++) {
            double[] point = centres[random.nextInt(CLUSTERS)].clone();
            for (int i = 0; i < DIMENSIONS; i++) point[i] += random.nextGaussian();
            points.add(new DoublePoint(point));
        }
        return () -> {
            var clusterer = new KMeansPlusPlusClusterer<DoublePoint>(
                    CLUSTERS, 100, new EuclideanDistance(), new JDKRandomGenerator(7));
            long checksum = 0;
            for (CentroidCluster<DoublePoint> cluster : clusterer.cluster(points)) {
                checksum = hash(checksum, cluster.getCenter().getPoint());
                for (DoublePoint member : cluster.getPoints()) checksum = hash(checksum, member.getPoint()[0]);
            }
            return checksum;
        };
    }

    private static long hash(long checksum, double... values) {
        for (double value : values) checksum = 31 * checksum + Double.doubleToRawLongBits(value);
        return checksum;
    }
}
