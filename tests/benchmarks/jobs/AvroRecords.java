// Jars: job-avro
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/** Writes 20,000 reviews in Avro's binary encoding, reads them back, and hashes each. */
public final class AvroRecords {
    static Callable<Long> prepare() {
        Schema schema = SchemaBuilder.record("Review").fields()
                .requiredLong("id").requiredDouble("stars").requiredString("title").requiredString("text").endRecord();
        Random random = new Random(1);
        List<GenericRecord> reviews = new ArrayList<>();
        for (long id = 0; id < 20_000; id++) {
            GenericRecord review = new GenericData.Record(schema);
            review.put("id", id);
            review.put("stars", random.nextInt(50) / 10.0);
            review.put("title", Prose.of(random, 4));
            review.put("text", Prose.of(random, 5 + random.nextInt(120)));
            reviews.add(review);
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        return () -> {
            bytes.reset();
            BinaryEncoder encoder = EncoderFactory.get().binaryEncoder(bytes, null);
            GenericDatumWriter<GenericRecord> writer = new GenericDatumWriter<>(schema);
            for (GenericRecord review : reviews) writer.write(review, encoder);
            encoder.flush();
            BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(bytes.toByteArray(), null);
            GenericDatumReader<GenericRecord> reader = new GenericDatumReader<>(schema);
            long checksum = 0;
            for (GenericRecord review = null; !decoder.isEnd(); ) {
                review = reader.read(review, decoder);
                checksum = 31 * checksum + review.hashCode();
            }
            return checksum;
        };
    }
}
