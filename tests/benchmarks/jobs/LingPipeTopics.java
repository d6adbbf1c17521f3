// Jars: job-lingpipe
import com.aliasi.cluster.LatentDirichletAllocation;
import java.util.Random;
import java.util.concurrent.Callable;

/** Finds 20 topics in 300 made-up documents of 100 words by 20 rounds of Gibbs sampling, with LingPipe's LDA. */
public final class LingPipeTopics {
    private static final short TOPICS = 20;

    static Callable<Long> prepare() {
        Random random = new Random(1);
        int[][] documents = new int[300][100];
        for (int[] words : documents) {
            int[] topics = random.ints(3, 0, TOPICS).toArray();
            for (int i = 0; i < words.length; i++) {
                words[i] = 100 * topics[random.nextInt(topics.length)] + random.nextInt(1 + random.nextInt(150));
            }
        }
        return () -> {
            LatentDirichletAllocation.GibbsSample sample =
                    LatentDirichletAllocation.gibbsSampler(documents, TOPICS, 0.1, 0.01, 19, 1, 1, new Random(2), null);
            long checksum = 0;
            for (int topic = 0; topic < TOPICS; topic++) checksum = 31 * checksum + sample.topicCount(topic);
            return checksum;
        };
    }
}
