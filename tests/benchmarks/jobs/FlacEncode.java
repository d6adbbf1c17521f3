// Jars: job-flac
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;
import net.sourceforge.javaflacencoder.FLACEncoder;
import net.sourceforge.javaflacencoder.FLACStreamOutputStream;
import net.sourceforge.javaflacencoder.StreamConfiguration;

/** Encodes three seconds of CD stereo without loss, with javaFlacEncoder. */
public final class FlacEncode {
    private static final int RATE = 44_100, FRAMES = 3 * RATE;

    static Callable<Long> prepare() {
        Random random = new Random(1);
        int[] samples = new int[2 * FRAMES];
        for (int i = 0; i < FRAMES; i++) {
            double melody = 7000 * StrictMath.sin(i * 0.04 * (1 + i / 11_000 % 5)), bass = 5000 * StrictMath.sin(i * 0.011);
            samples[2 * i] = (int) (melody + bass + 100 * random.nextGaussian());
            samples[2 * i + 1] = (int) (0.6 * melody + bass + 100 * random.nextGaussian());
        }
        return () -> {
            ByteArrayOutputStream flac = new ByteArrayOutputStream();
            FLACEncoder encoder = new FLACEncoder();
            encoder.setStreamConfiguration(new StreamConfiguration(2, 4096, 4096, RATE, 16));
            encoder.setOutputStream(new FLACStreamOutputStream(flac));
            encoder.openFLACStream();
            encoder.addSamples(samples, FRAMES);
            if (encoder.encodeSamples(FRAMES, true) != FRAMES) throw new AssertionError("samples are left over");
            return (long) Arrays.hashCode(flac.toByteArray());
        };
    }
}
