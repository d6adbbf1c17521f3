// Jars: job-monte
// Flags: -Djava.awt.headless=true
import java.awt.image.BufferedImage;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;
import org.monte.media.av.Format;
import org.monte.media.av.FormatKeys;
import org.monte.media.av.codec.video.TechSmithCodec;
import org.monte.media.av.codec.video.VideoFormatKeys;
import org.monte.media.avi.AVIWriter;
import org.monte.media.io.ByteArrayImageOutputStream;
import org.monte.media.math.Rational;

/** Encodes 30 frames of a page that scrolls in a 1280x720 window as a screen-capture AVI, with Monte Media. */
public final class MonteScreencast {
    private static final int WIDTH = 1280, HEIGHT = 720;

    static Callable<Long> prepare() {
        BufferedImage[] frames = new BufferedImage[30];
        Arrays.setAll(frames, i -> window(4 * i));
        Format format = new Format(
                FormatKeys.MediaTypeKey, FormatKeys.MediaType.VIDEO,
                FormatKeys.EncodingKey, VideoFormatKeys.ENCODING_AVI_TECHSMITH_SCREEN_CAPTURE,
                FormatKeys.FrameRateKey, new Rational(15, 1), FormatKeys.KeyFrameIntervalKey, 15,
                VideoFormatKeys.WidthKey, WIDTH, VideoFormatKeys.HeightKey, HEIGHT, VideoFormatKeys.DepthKey, 24);
        return () -> {
            ByteArrayImageOutputStream avi = new ByteArrayImageOutputStream();
            AVIWriter writer = new AVIWriter(avi);
            int track = writer.addTrack(format);
            // The library registers its codecs only on the module path.
            TechSmithCodec codec = new TechSmithCodec();
            codec.setInputFormat(format.prepend(
                    FormatKeys.MimeTypeKey, FormatKeys.MIME_JAVA, FormatKeys.EncodingKey, VideoFormatKeys.ENCODING_BUFFERED_IMAGE,
                    VideoFormatKeys.DataClassKey, BufferedImage.class));
            codec.setOutputFormat(writer.getFormat(track));
            writer.setCodec(track, codec);
            for (BufferedImage frame : frames) writer.write(track, frame, 1);
            writer.finish();
            return (long) Arrays.hashCode(avi.toByteArray());
        };
    }

    /** A toolbar and a side panel that stand still, and lines of dark words on white. */
    private static BufferedImage window(int scroll) {
        int[] words = new Random(1).ints(64 * 64, 0, 40).toArray();
        BufferedImage image = new BufferedImage(WIDTH, HEIGHT, BufferedImage.TYPE_INT_RGB);
        for (int y = 0; y < HEIGHT; y++) {
            for (int x = 0; x < WIDTH; x++) {
                int row = y + scroll;
                boolean ink = row % 24 < 10 && x % 48 < words[row / 24 * 64 + x / 48];
                image.setRGB(x, y, y < 60 ? 0x3060A0 : x < 300 ? 0xE8E8E8 : ink ? 0x202020 : 0xFFFFFF);
            }
        }
        return image;
    }
}
