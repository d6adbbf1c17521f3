// Jars: job-bouncycastle
import java.util.Random;
import java.util.concurrent.Callable;
import org.bouncycastle.crypto.modes.ChaCha20Poly1305;
import org.bouncycastle.crypto.params.*;

/** Seals 512 records of 16 KB with Bouncy Castle's ChaCha20-Poly1305. */
public final class ChaChaSeal {
    static Callable<Long> prepare() throws Exception {
        Random random = new Random(1);
        byte[] key = new byte[32], plain = new byte[16384], sealed = new byte[16384 + 16];
        random.nextBytes(key);
        random.nextBytes(plain);
        return () -> {
            ChaCha20Poly1305 cipher = new ChaCha20Poly1305();
            long checksum = 0;
            for (int n = 0; n < 512; n++) {
                byte[] nonce = java.nio.ByteBuffer.allocate(12).putInt(n).array();
                cipher.init(true, new AEADParameters(new KeyParameter(key), 128, nonce));
                cipher.doFinal(sealed, cipher.processBytes(plain, 0, plain.length, sealed, 0));
                checksum = 31 * checksum + java.nio.ByteBuffer.wrap(sealed).getLong(plain.length);
            }
            return checksum;
        };
    }
}
