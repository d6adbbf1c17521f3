// Jars: job-datumbox
import com.datumbox.framework.common.Configuration;
import com.datumbox.framework.common.dataobjects.AssociativeArray;
import com.datumbox.framework.core.common.dataobjects.Dataframe;
import com.datumbox.framework.core.common.dataobjects.Record;
import com.datumbox.framework.core.machinelearning.MLBuilder;
import com.datumbox.framework.core.machinelearning.classification.SoftMaxRegression;
import java.util.Random;
import java.util.concurrent.Callable;

/** Trains a softmax regression over 4 classes on 500 points with 20 features for ten epochs, with Datumbox. */
public final class DatumboxSoftmax {
    static Callable<Long> prepare() {
        Configuration configuration = Configuration.getConfiguration();
        configuration.getConcurrencyConfiguration().setParallelized(false);
        Random random = new Random(1);
        Dataframe known = points(random, 500, configuration), unseen = points(random, 100, configuration);
        SoftMaxRegression.TrainingParameters parameters = new SoftMaxRegression.TrainingParameters();
        parameters.setTotalIterations(10);
        return () -> {
            SoftMaxRegression model = MLBuilder.create(parameters, configuration);
            model.setParallelized(false);
            model.fit(known);
            model.predict(unseen);
            model.close();
            long checksum = 0;
            for (Record point : unseen) checksum = 31 * checksum + (Integer) point.getYPredicted();
            return checksum;
        };
    }

    private static Dataframe points(Random random, int count, Configuration configuration) {
        double[][] centres = Matrices.random(4, 20);
        Dataframe points = new Dataframe(configuration);
        for (int i = 0; i < count; i++) {
            int label = random.nextInt(centres.length);
            AssociativeArray features = new AssociativeArray();
            for (int j = 0; j < centres[label].length; j++) features.put(j, centres[label][j] + random.nextGaussian());
            points.add(new Record(features, label));
        }
        return points;
    }
}
