// Jars: job-imgscalr
// Flags: -Djava.awt.headless=true
import java.awt.image.BufferedImage;
import java.util.Arrays;
import java.util.concurrent.Callable;
import org.imgscalr.Scalr;

/** Turns a 1600x1200 photo upright, and makes a smoothed and framed preview of it, with imgscalr. */
public final class ImgscalrPreview {
    static Callable<Integer> prepare() {
        BufferedImage photo = Photo.of(1600, 1200);
        return () -> {
            BufferedImage upright = Scalr.rotate(photo, Scalr.Rotation.CW_90);
            BufferedImage preview = Scalr.pad(Scalr.resize(upright, Scalr.Method.QUALITY, 400, Scalr.OP_ANTIALIAS), 4);
            return Arrays.hashCode(preview.getRGB(0, 0, preview.getWidth(), preview.getHeight(), null, 0, preview.getWidth()));
        };
    }
}
