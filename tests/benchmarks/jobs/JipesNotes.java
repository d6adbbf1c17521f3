// Jars: job-jipes
import com.tagtraum.jipes.AbstractSignalProcessor;
import com.tagtraum.jipes.SignalPipeline;
import com.tagtraum.jipes.SignalPump;
import com.tagtraum.jipes.audio.AudioBuffer;
import com.tagtraum.jipes.audio.AudioSignalSource;
import com.tagtraum.jipes.audio.ConstantQTransform;
import com.tagtraum.jipes.audio.LogFrequencySpectrum;
import com.tagtraum.jipes.audio.Mono;
import com.tagtraum.jipes.audio.SlidingWindow;
import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.concurrent.Callable;
import javax.sound.sampled.AudioFormat;
import javax.sound.sampled.AudioInputStream;

/** Follows the loudest note through 40 seconds of stereo music, with the constant-Q transform of Jipes. */
public final class JipesNotes {
    private static final int RATE = 44_100, FRAMES = 40 * RATE;

    private static final class Melody extends AbstractSignalProcessor<LogFrequencySpectrum, Long> {
        private long checksum;

        Melody() {
            super("melody");
        }

        @Override
        protected Long processNext(LogFrequencySpectrum spectrum) {
            float[] notes = spectrum.getMagnitudes();
            int loudest = 0;
            for (int i = 1; i < notes.length; i++) {
                if (notes[i] > notes[loudest]) loudest = i;
            }
            return checksum = 31 * checksum + loudest;
        }
    }

    static Callable<Long> prepare() {
        Random random = new Random(1);
        ByteBuffer music = ByteBuffer.allocate(4 * FRAMES);
        for (int i = 0; i < FRAMES; i++) {
            double tune = 7000 * StrictMath.sin(i * 0.04 * (1 + i / 22_000 % 5));
            double bass = 3000 * StrictMath.sin(i * 0.02);
            music.putShort((short) (tune + bass + 100 * random.nextGaussian())).putShort((short) (0.6 * tune + bass));
        }
        AudioFormat format = new AudioFormat(RATE, 16, 2, true, true);
        return () -> {
            AudioInputStream sound = new AudioInputStream(new ByteArrayInputStream(music.array()), format, FRAMES);
            SignalPump<AudioBuffer> pump = new SignalPump<>(new AudioSignalSource(sound));
            pump.add(new SignalPipeline<AudioBuffer, Long>(
                    new Mono(), new SlidingWindow(8192, 4096), new ConstantQTransform(110, 3520, 12), new Melody()));
            return (Long) pump.pump().get("melody");
        };
    }
}
