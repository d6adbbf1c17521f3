// Jars: job-librec
// Flags: -Dorg.apache.commons.logging.Log=org.apache.commons.logging.impl.NoOpLog
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.Callable;
import net.librec.conf.Configuration;
import net.librec.data.model.TextDataModel;
import net.librec.eval.rating.RMSEEvaluator;
import net.librec.math.algorithm.Randoms;
import net.librec.recommender.RecommenderContext;
import net.librec.recommender.cf.rating.BiasedMFRecommender;

/** Factors 20,000 ratings by 500 users of 800 films for ten epochs, and measures the error, with LibRec. */
public final class LibrecRatings {
    static Callable<Double> prepare() throws Exception {
        Random random = new Random(1);
        StringBuilder lines = new StringBuilder();
        for (int i = 0; i < 20_000; i++) {
            int user = i / 40, film = i % 40 * 20 + random.nextInt(20);
            lines.append(user + " " + film + " " + (1 + (user % 3) * (film % 3) * 3 / 4 + random.nextInt(2)) + "\n");
        }
        Path file = Files.writeString(Files.createTempFile("ratings", ".txt"), lines);
        Configuration settings = new Configuration();
        settings.set("dfs.data.dir", file.getParent().toString());
        settings.set("data.input.path", file.getFileName().toString());
        settings.setInt("rec.iterator.maximum", 10);
        settings.setInt("rec.factor.number", 20);
        Randoms.seed(1);
        TextDataModel ratings = new TextDataModel(settings);
        try {
            ratings.buildDataModel();
        } finally {
            Files.delete(file);
        }
        return () -> {
            Randoms.seed(1);
            BiasedMFRecommender recommender = new BiasedMFRecommender();
            recommender.recommend(new RecommenderContext(settings, ratings));
            return recommender.evaluate(new RMSEEvaluator());
        };
    }
}
