// Jars: job-numerics
import java.util.concurrent.Callable;
import org.jtransforms.dct.DoubleDCT_2D;
import pl.edu.icm.jlargearrays.ConcurrencyUtils;

/** Takes the cosine transform of a 512x512 image and its inverse with JTransforms, on one thread. */
public final class CosineTransform {
    static Callable<Long> prepare() {
        ConcurrencyUtils.setNumberOfThreads(1);
        int side = 512;
        double[] image = Matrices.random(1, side * side)[0];
        DoubleDCT_2D transform = new DoubleDCT_2D(side, side);
        return () -> {
            double[] values = image.clone();
            transform.forward(values, true);
            transform.inverse(values, true);
            return Matrices.checksum(values);
        };
    }
}
