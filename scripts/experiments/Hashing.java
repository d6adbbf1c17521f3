import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Random;
import java.util.zip.CRC32;

/** Spends about a second on one job: crc32, sha256, equals, or plain, which leans on no intrinsic. */
public final class Hashing {
    private static final byte[] DATA = new byte[4096];

    private Hashing() {}

    public static void main(String[] arguments) throws NoSuchAlgorithmException {
        if (arguments.length == 0) {
            System.err.println("usage: Hashing crc32|sha256|equals|plain [SCALE]");
            System.exit(2);
        }
        double scale = arguments.length > 1 ? Double.parseDouble(arguments[1]) : 1;
        new Random(1).nextBytes(DATA);
        long result = switch (arguments[0]) {
            case "crc32" -> crc32((int) (scale * 9_000_000));
            case "sha256" -> sha256((int) (scale * 290_000));
            case "equals" -> equals((int) (scale * 10_000_000));
            case "plain" -> plain((int) (scale * 115_000));
            default -> throw new IllegalArgumentException("there is no job " + arguments[0]);
        };
        System.out.println(result);
    }

    private static long crc32(int repeats) {
        CRC32 crc = new CRC32();
        for (int i = 0; i < repeats; i++) {
            crc.update(DATA, 0, DATA.length);
        }
        return crc.getValue();
    }

    private static long sha256(int repeats) throws NoSuchAlgorithmException {
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        for (int i = 0; i < repeats; i++) {
            digest.update(DATA);
        }
        return digest.digest()[0];
    }

    private static long equals(int repeats) {
        String[] texts = new String[4];
        for (int i = 0; i < texts.length; i++) {
            texts[i] = new String(DATA, StandardCharsets.ISO_8859_1);
        }
        long equal = 0;
        for (int i = 0; i < repeats; i++) {
            equal += texts[i % 4].equals(texts[(i + 1) % 4]) ? 1 : 0;
        }
        return equal;
    }

    /** Each step waits for the one before, and the few intrinsics that it meets save next to nothing. */
    private static long plain(int repeats) {
        long hash = 0;
        for (int i = 0; i < repeats; i++) {
            for (byte value : DATA) {
                hash = (hash ^ value) * 0x100000001b3L;
                hash ^= hash >>> 29;
            }
            hash += Math.min(i, Long.bitCount(hash)) + ("job" + i % 10).indexOf('7');
        }
        return hash;
    }
}
