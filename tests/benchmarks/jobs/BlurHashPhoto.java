// Jars: job-pictures
// Flags: -Djava.awt.headless=true
import io.trbl.blurhash.BlurHash;
import java.awt.image.BufferedImage;
import java.util.concurrent.Callable;

/** Makes the BlurHash placeholder of a photo. */
public final class BlurHashPhoto {
    static Callable<Integer> prepare() {
        BufferedImage image = Photo.of(320, 240);
        return () -> BlurHash.encode(image, 4, 3).hashCode();
    }
}
