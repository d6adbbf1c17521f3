// Jars: job-jwave
// Flags: -Djava.awt.headless=true
import java.awt.image.Raster;
import java.util.Arrays;
import java.util.concurrent.Callable;
import jwave.Transform;
import jwave.compressions.CompressorMagnitude;
import jwave.transforms.FastWaveletTransform;
import jwave.transforms.wavelets.daubechies.Daubechies4;

/** Drops the small Daubechies wavelet coefficients of a grey 512x512 photo, and rebuilds it, with JWave. */
public final class WaveletCompress {
    private static final int SIZE = 512;

    static Callable<Long> prepare() {
        Raster photo = Photo.of(SIZE, SIZE).getRaster();
        double[][] grey = new double[SIZE][];
        Arrays.setAll(grey, y -> photo.getSamples(0, y, SIZE, 1, 1, new double[SIZE]));
        return () -> {
            Transform transform = new Transform(new FastWaveletTransform(new Daubechies4()));
            return Matrices.checksum(transform.reverse(new CompressorMagnitude().compress(transform.forward(grey))));
        };
    }
}
