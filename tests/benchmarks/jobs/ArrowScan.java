// Jars: job-arrow
// Flags: --add-opens java.base/java.nio=ALL-UNNAMED
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.zip.CRC32;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;

/** Filters and aggregates 2 million orders in nullable Arrow columns, batch by batch, and derives their revenue. */
public final class ArrowScan {
    private static final int BATCHES = 256, ROWS = 8192;

    private record Batch(IntVector quantity, BigIntVector time, Float8Vector price) {}

    static Callable<Long> prepare() throws Exception {
        BufferAllocator allocator = new RootAllocator();
        Random random = new Random(1);
        List<Batch> batches = new ArrayList<>();
        for (int b = 0; b < BATCHES; b++) {
            Batch batch = new Batch(new IntVector("quantity", allocator), new BigIntVector("time", allocator),
                    new Float8Vector("price", allocator));
            List.of(batch.quantity, batch.time, batch.price).forEach(column -> column.allocateNew(ROWS));
            for (int i = 0; i < ROWS; i++) {
                if (random.nextInt(20) > 0) batch.quantity.set(i, 1 + random.nextInt(50));
                if (random.nextInt(100) > 0) batch.time.set(i, 1_700_000_000_000L + random.nextInt(2_000_000_000));
                if (random.nextInt(20) > 0) batch.price.set(i, random.nextInt(100_000) / 100.0);
            }
            List.of(batch.quantity, batch.time, batch.price).forEach(column -> column.setValueCount(ROWS));
            batches.add(batch);
        }
        return () -> {
            long checksum = 0;
            for (Batch batch : batches) {
                checksum = 31 * checksum + aggregate(batch.quantity, batch.time, batch.price);
                checksum = 31 * checksum + derive(batch.quantity, batch.price, allocator);
            }
            return checksum;
        };
    }

    private static long aggregate(IntVector quantity, BigIntVector time, Float8Vector price) {
        int rows = quantity.getValueCount();
        long units = 0, latest = Long.MIN_VALUE;
        double bulkPrices = 0;
        for (int i = 0; i < rows; i++) if (!quantity.isNull(i)) units += quantity.get(i);
        for (int i = 0; i < rows; i++) if (!time.isNull(i)) latest = Math.max(latest, time.get(i));
        for (int i = 0; i < rows; i++) {
            if (!quantity.isNull(i) && quantity.get(i) > 40 && !price.isNull(i)) bulkPrices += price.get(i);
        }
        return 31 * (31 * units + latest) + Double.doubleToLongBits(bulkPrices);
    }

    private static long derive(IntVector quantity, Float8Vector price, BufferAllocator allocator) {
        int rows = quantity.getValueCount();
        try (Float8Vector revenue = new Float8Vector("revenue", allocator)) {
            revenue.allocateNew(rows);
            for (int i = 0; i < rows; i++) {
                if (!quantity.isNull(i) && !price.isNull(i)) revenue.set(i, quantity.get(i) * price.get(i));
            }
            revenue.setValueCount(rows);
            CRC32 crc = new CRC32();
            crc.update(revenue.getValidityBuffer().nioBuffer(0, rows / 8));
            crc.update(revenue.getDataBuffer().nioBuffer(0, rows * Double.BYTES));
            return crc.getValue();
        }
    }
}
