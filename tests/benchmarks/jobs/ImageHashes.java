// Jars: job-imaging
// Flags: -Djava.awt.headless=true
import dev.brachtendorf.jimagehash.hashAlgorithms.experimental.HogHash;
import dev.brachtendorf.jimagehash.hashAlgorithms.RotAverageHash;
import java.awt.image.BufferedImage;
import java.math.BigInteger;
import java.util.concurrent.Callable;

/** Computes two perceptual hashes of a photo, with JImageHash. */
public final class ImageHashes {
    @SuppressWarnings("deprecation")
    static Callable<Integer> prepare() {
        BufferedImage image = Photo.of(800, 600);
        HogHash gradients = new HogHash(4096);
        RotAverageHash rings = new RotAverageHash(128);
        return () -> {
            BigInteger both = gradients.hash(image).getHashValue().add(rings.hash(image).getHashValue());
            return both.hashCode();
        };
    }
}
