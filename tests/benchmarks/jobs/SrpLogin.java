// Jars: job-srp
import com.nimbusds.srp6.SRP6CryptoParams;
import com.nimbusds.srp6.SRP6Routines;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Random;
import java.util.concurrent.Callable;

/** Agrees on the session keys of five logins by SRP-6a in a 2048-bit group, as client and server, with Nimbus SRP. */
public final class SrpLogin {
    static Callable<Long> prepare() {
        SRP6CryptoParams group = SRP6CryptoParams.getInstance(2048, "SHA-256");
        SRP6Routines srp = new SRP6Routines();
        BigInteger n = group.N, g = group.g;
        byte[] salt = new byte[16], password = "a made-up password".getBytes(StandardCharsets.UTF_8);
        new Random(1).nextBytes(salt);
        BigInteger verifier = srp.computeVerifier(n, g, srp.computeX(group.getMessageDigestInstance(), salt, password));
        return () -> {
            Random random = new Random(2);
            MessageDigest hash = group.getMessageDigestInstance();
            long checksum = 0;
            for (int i = 0; i < 5; i++) {
                BigInteger a = new BigInteger(2047, random), b = new BigInteger(2047, random);
                BigInteger k = srp.computeK(hash, n, g);
                BigInteger fromClient = srp.computePublicClientValue(n, g, a);
                BigInteger fromServer = srp.computePublicServerValue(n, g, k, verifier, b);
                BigInteger u = srp.computeU(hash, n, fromClient, fromServer);
                BigInteger key = srp.computeSessionKey(n, g, k, srp.computeX(hash, salt, password), u, a, fromServer);
                BigInteger serverKey = srp.computeSessionKey(n, verifier, u, fromClient, b);
                if (!key.equals(serverKey)) throw new AssertionError("the keys differ");
                checksum = 31 * checksum + srp.computeClientEvidence(hash, fromClient, fromServer, key).longValue();
            }
            return checksum;
        };
    }
}
