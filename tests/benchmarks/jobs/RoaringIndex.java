// Jars: job-roaringbitmap
import java.util.Random;
import java.util.concurrent.Callable;
import org.roaringbitmap.FastAggregation;
import org.roaringbitmap.RoaringBitmap;

/** Counts the rows that match 160 filters on a bitmap index of 2 million rows with dense, sparse and sorted columns. */
public final class RoaringIndex {
    private static final int ROWS = 2_000_000;

    static Callable<Long> prepare() throws Exception {
        Random random = new Random(1);
        RoaringBitmap[] device = column(3), country = column(40), product = column(500), day = column(30);
        for (int row = 0; row < ROWS; row++) {
            device[skewed(random, device.length)].add(row);
            country[skewed(random, country.length)].add(row);
            product[skewed(random, product.length)].add(row);
            day[row * day.length / ROWS].add(row);
        }
        for (RoaringBitmap bitmap : day) bitmap.runOptimize();
        return () -> {
            Random queries = new Random(2);
            long checksum = 0;
            for (int q = 0; q < 160; q++) {
                RoaringBitmap countries = RoaringBitmap.or(pick(queries, country), pick(queries, country));
                RoaringBitmap products =
                        FastAggregation.or(pick(queries, product), pick(queries, product), pick(queries, product));
                RoaringBitmap audience = RoaringBitmap.and(countries, pick(queries, device));
                checksum = 31 * checksum + audience.getCardinality();
                checksum = 31 * checksum + RoaringBitmap.andNot(audience, products).getCardinality();
                checksum = 31 * checksum + RoaringBitmap.andCardinality(countries, products);
                checksum = 31 * checksum + RoaringBitmap.andCardinality(audience, pick(queries, day));
            }
            return checksum;
        };
    }

    private static RoaringBitmap[] column(int values) {
        RoaringBitmap[] column = new RoaringBitmap[values];
        for (int i = 0; i < values; i++) column[i] = new RoaringBitmap();
        return column;
    }

    private static RoaringBitmap pick(Random random, RoaringBitmap[] column) {
        return column[skewed(random, column.length)];
    }

    private static int skewed(Random random, int values) {
        return (int) StrictMath.pow(values + 1, random.nextDouble()) - 1;
    }
}
