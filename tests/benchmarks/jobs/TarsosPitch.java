// Jars: job-tarsosdsp
import be.tarsos.dsp.pitch.PitchDetectionResult;
import be.tarsos.dsp.pitch.Yin;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;

/** Tracks the pitch of three seconds of a sung glide with TarsosDSP's YIN detector. */
public final class TarsosPitch {
    private static final int RATE = 44_100, WINDOW = 2048, HOP = 1024;

    static Callable<Long> prepare() throws Exception {
        Random random = new Random(1);
        float[] audio = new float[3 * RATE];
        double phase = 0;
        for (int i = 0; i < audio.length; i++) {
            double time = (double) i / RATE, sample = 0.02 * random.nextGaussian();
            phase += 2 * Math.PI * (140 + 40 * time + 4 * StrictMath.sin(35 * time)) / RATE;
            for (int harmonic = 1; harmonic <= 6; harmonic++) sample += StrictMath.sin(harmonic * phase) / harmonic;
            audio[i] = (float) (0.3 * sample);
        }
        return () -> {
            Yin yin = new Yin(RATE, WINDOW);
            long checksum = 0;
            for (int start = 0; start + WINDOW <= audio.length; start += HOP) {
                PitchDetectionResult result = yin.getPitch(Arrays.copyOfRange(audio, start, start + WINDOW));
                checksum = 31 * checksum + Float.floatToRawIntBits(result.getPitch());
                checksum = 31 * checksum + Float.floatToRawIntBits(result.getProbability());
                checksum = 31 * checksum + (result.isPitched() ? 1 : 0);
            }
            return checksum;
        };
    }
}
