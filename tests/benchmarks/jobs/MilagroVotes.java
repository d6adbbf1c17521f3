// Jars: job-milagro
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;
import org.apache.milagro.amcl.BLS381.BIG;
import org.apache.milagro.amcl.BLS381.ECP;
import org.apache.milagro.amcl.BLS381.ECP2;
import org.apache.milagro.amcl.BLS381.PAIR;
import org.apache.milagro.amcl.BLS381.ROM;

/** Makes BLS signatures of five votes, and verifies them by pairings on BLS12-381, with Apache Milagro. */
public final class MilagroVotes {
    static Callable<Long> prepare() {
        byte[] seed = new byte[BIG.MODBYTES];
        new Random(1).nextBytes(seed);
        BIG secret = BIG.fromBytes(seed);
        secret.mod(new BIG(ROM.CURVE_Order));
        ECP2 publicKey = PAIR.G2mul(ECP2.generator(), secret);
        return () -> {
            long checksum = 0;
            for (int i = 0; i < 5; i++) {
                byte[] vote = ("I vote for block " + i).getBytes(StandardCharsets.UTF_8);
                ECP point = ECP.mapit(MessageDigest.getInstance("SHA-384").digest(vote));
                ECP signature = PAIR.G1mul(point, secret);
                byte[] encoded = new byte[BIG.MODBYTES + 1];
                signature.toBytes(encoded, true);
                signature.neg();
                if (!PAIR.fexp(PAIR.ate2(ECP2.generator(), signature, publicKey, point)).isunity()) {
                    throw new AssertionError("the signature is wrong");
                }
                checksum = 31 * checksum + Arrays.hashCode(encoded);
            }
            return checksum;
        };
    }
}
