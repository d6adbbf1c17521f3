// Jars: job-ignite-ml
// Flags: --add-opens=java.base/java.nio=ALL-UNNAMED
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import org.apache.ignite.ml.dataset.feature.extractor.impl.DoubleArrayVectorizer;
import org.apache.ignite.ml.math.primitives.vector.VectorUtils;
import org.apache.ignite.ml.tree.DecisionTreeClassificationTrainer;
import org.apache.ignite.ml.tree.DecisionTreeModel;

/** Grows a decision tree of depth 6 that predicts churn from 2,000 customers with 12 features, with Ignite ML. */
public final class IgniteChurn {
    static Callable<Long> prepare() {
        Random random = new Random(1);
        Map<Integer, double[]> customers = new HashMap<>();
        for (int i = 0; i < 2000; i++) {
            double[] row = random.doubles(13).toArray();
            row[0] = row[1] * row[2] + 0.5 * row[3] - 0.3 * row[4] + 0.1 * random.nextGaussian() > 0.45 ? 1 : 0;
            customers.put(i, row);
        }
        double[][] unseen = new double[500][];
        for (int i = 0; i < unseen.length; i++) unseen[i] = random.doubles(12).toArray();
        return () -> {
            DecisionTreeModel tree = new DecisionTreeClassificationTrainer(6, 0).fit(customers, 1, new DoubleArrayVectorizer<Integer>().labeled(0));
            long checksum = 0;
            for (double[] customer : unseen) checksum = 31 * checksum + tree.predict(VectorUtils.of(customer)).longValue();
            return checksum;
        };
    }
}
