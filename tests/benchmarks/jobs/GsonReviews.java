// Jars: job-gson
import com.google.gson.Gson;
import java.util.Random;
import java.util.concurrent.Callable;

/** Writes 10,000 reviews as JSON, and reads them back. */
public final class GsonReviews {
    record Review(long id, int stars, String title, String text) {}

    static Callable<Long> prepare() {
        Random random = new Random(1);
        Review[] reviews = new Review[10_000];
        for (int id = 0; id < reviews.length; id++) {
            String text = Prose.of(random, 5 + random.nextInt(120)) + (id % 10 == 0 ? "\n\"Thanks\"" : "");
            reviews[id] = new Review(id, random.nextInt(5), Prose.of(random, 4), text);
        }
        Gson gson = new Gson();
        return () -> {
            long checksum = 0;
            for (Review review : gson.fromJson(gson.toJson(reviews), Review[].class)) {
                checksum = 31 * checksum + review.id + review.stars + review.title.length() + review.text.length();
            }
            return checksum;
        };
    }
}
