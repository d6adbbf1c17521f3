// Jars: job-learning
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import weka.classifiers.lazy.IBk;
import weka.core.Attribute;
import weka.core.DenseInstance;
import weka.core.Instances;

/** Classifies 50 points by their 5 nearest of 3,000 neighbours in 64 dimensions, with Weka. */
public final class WekaNeighbours {
    static Callable<Long> prepare() {
        ArrayList<Attribute> attributes = new ArrayList<>();
        for (int i = 0; i < 64; i++) attributes.add(new Attribute("x" + i));
        attributes.add(new Attribute("label", List.of("a", "b", "c")));
        Instances points = new Instances("points", attributes, 3050);
        points.setClassIndex(64);
        Random random = new Random(1);
        for (int row = 0; row < 3050; row++) {
            double[] values = random.doubles(65).toArray();
            values[row % 3] += 0.5;
            values[64] = row % 3;
            points.add(new DenseInstance(1, values));
        }
        return () -> {
            IBk classifier = new IBk(5);
            classifier.buildClassifier(new Instances(points, 0, 3000));
            long checksum = 0;
            for (int row = 3000; row < 3050; row++) checksum = 3 * checksum + (long) classifier.classifyInstance(points.get(row));
            return checksum;
        };
    }
}
