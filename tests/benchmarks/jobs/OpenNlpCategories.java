// Jars: job-models
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import opennlp.tools.doccat.DoccatFactory;
import opennlp.tools.doccat.DocumentCategorizerME;
import opennlp.tools.doccat.DocumentSample;
import opennlp.tools.util.ObjectStreamUtils;
import opennlp.tools.util.TrainingParameters;

/** Trains a categoriser over 20 topics on 1,000 made-up documents, with OpenNLP. */
public final class OpenNlpCategories {
    static Callable<Integer> prepare() {
        Random random = new Random(1);
        List<DocumentSample> documents = new ArrayList<>();
        for (int number = 0; number < 1000; number++) {
            int topic = number % 20;
            String[] words = random.doubles(60).mapToObj(x -> "w" + ((int) (1500 * x * x * x) + 7 * topic)).toArray(String[]::new);
            documents.add(new DocumentSample("topic" + topic, words));
        }
        TrainingParameters parameters = TrainingParameters.defaultParams();
        parameters.put(TrainingParameters.ITERATIONS_PARAM, 30);
        return () -> {
            var model = DocumentCategorizerME.train("en", ObjectStreamUtils.createObjectStream(documents), parameters, new DoccatFactory());
            return Arrays.hashCode(new DocumentCategorizerME(model).categorize(documents.get(0).getText()));
        };
    }
}
