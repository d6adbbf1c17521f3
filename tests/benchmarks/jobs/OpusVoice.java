// Jars: job-concentus
import io.github.jaredmdobson.concentus.OpusApplication;
import io.github.jaredmdobson.concentus.OpusDecoder;
import io.github.jaredmdobson.concentus.OpusEncoder;
import io.github.jaredmdobson.concentus.OpusSignal;
import java.util.Random;
import java.util.concurrent.Callable;

/** Encodes three seconds of voice as 24 kbit/s Opus with Concentus, in frames of 20 ms, and decodes them again. */
public final class OpusVoice {
    private static final int RATE = 48_000, FRAME = RATE / 50;

    static Callable<Long> prepare() throws Exception {
        Random random = new Random(1);
        short[] voice = new short[3 * RATE];
        double phase = 0;
        for (int i = 0; i < voice.length; i++) {
            double time = (double) i / RATE, vowel = 0;
            phase += 2 * Math.PI * (130 + 25 * StrictMath.sin(4 * time)) / RATE;
            for (int harmonic = 1; harmonic <= 20; harmonic++) {
                vowel += StrictMath.sin(harmonic * phase) * (1.2 + StrictMath.cos(harmonic + 5 * time)) / harmonic;
            }
            double syllable = Math.max(0, 0.6 + StrictMath.sin(22 * time));
            voice[i] = (short) (2500 * syllable * vowel + 120 * random.nextGaussian());
        }
        return () -> {
            OpusEncoder encoder = new OpusEncoder(RATE, 1, OpusApplication.OPUS_APPLICATION_VOIP);
            encoder.setBitrate(24_000);
            encoder.setSignalType(OpusSignal.OPUS_SIGNAL_VOICE);
            OpusDecoder decoder = new OpusDecoder(RATE, 1);
            byte[] packet = new byte[1275];
            short[] decoded = new short[FRAME];
            long checksum = 0;
            for (int start = 0; start < voice.length; start += FRAME) {
                int length = encoder.encode(voice, start, FRAME, packet, 0, packet.length);
                for (int i = 0; i < length; i++) checksum = 31 * checksum + packet[i];
                decoder.decode(packet, 0, length, decoded, 0, FRAME, false);
                for (short sample : decoded) checksum = 31 * checksum + sample;
            }
            return checksum;
        };
    }
}
