// Jars: job-blake3
import io.github.rctcwyvrn.blake3.Blake3;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;

/** Takes the digests of 40 files of 1 to 500 KB, with rctcwyvrn's BLAKE3. */
public final class Blake3Files {
    static Callable<Long> prepare() {
        Random random = new Random(1);
        byte[][] files = new byte[40][];
        for (int i = 0; i < files.length; i++) random.nextBytes(files[i] = new byte[1000 + random.nextInt(499_000)]);
        return () -> {
            long checksum = 0;
            for (byte[] file : files) {
                Blake3 hasher = Blake3.newInstance();
                hasher.update(file);
                checksum = 31 * checksum + Arrays.hashCode(hasher.digest());
            }
            return checksum;
        };
    }
}
