// Jars: job-randomcutforest
import com.amazon.randomcutforest.RandomCutForest;
import java.util.Random;
import java.util.concurrent.Callable;

/** Scores and then learns each of 300 readings of 8 sensors with a Random Cut Forest of 30 trees. */
public final class CutForestAnomalies {
    static Callable<Long> prepare() {
        Random random = new Random(1);
        float[][] readings = new float[300][8];
        for (float[] reading : readings) {
            for (int i = 0; i < reading.length; i++) reading[i] = (float) random.nextGaussian();
        }
        return () -> {
            RandomCutForest forest = RandomCutForest.builder().dimensions(8).numberOfTrees(30).sampleSize(256).randomSeed(1)
                    .parallelExecutionEnabled(false).build();
            double[] scores = new double[readings.length];
            for (int i = 0; i < readings.length; i++) {
                scores[i] = forest.getAnomalyScore(readings[i]);
                forest.update(readings[i]);
            }
            return Matrices.checksum(scores);
        };
    }
}
