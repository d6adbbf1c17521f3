// Jars: job-jcodec
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.concurrent.Callable;
import org.jcodec.codecs.h264.H264Encoder;
import org.jcodec.common.model.ColorSpace;
import org.jcodec.common.model.Picture;

/** Encodes six frames of moving 352x288 video as H.264 with JCodec. */
public final class JcodecEncode {
    private static final int WIDTH = 352, HEIGHT = 288, FRAMES = 6;

    static Callable<Long> prepare() throws Exception {
        Random random = new Random(1);
        Picture[] video = new Picture[FRAMES];
        for (int time = 0; time < FRAMES; time++) video[time] = frame(time, random);
        ByteBuffer buffer = ByteBuffer.allocate(3 * WIDTH * HEIGHT);
        return () -> {
            H264Encoder encoder = H264Encoder.createH264Encoder();
            long checksum = 0;
            for (Picture picture : video) {
                ByteBuffer packet = encoder.encodeFrame(picture, buffer.clear()).getData();
                while (packet.hasRemaining()) checksum = 31 * checksum + packet.get();
            }
            return checksum;
        };
    }

    /** A textured background that pans, with a bright square that crosses it and a little sensor noise. */
    private static Picture frame(int time, Random random) {
        Picture picture = Picture.create(WIDTH, HEIGHT, ColorSpace.YUV420J);
        for (int plane = 0; plane < 3; plane++) {
            int width = picture.getPlaneWidth(plane), scale = WIDTH / width;
            byte[] samples = picture.getPlaneData(plane);
            for (int i = 0; i < samples.length; i++) {
                int x = i % width * scale, y = i / width * scale;
                double texture = StrictMath.sin((x + 2.5 * time) / 11 + plane) * StrictMath.cos((y + time) / 17.0);
                boolean square = Math.abs(x - 80 - 6 * time) < 40 && Math.abs(y - HEIGHT / 2) < 40;
                samples[i] = (byte) (((square ? 90 : 70 * texture) + 2 * random.nextGaussian()) / scale);
            }
        }
        return picture;
    }
}
