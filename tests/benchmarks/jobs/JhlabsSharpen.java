// Jars: job-imaging
// Flags: -Djava.awt.headless=true
import com.jhlabs.image.ContrastFilter;
import com.jhlabs.image.UnsharpFilter;
import java.awt.image.BufferedImage;
import java.util.Arrays;
import java.util.concurrent.Callable;

/** Sharpens a photo by an unsharp mask and raises its contrast, with the filters of JH Labs. */
public final class JhlabsSharpen {
    static Callable<Integer> prepare() {
        BufferedImage image = Photo.of(1024, 768);
        UnsharpFilter sharpen = new UnsharpFilter();
        sharpen.setRadius(4);
        ContrastFilter contrast = new ContrastFilter();
        contrast.setContrast(1.2f);
        return () -> Arrays.hashCode(contrast.filter(sharpen.filter(image, null), null).getRGB(0, 300, 1024, 8, null, 0, 1024));
    }
}
