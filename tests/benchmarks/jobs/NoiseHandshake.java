// Jars: job-noise
import com.southernstorm.noise.protocol.HandshakeState;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;

/** Opens 20 secure channels in memory by the XX handshake over Curve25519, with Noise-Java. */
public final class NoiseHandshake {
    static Callable<Long> prepare() {
        Random random = new Random(1);
        byte[][] keys = new byte[2 * 20][64];
        for (byte[] pair : keys) random.nextBytes(pair);
        return () -> {
            byte[] message = new byte[256], payload = new byte[256];
            long checksum = 0;
            for (int i = 0; i < keys.length; i += 2) {
                HandshakeState[] peers = {peer(HandshakeState.INITIATOR, keys[i]), peer(HandshakeState.RESPONDER, keys[i + 1])};
                for (int turn = 0; turn < 3; turn++) {
                    int length = peers[turn % 2].writeMessage(message, 0, null, 0, 0);
                    peers[1 - turn % 2].readMessage(message, 0, length, payload, 0);
                }
                for (HandshakeState peer : peers) {
                    peer.split();
                    checksum = 31 * checksum + Arrays.hashCode(peer.getHandshakeHash());
                }
            }
            return checksum;
        };
    }

    private static HandshakeState peer(int role, byte[] keys) throws NoSuchAlgorithmException {
        HandshakeState peer = new HandshakeState("Noise_XX_25519_ChaChaPoly_BLAKE2s", role);
        peer.getLocalKeyPair().setPrivateKey(keys, 0);
        peer.getFixedEphemeralKey().setPrivateKey(keys, 32);
        peer.start();
        return peer;
    }
}
