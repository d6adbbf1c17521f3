// Jars: job-smile
import java.util.Random;
import java.util.concurrent.Callable;
import smile.classification.LogisticRegression;

/** Trains Smile's multinomial logistic regression on 256 features and 10 classes, then classifies unseen samples. */
public final class SmileLogistic {
    // Smile makes one parallel task of every 1,000 samples, so this many stay on the calling thread.
    private static final int SAMPLES = 1000, FEATURES = 256, CLASSES = 10;

    static Callable<Long> prepare() throws Exception {
        Random random = new Random(1);
        double[][] prototypes = new double[CLASSES][], training = new double[SAMPLES][], unseen = new double[200][];
        for (int c = 0; c < CLASSES; c++) prototypes[c] = random.doubles(FEATURES, -0.25, 0.25).toArray();
        int[] labels = random.ints(SAMPLES, 0, CLASSES).toArray();
        for (int i = 0; i < SAMPLES; i++) training[i] = noisy(prototypes[labels[i]], random);
        for (int i = 0; i < unseen.length; i++) unseen[i] = noisy(prototypes[i % CLASSES], random);
        return () -> {
            var model = LogisticRegression.multinomial(training, labels, 1, 1e-5, 100);
            long checksum = hash(0, model.loglikelihood());
            for (double[] weights : model.coefficients()) checksum = hash(checksum, weights);
            double[] probabilities = new double[CLASSES];
            for (double[] sample : unseen) {
                int label = model.predict(sample, probabilities);
                checksum = hash(31 * checksum + label, probabilities);
            }
            return checksum;
        };
    }

    private static double[] noisy(double[] prototype, Random random) {
        double[] sample = prototype.clone();
        for (int i = 0; i < FEATURES; i++) sample[i] += random.nextGaussian();
        return sample;
    }

    private static long hash(long checksum, double... values) {
        for (double value : values) checksum = 31 * checksum + Double.doubleToRawLongBits(value);
        return checksum;
    }
}
