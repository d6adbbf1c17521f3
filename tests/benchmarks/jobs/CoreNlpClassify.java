// Jars: job-corenlp
import edu.stanford.nlp.classify.Dataset;
import edu.stanford.nlp.classify.LinearClassifierFactory;
import edu.stanford.nlp.optimization.QNMinimizer;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;

/** Trains a linear classifier over 5 topics on 1,000 made-up documents of 40 words, with Stanford CoreNLP. */
public final class CoreNlpClassify {
    static Callable<Long> prepare() {
        Random random = new Random(1);
        Dataset<Integer, String> documents = new Dataset<>();
        for (int i = 0; i < 1000; i++) {
            int topic = i % 5;
            List<String> words = random.ints(40, 0, 1500).mapToObj(word -> "w" + (word + 100 * topic)).toList();
            documents.add(words, topic);
        }
        LinearClassifierFactory<Integer, String> factory = new LinearClassifierFactory<>();
        factory.setMinimizerCreator(() -> {
            QNMinimizer minimizer = new QNMinimizer(15);
            minimizer.shutUp();
            return minimizer;
        });
        return () -> Matrices.checksum(factory.trainClassifier(documents).weights());
    }
}
