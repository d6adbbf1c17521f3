// Jars: job-carrot2
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import org.carrot2.clustering.Cluster;
import org.carrot2.clustering.Document;
import org.carrot2.clustering.lingo.LingoClusteringAlgorithm;
import org.carrot2.language.LanguageComponents;

/** Groups 100 made-up search results into labelled topics, with Carrot2's Lingo. */
public final class CarrotTopics {
    static Callable<Long> prepare() throws Exception {
        Random random = new Random(1);
        String[] words = new String[600];
        for (int i = 0; i < words.length; i++) {
            words[i] = new String(random.ints(7, 'a', 'z' + 1).toArray(), 0, 7);
        }
        List<Document> results = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            StringBuilder snippet = new StringBuilder(Prose.of(random, 8));
            int topic = random.nextInt(12);
            for (int j = 0; j < 20; j++) snippet.append(' ').append(words[50 * topic + random.nextInt(1 + random.nextInt(50))]);
            String text = snippet.toString();
            results.add(fields -> fields.accept("snippet", text));
        }
        LanguageComponents english = LanguageComponents.loader()
                .limitToLanguages("English").limitToAlgorithms(new LingoClusteringAlgorithm()).load().language("English");
        return () -> {
            long checksum = 0;
            for (Cluster<Document> cluster : new LingoClusteringAlgorithm().cluster(results.stream(), english)) {
                checksum = 31 * checksum + cluster.getLabels().hashCode() + cluster.getDocuments().size();
            }
            return checksum;
        };
    }
}
