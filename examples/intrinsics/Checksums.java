import hotstub.Intrinsic;
import java.nio.charset.StandardCharsets;

/** Two methods with native twins: checksums.c and scramble.rs. The output is the same with or without them. */
public final class Checksums {
    private Checksums() {}

    public static void main(String[] args) {
        byte[] data = "123456789".getBytes(StandardCharsets.US_ASCII);
        System.out.printf("crc16 %04x%n", crc16(data, 0xffff));
        scramble(data, 1);
        scramble(data, 0);
        System.out.printf("scrambled %04x%n", crc16(data, 0xffff));
    }

    /** CRC-16/CCITT. The function is short and never blocks, so it may work on the array itself. */
    @Intrinsic(library = "checksums", symbol = "crc16", critical = true)
    static int crc16(byte[] data, int seed) {
        int crc = seed & 0xffff;
        for (byte b : data) {
            crc ^= (b & 0xff) << 8;
            for (int bit = 0; bit < 8; bit++) crc = (crc << 1 ^ (crc >= 0x8000 ? 0x1021 : 0)) & 0xffff;
        }
        return crc;
    }

    /** The function gets a copy of the array, which is copied back. It leaves a seed of zero to Java. */
    @Intrinsic(library = "scramble")
    static void scramble(byte[] data, int seed) {
        int state = seed == 0 ? data.length : seed;
        for (int i = 0; i < data.length; i++) {
            state = state * 1_664_525 + 1_013_904_223;
            data[i] ^= (byte) (state >>> 24);
        }
    }
}
