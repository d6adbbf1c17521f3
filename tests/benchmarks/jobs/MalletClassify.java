// Jars: job-models
import cc.mallet.classify.MaxEntTrainer;
import cc.mallet.types.Alphabet;
import cc.mallet.types.FeatureVector;
import cc.mallet.types.Instance;
import cc.mallet.types.InstanceList;
import cc.mallet.types.LabelAlphabet;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.logging.LogManager;

/** Trains a maximum-entropy classifier over 10 classes on 2,000 points with 200 features, with MALLET. */
public final class MalletClassify {
    static Callable<Integer> prepare() {
        Random random = new Random(1);
        Alphabet features = new Alphabet();
        LabelAlphabet labels = new LabelAlphabet();
        for (int feature = 0; feature < 200; feature++) features.lookupIndex("x" + feature);
        InstanceList points = new InstanceList(features, labels);
        for (int row = 0; row < 2000; row++) {
            double[] values = random.doubles(200).toArray();
            values[row % 10] += 1;
            points.add(new Instance(new FeatureVector(features, values), labels.lookupLabel("c" + row % 10), row, null));
        }
        new MaxEntTrainer().train(points, 1);
        LogManager.getLogManager().reset();
        return () -> Arrays.hashCode(new MaxEntTrainer().train(points, 10).getParameters());
    }
}
