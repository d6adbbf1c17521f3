// Jars: job-tweetnacl
import com.iwebpp.crypto.TweetNaclFast.Box;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;

/** Seals a message of 64 KB to the public key of each of 20 recipients, and opens it again, with TweetNaCl. */
public final class NaclMail {
    static Callable<Long> prepare() {
        Random random = new Random(1);
        Box.KeyPair sender = Box.keyPair_fromSecretKey(bytes(random, Box.secretKeyLength));
        Box.KeyPair[] recipients = new Box.KeyPair[20];
        Arrays.setAll(recipients, i -> Box.keyPair_fromSecretKey(bytes(random, Box.secretKeyLength)));
        byte[] message = bytes(random, 65_536), nonce = bytes(random, Box.nonceLength);
        return () -> {
            long checksum = 0;
            for (Box.KeyPair recipient : recipients) {
                byte[] sealed = new Box(recipient.getPublicKey(), sender.getSecretKey()).box(message, nonce);
                byte[] opened = new Box(sender.getPublicKey(), recipient.getSecretKey()).open(sealed, nonce);
                if (!Arrays.equals(opened, message)) throw new AssertionError("the message changed");
                checksum = 31 * checksum + Arrays.hashCode(Arrays.copyOf(sealed, Box.overheadLength));
            }
            return checksum;
        };
    }

    private static byte[] bytes(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }
}
