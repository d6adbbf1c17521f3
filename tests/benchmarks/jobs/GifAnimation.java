// Jars: job-gif
// Flags: -Djava.awt.headless=true
import com.madgag.gif.fmsware.AnimatedGifEncoder;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.concurrent.Callable;

/** Encodes four 320x240 frames of a pan across a photo as a GIF, with animated-gif-lib. */
public final class GifAnimation {
    static Callable<Integer> prepare() {
        BufferedImage photo = Photo.of(400, 240);
        BufferedImage[] frames = new BufferedImage[4];
        for (int i = 0; i < frames.length; i++) {
            frames[i] = new BufferedImage(320, 240, BufferedImage.TYPE_3BYTE_BGR);
            frames[i].getRaster().setRect(-20 * i, 0, photo.getRaster());
        }
        return () -> {
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            AnimatedGifEncoder encoder = new AnimatedGifEncoder();
            encoder.start(out);
            encoder.setDelay(100);
            for (BufferedImage frame : frames) {
                if (!encoder.addFrame(frame)) throw new AssertionError("a frame was refused");
            }
            encoder.finish();
            return Arrays.hashCode(out.toByteArray());
        };
    }
}
