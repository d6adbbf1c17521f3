// Jars: job-tink
import com.google.crypto.tink.*;
import com.google.crypto.tink.daead.*;
import com.google.crypto.tink.util.SecretBytes;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Encrypts 3,000 database fields with Tink's deterministic AES-SIV, and decrypts them again. */
public final class TinkFields {
    static Callable<Integer> prepare() throws Exception {
        DeterministicAeadConfig.register();
        Random random = new Random(1);
        byte[] secret = new byte[64], column = "comment".getBytes(StandardCharsets.UTF_8);
        random.nextBytes(secret);
        AesSivKey key = AesSivKey.builder().setParameters(PredefinedDeterministicAeadParameters.AES256_SIV).setIdRequirement(1)
                .setKeyBytes(SecretBytes.copyFrom(secret, InsecureSecretKeyAccess.get())).build();
        DeterministicAead cipher = KeysetHandle.newBuilder().addEntry(KeysetHandle.importKey(key).makePrimary()).build()
                .getPrimitive(RegistryConfiguration.get(), DeterministicAead.class);
        List<byte[]> fields = Stream.generate(() -> Prose.of(random, 40).getBytes(StandardCharsets.UTF_8)).limit(3000).toList();
        return () -> {
            int checksum = 0;
            for (byte[] field : fields) {
                byte[] sealed = cipher.encryptDeterministically(field, column);
                checksum = 31 * checksum + Arrays.hashCode(sealed) + cipher.decryptDeterministically(sealed, column).length;
            }
            return checksum;
        };
    }
}
