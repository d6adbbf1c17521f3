// Jars: job-jpeg2000
// Flags: -Djava.awt.headless=true
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.concurrent.Callable;
import javax.imageio.ImageIO;

/** Writes a 400x300 photo as JPEG 2000, with JAI ImageIO. */
public final class Jpeg2000Encode {
    static Callable<Integer> prepare() {
        ImageIO.setUseCache(false);
        BufferedImage photo = Photo.of(400, 300);
        return () -> {
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            if (!ImageIO.write(photo, "jpeg2000", out)) throw new AssertionError("no writer for JPEG 2000");
            return Arrays.hashCode(out.toByteArray());
        };
    }
}
