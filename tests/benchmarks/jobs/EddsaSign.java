// Jars: job-eddsa
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import net.i2p.crypto.eddsa.*;
import net.i2p.crypto.eddsa.spec.*;

/** Signs 50 messages with Ed25519 and verifies them, with EdDSA-Java. */
public final class EddsaSign {
    static Callable<Integer> prepare() {
        Random random = new Random(1);
        byte[] seed = new byte[32];
        random.nextBytes(seed);
        EdDSAParameterSpec curve = EdDSANamedCurveTable.getByName(EdDSANamedCurveTable.ED_25519);
        EdDSAPrivateKey signingKey = new EdDSAPrivateKey(new EdDSAPrivateKeySpec(seed, curve));
        EdDSAPublicKey publicKey = new EdDSAPublicKey(new EdDSAPublicKeySpec(signingKey.getAbyte(), curve));
        List<byte[]> messages = Stream.generate(() -> Prose.of(random, 50).getBytes(StandardCharsets.UTF_8)).limit(50).toList();
        return () -> {
            EdDSAEngine engine = new EdDSAEngine();
            int checksum = 0;
            for (byte[] message : messages) {
                engine.initSign(signingKey);
                byte[] signature = engine.signOneShot(message);
                engine.initVerify(publicKey);
                if (!engine.verifyOneShot(message, signature)) throw new AssertionError("a signature was refused");
                checksum = 31 * checksum + Arrays.hashCode(signature);
            }
            return checksum;
        };
    }
}
