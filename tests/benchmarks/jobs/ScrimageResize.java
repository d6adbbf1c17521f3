// Jars: job-imaging
// Flags: -Djava.awt.headless=true
import com.sksamuel.scrimage.ImmutableImage;
import com.sksamuel.scrimage.ScaleMethod;
import java.util.Arrays;
import java.util.concurrent.Callable;

/** Scales a photo down by the bicubic method of Scrimage. */
public final class ScrimageResize {
    static Callable<Integer> prepare() {
        ImmutableImage image = ImmutableImage.wrapAwt(Photo.of(1600, 1200));
        return () -> Arrays.hashCode(image.scaleTo(640, 480, ScaleMethod.Bicubic).awt().getRGB(0, 200, 640, 8, null, 0, 640));
    }
}
