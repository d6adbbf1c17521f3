// Jars: job-mp3
import de.sciss.jump3r.lowlevel.LameEncoder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;
import javax.sound.sampled.AudioFormat;

/** Encodes a second of stereo as 128 kbit/s MP3 with jump3r, a port of LAME. */
public final class LameEncode {
    static Callable<Integer> prepare() {
        Random random = new Random(1);
        AudioFormat format = new AudioFormat(44_100, 16, 2, true, false);
        ByteBuffer pcm = ByteBuffer.allocate(44_100 * format.getFrameSize()).order(ByteOrder.LITTLE_ENDIAN);
        for (int i = 0; pcm.hasRemaining(); i++) {
            double melody = 6000 * StrictMath.sin(i * 0.05 * (1 + i / 9000 % 4)), bass = 4000 * StrictMath.sin(i * 0.012);
            pcm.putShort((short) (melody + bass + 300 * random.nextGaussian()));
            pcm.putShort((short) (melody / 2 + bass + 300 * random.nextGaussian()));
        }
        return () -> {
            LameEncoder encoder = new LameEncoder(format, 128, LameEncoder.CHANNEL_MODE_JOINT_STEREO, LameEncoder.QUALITY_MIDDLE, false);
            byte[] mp3 = new byte[pcm.capacity()];
            int length = encoder.encodeBuffer(pcm.array(), 0, pcm.capacity(), mp3);
            encoder.close();
            return Arrays.hashCode(Arrays.copyOf(mp3, length));
        };
    }
}
