// Jars: job-shamir
import com.codahale.shamir.Scheme;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;

/** Splits 3,000 secret keys of 64 bytes into five shares each, and restores them from three, with Coda Hale's Shamir. */
public final class ShamirEscrow {
    static Callable<Long> prepare() {
        Random random = new Random(1);
        byte[][] keys = new byte[3000][64];
        for (byte[] key : keys) random.nextBytes(key);
        return () -> {
            SecureRandom seeded = SecureRandom.getInstance("SHA1PRNG");
            seeded.setSeed(1);
            Scheme scheme = new Scheme(seeded, 5, 3);
            long checksum = 0;
            for (byte[] key : keys) {
                Map<Integer, byte[]> shares = scheme.split(key);
                byte[] restored = scheme.join(Map.of(1, shares.get(1), 3, shares.get(3), 5, shares.get(5)));
                if (!Arrays.equals(restored, key)) throw new AssertionError("the key changed");
                checksum = 31 * checksum + Arrays.hashCode(shares.get(2));
            }
            return checksum;
        };
    }
}
