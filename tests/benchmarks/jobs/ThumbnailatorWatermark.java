// Jars: job-thumbnailator
// Flags: -Djava.awt.headless=true
import java.awt.image.BufferedImage;
import java.util.Arrays;
import java.util.concurrent.Callable;
import net.coobird.thumbnailator.Thumbnails;
import net.coobird.thumbnailator.geometry.Positions;

/** Makes a watermarked 400x300 thumbnail of a 1600x1200 photo, with Thumbnailator. */
public final class ThumbnailatorWatermark {
    static Callable<Integer> prepare() {
        BufferedImage photo = Photo.of(1600, 1200), logo = Photo.of(120, 40);
        return () -> {
            BufferedImage thumbnail = Thumbnails.of(photo).size(400, 300).watermark(Positions.BOTTOM_RIGHT, logo, 0.5f).asBufferedImage();
            return Arrays.hashCode(thumbnail.getRGB(0, 0, 400, 300, null, 0, 400));
        };
    }
}
