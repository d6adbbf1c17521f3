// Jars: job-imaging
// Flags: -Djava.awt.headless=true
import java.awt.image.BufferedImage;
import java.util.Arrays;
import java.util.concurrent.Callable;
import org.apache.commons.imaging.ImageFormats;
import org.apache.commons.imaging.Imaging;

/** Writes a photo as a BMP file and reads it again, with Commons Imaging. */
public final class ImagingBitmap {
    static Callable<Integer> prepare() {
        BufferedImage image = Photo.of(1024, 768);
        return () -> {
            byte[] file = Imaging.writeImageToBytes(image, ImageFormats.BMP);
            return file.length + Arrays.hashCode(Imaging.getBufferedImage(file).getRGB(0, 300, 1024, 8, null, 0, 1024));
        };
    }
}
