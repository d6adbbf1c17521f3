// Jars: job-twelvemonkeys
// Flags: -Djava.awt.headless=true
import com.twelvemonkeys.image.ResampleOp;
import java.awt.image.BufferedImage;
import java.io.*;
import java.util.concurrent.Callable;

/** Shrinks a 1600x1200 photo to 400x300 with the Lanczos filter of TwelveMonkeys. */
public final class LanczosThumb {
    static Callable<Long> prepare() throws Exception {
        BufferedImage image = Photo.of(1600, 1200);
        return () -> {
            BufferedImage small = new ResampleOp(400, 300, ResampleOp.FILTER_LANCZOS).filter(image, null);
            return crc((byte[]) small.getRaster().getDataElements(0, 0, 400, 300, null));
        };
    }

    private static long crc(byte[] bytes) {
        java.util.zip.CRC32 crc = new java.util.zip.CRC32();
        crc.update(bytes);
        return crc.getValue();
    }
}
