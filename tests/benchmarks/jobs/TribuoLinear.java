// Jars: job-learning
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.logging.LogManager;
import java.util.stream.IntStream;
import org.tribuo.MutableDataset;
import org.tribuo.classification.Label;
import org.tribuo.classification.LabelFactory;
import org.tribuo.classification.sgd.linear.LogisticRegressionTrainer;
import org.tribuo.impl.ArrayExample;
import org.tribuo.provenance.SimpleDataSourceProvenance;

/** Trains a logistic regression over 10 classes on 2,000 points with 200 features, with Tribuo. */
public final class TribuoLinear {
    static Callable<Integer> prepare() {
        LogManager.getLogManager().reset();
        LabelFactory labels = new LabelFactory();
        MutableDataset<Label> points = new MutableDataset<>(new SimpleDataSourceProvenance("points", labels), labels);
        String[] names = IntStream.range(0, 200).mapToObj(i -> "x" + i).toArray(String[]::new);
        Random random = new Random(1);
        for (int row = 0; row < 2000; row++) {
            double[] values = random.doubles(200).toArray();
            values[row % 10] += 1;
            points.add(new ArrayExample<>(new Label("c" + row % 10), names, values));
        }
        return () -> Double.hashCode(new LogisticRegressionTrainer().train(points).predict(points.getExample(0)).getOutput().getScore());
    }
}
