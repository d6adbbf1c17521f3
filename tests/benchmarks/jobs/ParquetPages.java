// Jars: job-parquet
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.concurrent.Callable;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.bytestreamsplit.ByteStreamSplitValuesReaderForDouble;
import org.apache.parquet.column.values.bytestreamsplit.ByteStreamSplitValuesWriter;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesReader;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesWriterForLong;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridValuesReader;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridValuesWriter;

/** Scans 20 pages of three Parquet columns: times as deltas, prices as split bytes, and codes as packed bits. */
public final class ParquetPages {
    private static final int ROWS = 20_000, SLAB = 1024, PAGE = 1 << 20, CODE_BITS = 5;

    static Callable<Long> prepare() throws IOException {
        Random random = new Random(1);
        HeapByteBufferAllocator heap = new HeapByteBufferAllocator();
        ValuesWriter times = new DeltaBinaryPackingValuesWriterForLong(SLAB, PAGE, heap);
        ValuesWriter prices = new ByteStreamSplitValuesWriter.DoubleByteStreamSplitValuesWriter(SLAB, PAGE, heap);
        ValuesWriter codes = new RunLengthBitPackingHybridValuesWriter(CODE_BITS, SLAB, PAGE, heap);
        for (long row = 0, time = 1_700_000_000_000L; row < ROWS; row++) {
            times.writeLong(time += random.nextInt(1000));
            prices.writeDouble(random.nextInt(100_000) / 100.0);
            codes.writeInteger(random.nextInt(1 << CODE_BITS));
        }
        byte[] timePage = bytesOf(times), pricePage = bytesOf(prices), codePage = bytesOf(codes);
        return () -> {
            long checksum = 0;
            for (int page = 0; page < 20; page++) {
                ValuesReader time = open(new DeltaBinaryPackingValuesReader(), timePage);
                ValuesReader price = open(new ByteStreamSplitValuesReaderForDouble(), pricePage);
                ValuesReader code = open(new RunLengthBitPackingHybridValuesReader(CODE_BITS), codePage);
                for (int row = 0; row < ROWS; row++) {
                    checksum += time.readLong() + (long) price.readDouble() * code.readInteger();
                }
            }
            return checksum;
        };
    }

    private static byte[] bytesOf(ValuesWriter writer) throws IOException {
        return writer.getBytes().toInputStream().readAllBytes();
    }

    private static ValuesReader open(ValuesReader reader, byte[] page) throws IOException {
        reader.initFromPage(ROWS, ByteBufferInputStream.wrap(ByteBuffer.wrap(page)));
        return reader;
    }
}
