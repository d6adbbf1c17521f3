// Jars: job-twelvemonkeys
// Flags: -Djava.awt.headless=true
import com.twelvemonkeys.image.ResampleOp;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.io.*;
import java.util.Random;
import java.util.concurrent.Callable;

/** Shrinks a 1600x1200 photo to 400x300 with the Lanczos filter of TwelveMonkeys. */
public final class LanczosThumb {
    static Callable<Long> prepare() throws Exception {
        BufferedImage image = photo(1600, 1200);
        return () -> {
            BufferedImage small = new ResampleOp(400, 300, ResampleOp.FILTER_LANCZOS).filter(image, null);
            return crc((byte[]) small.getRaster().getDataElements(0, 0, 400, 300, null));
        };
    }

    /** Smooth shapes, edges and sensor noise. */
    private static BufferedImage photo(int width, int height) {
        Random random = new Random(1);
        BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_3BYTE_BGR);
        byte[] bytes = ((DataBufferByte) image.getRaster().getDataBuffer()).getData();
        for (int i = 0; i < bytes.length; i++) {
            int band = i % 3, x = i / 3 % width, y = i / 3 / width;
            double wave = StrictMath.sin(x / (40.0 + 9 * band)) * StrictMath.cos(y / (55.0 - 7 * band));
            bytes[i] = (byte) (110 + 70 * wave + ((x / 97 + y / 61) % 2) * 30 + random.nextInt(5));
        }
        return image;
    }

    private static long crc(byte[] bytes) {
        java.util.zip.CRC32 crc = new java.util.zip.CRC32();
        crc.update(bytes);
        return crc.getValue();
    }
}
