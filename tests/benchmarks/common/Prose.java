import java.util.Random;

/** Text for the jobs to work on. */
final class Prose {
    private static final String[] WORDS = ("the order was shipped to a customer who asked for an earlier delivery and "
            + "it arrived in good condition although the box had been opened by our warehouse team").split(" ");

    private Prose() {}

    static String of(Random random, int words) {
        StringBuilder text = new StringBuilder(WORDS[random.nextInt(WORDS.length)]);
        for (int i = 1; i < words; i++) text.append(' ').append(WORDS[random.nextInt(WORDS.length)]);
        return text.toString();
    }
}
