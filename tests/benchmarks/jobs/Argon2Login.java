// Jars: job-bouncycastle
import java.util.concurrent.Callable;
import org.bouncycastle.crypto.generators.Argon2BytesGenerator;
import org.bouncycastle.crypto.params.Argon2Parameters;

/** Hashes a made-up password with Bouncy Castle's Argon2id, with 19 MB and 2 passes. */
public final class Argon2Login {
    static Callable<Long> prepare() throws Exception {
        Argon2Parameters parameters = new Argon2Parameters.Builder(Argon2Parameters.ARGON2_id)
            .withMemoryAsKB(19456).withIterations(2).withParallelism(1).withSalt(new byte[16]).build();
        return () -> {
            Argon2BytesGenerator generator = new Argon2BytesGenerator();
            generator.init(parameters);
            byte[] hash = new byte[32];
            generator.generateBytes("an example phrase".toCharArray(), hash);
            return java.nio.ByteBuffer.wrap(hash).getLong();
        };
    }
}
