// Jars: job-pictures
// Flags: -Djava.awt.headless=true
import com.mortennobel.imagescaling.ResampleFilters;
import com.mortennobel.imagescaling.ResampleOp;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.util.Arrays;
import java.util.concurrent.Callable;

/** Shrinks a photo with Mitchell's filter, with java-image-scaling. */
public final class ScalingMitchell {
    static Callable<Integer> prepare() {
        BufferedImage image = Photo.of(1600, 1200);
        return () -> {
            ResampleOp resize = new ResampleOp(640, 480);
            resize.setFilter(ResampleFilters.getMitchellFilter());
            resize.setNumberOfThreads(1);
            return Arrays.hashCode(((DataBufferByte) resize.filter(image, null).getRaster().getDataBuffer()).getData());
        };
    }
}
