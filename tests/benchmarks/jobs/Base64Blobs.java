// Jars: job-commons-codec
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.zip.CRC32;
import org.apache.commons.codec.binary.Base64;

/** Encodes 120 blobs of 1 to 200 KB as Base64, every fourth in MIME lines, and decodes them again. */
public final class Base64Blobs {
    static Callable<Long> prepare() throws Exception {
        Random random = new Random(1);
        byte[][] blobs = new byte[120][];
        for (int i = 0; i < blobs.length; i++) {
            blobs[i] = new byte[(int) (1024 * StrictMath.pow(200, random.nextDouble()))];
            random.nextBytes(blobs[i]);
        }
        return () -> {
            CRC32 crc = new CRC32();
            for (int i = 0; i < blobs.length; i++) {
                byte[] text = i % 4 == 3 ? Base64.encodeBase64Chunked(blobs[i]) : Base64.encodeBase64(blobs[i]);
                crc.update(text);
                crc.update(Base64.decodeBase64(text));
            }
            return crc.getValue();
        };
    }
}
