// Jars: job-hadoop
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.zip.CRC32;
import org.apache.hadoop.io.erasurecode.ErasureCoderOptions;
import org.apache.hadoop.io.erasurecode.rawcoder.RSRawErasureCoderFactory;
import org.apache.hadoop.io.erasurecode.rawcoder.RawErasureDecoder;
import org.apache.hadoop.io.erasurecode.rawcoder.RawErasureEncoder;

/** Protects three stripes of 1 MB cells with HDFS's pure-Java Reed-Solomon 6+3 coder and repairs two cells of each. */
public final class HadoopErasure {
    private static final int DATA = 6, PARITY = 3, CELL = 1 << 20, STRIPES = 3;

    static Callable<Long> prepare() throws Exception {
        Random random = new Random(1);
        byte[][][] stripes = new byte[STRIPES][DATA][CELL];
        for (byte[][] stripe : stripes) for (byte[] cell : stripe) random.nextBytes(cell);
        ErasureCoderOptions options = new ErasureCoderOptions(DATA, PARITY);
        RawErasureEncoder encoder = new RSRawErasureCoderFactory().createEncoder(options);
        RawErasureDecoder decoder = new RSRawErasureCoderFactory().createDecoder(options);
        byte[][] parity = new byte[PARITY][CELL], repaired = new byte[2][CELL];
        return () -> {
            CRC32 crc = new CRC32();
            for (int s = 0; s < STRIPES; s++) {
                encoder.encode(stripes[s], parity);
                byte[][] survivors = Arrays.copyOf(stripes[s], DATA + PARITY);
                System.arraycopy(parity, 0, survivors, DATA, PARITY);
                int[] lost = {s, s + 3};
                for (int index : lost) survivors[index] = null;
                decoder.decode(survivors, lost, repaired);
                for (byte[] cell : parity) crc.update(cell);
                for (byte[] cell : repaired) crc.update(cell);
            }
            return crc.getValue();
        };
    }
}
