// Jars: job-jtransforms
import java.util.Random;
import java.util.concurrent.Callable;
import org.jtransforms.fft.FloatFFT_1D;

/** Makes the spectrogram in decibels of a minute of sound, with 2048-point FFTs from JTransforms. */
public final class FftSpectrogram {
    static Callable<Long> prepare() throws Exception {
        int size = 2048, hop = 512;
        Random random = new Random(1);
        float[] sound = new float[44100 * 60], window = new float[size];
        for (int i = 0; i < sound.length; i++) sound[i] = (float) (StrictMath.sin(i * (0.05 + i * 1e-7)) + 0.1 * random.nextGaussian());
        for (int i = 0; i < size; i++) window[i] = (float) (0.5 - 0.5 * StrictMath.cos(2 * Math.PI * i / size));
        FloatFFT_1D fft = new FloatFFT_1D(size);
        float[][] decibels = new float[(sound.length - size) / hop][size / 2];
        return () -> {
            float[] frame = new float[size];
            long checksum = 0;
            for (int f = 0; f < decibels.length; f++) {
                for (int i = 0; i < size; i++) frame[i] = sound[f * hop + i] * window[i];
                fft.realForward(frame);
                float[] row = decibels[f];
                for (int i = 0; i < row.length; i++) {
                    row[i] = (float) (10 * Math.log10(frame[2 * i] * frame[2 * i] + frame[2 * i + 1] * frame[2 * i + 1] + 1e-10));
                }
                checksum = 31 * checksum + Float.floatToRawIntBits(row[f % row.length]);
            }
            return checksum;
        };
    }
}
