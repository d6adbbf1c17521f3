import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.commons.math3.ml.clustering.DoublePoint;
import org.apache.commons.math3.ml.clustering.KMeansPlusPlusClusterer;
import org.apache.commons.math3.ml.distance.EuclideanDistance;
import org.apache.commons.math3.random.JDKRandomGenerator;

/** Groups 20,000 points into 64 clusters with Commons Math's k-means. Nothing here knows of hotstub. */
public final class Clustering {
    private static final int POINTS = 20_000, DIMENSIONS = 128, CLUSTERS = 64, ROUNDS = 20;

    private Clustering() {}

    public static void main(String[] args) {
        Random random = new Random(1);
        List<DoublePoint> points = new ArrayList<>();
        for (int p = 0; p < POINTS; p++) points.add(new DoublePoint(random.doubles(DIMENSIONS).toArray()));
        var kMeans = new KMeansPlusPlusClusterer<DoublePoint>(
                CLUSTERS, ROUNDS, new EuclideanDistance(), new JDKRandomGenerator(7));
        int digest = 0;
        for (var cluster : kMeans.cluster(points)) digest = 31 * digest + cluster.getCenter().hashCode();
        System.out.println(CLUSTERS + " centres, digest " + Integer.toHexString(digest));
    }
}
