// Jars: job-mp3
import de.sciss.jump3r.lowlevel.LameEncoder;
import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;
import javax.sound.sampled.AudioFormat;
import javazoom.jl.decoder.*;

/** Decodes five seconds of 128 kbit/s stereo MP3 with JLayer. */
public final class JlayerDecode {
    static Callable<Integer> prepare() {
        Random random = new Random(1);
        AudioFormat format = new AudioFormat(44_100, 16, 2, true, false);
        ByteBuffer pcm = ByteBuffer.allocate(5 * 44_100 * format.getFrameSize()).order(ByteOrder.LITTLE_ENDIAN);
        for (int i = 0; pcm.hasRemaining(); i++) {
            double melody = 6000 * StrictMath.sin(i * 0.05 * (1 + i / 9000 % 4)), bass = 4000 * StrictMath.sin(i * 0.012);
            pcm.putShort((short) (melody + bass + 300 * random.nextGaussian()));
            pcm.putShort((short) (melody / 2 + bass + 300 * random.nextGaussian()));
        }
        LameEncoder encoder = new LameEncoder(format, 128, LameEncoder.CHANNEL_MODE_JOINT_STEREO, LameEncoder.QUALITY_MIDDLE, false);
        byte[] mp3 = new byte[pcm.capacity()];
        int length = encoder.encodeBuffer(pcm.array(), 0, pcm.capacity(), mp3);
        encoder.close();
        return () -> {
            Bitstream stream = new Bitstream(new ByteArrayInputStream(mp3, 0, length));
            Decoder decoder = new Decoder();
            int checksum = 0;
            for (Header frame = stream.readFrame(); frame != null; frame = stream.readFrame()) {
                checksum = 31 * checksum + Arrays.hashCode(((SampleBuffer) decoder.decodeFrame(frame, stream)).getBuffer());
                stream.closeFrame();
            }
            return checksum;
        };
    }
}
