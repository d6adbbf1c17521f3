// Jars: job-nimbus
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.crypto.RSASSAVerifier;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import java.security.SecureRandom;
import java.util.concurrent.Callable;

/** Issues 20 JSON Web Tokens signed by RS256, and parses and verifies them, with Nimbus JOSE + JWT. */
public final class NimbusTokens {
    static Callable<Integer> prepare() throws Exception {
        SecureRandom seeded = SecureRandom.getInstance("SHA1PRNG");
        seeded.setSeed(1);
        RSAKey key = new RSAKeyGenerator(2048).secureRandom(seeded).generate();
        RSASSASigner signer = new RSASSASigner(key);
        RSASSAVerifier verifier = new RSASSAVerifier(key.toPublicJWK());
        return () -> {
            int checksum = 0;
            for (int user = 0; user < 20; user++) {
                JWTClaimsSet claims = new JWTClaimsSet.Builder().issuer("shop").subject("user-" + user).claim("scope", "orders").build();
                SignedJWT token = new SignedJWT(new JWSHeader(JWSAlgorithm.RS256), claims);
                token.sign(signer);
                String text = token.serialize();
                if (!SignedJWT.parse(text).verify(verifier)) throw new AssertionError("a token was refused");
                checksum = 31 * checksum + text.hashCode();
            }
            return checksum;
        };
    }
}
