// Jars: job-imagej
// Flags: -Djava.awt.headless=true
import ij.plugin.filter.Convolver;
import ij.process.FloatProcessor;
import ij.process.ImageProcessor;
import java.util.Random;
import java.util.concurrent.Callable;

/** Brings out the spots in a noisy 1024x768 micrograph with ImageJ's Convolver and a 9x9 Mexican-hat kernel. */
public final class IjConvolve {
    private static final int WIDTH = 1024, HEIGHT = 768, SIZE = 9;

    static Callable<Long> prepare() throws Exception {
        Random random = new Random(1);
        FloatProcessor image = new FloatProcessor(WIDTH, HEIGHT);
        for (int y = 0; y < HEIGHT; y++) {
            for (int x = 0; x < WIDTH; x++) {
                double wave = StrictMath.sin(x / 5.0 + y / 40.0) * StrictMath.sin(y / 6.0);
                image.setf(x, y, (float) (200 + 3000 * Math.max(0, wave - 0.7) + 15 * random.nextGaussian()));
            }
        }
        float[] kernel = new float[SIZE * SIZE];
        for (int i = 0; i < kernel.length; i++) {
            int dx = i % SIZE - SIZE / 2, dy = i / SIZE - SIZE / 2;
            double spread = (dx * dx + dy * dy) / 4.0;
            kernel[i] = (float) ((1 - spread) * StrictMath.exp(-spread));
        }
        return () -> {
            ImageProcessor filtered = image.duplicate();
            Convolver convolver = new Convolver();
            convolver.setNormalize(false);
            convolver.convolve(filtered, kernel, SIZE, SIZE);
            long checksum = 0;
            for (float pixel : (float[]) filtered.getPixels()) {
                checksum = 31 * checksum + Float.floatToRawIntBits(pixel);
            }
            return checksum;
        };
    }
}
