// Jars: job-univocity
import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import java.io.StringReader;
import java.util.Random;
import java.util.concurrent.Callable;

/** Parses a CSV file of 20,000 reviews, whose text is quoted. */
public final class UnivocityCsv {
    static Callable<Long> prepare() {
        Random random = new Random(1);
        StringBuilder rows = new StringBuilder();
        for (int id = 0; id < 20_000; id++) {
            rows.append(id).append(',').append(random.nextInt(5)).append(',').append(Prose.of(random, 4));
            rows.append(",\"").append(Prose.of(random, 5 + random.nextInt(120))).append("\"\n");
        }
        String file = rows.toString();
        CsvParserSettings settings = new CsvParserSettings();
        settings.setReadInputOnSeparateThread(false);
        return () -> {
            long checksum = 0;
            for (String[] row : new CsvParser(settings).iterate(new StringReader(file))) {
                checksum = 31 * checksum + Integer.parseInt(row[1]) + row[2].length() + row[3].length();
            }
            return checksum;
        };
    }
}
