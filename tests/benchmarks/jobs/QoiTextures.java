// Jars: job-qoi
// Flags: -Djava.awt.headless=true
import java.awt.image.DataBufferByte;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.concurrent.Callable;
import me.saharnooby.qoi.QOIImage;
import me.saharnooby.qoi.QOIUtil;

/** Writes a 1920x1080 texture in the lossless QOI format, and reads it again, with qoi-java. */
public final class QoiTextures {
    static Callable<Long> prepare() {
        byte[] pixels = ((DataBufferByte) Photo.of(1920, 1080).getRaster().getDataBuffer()).getData();
        QOIImage texture = QOIUtil.createFromPixelData(pixels, 1920, 1080, 3);
        return () -> {
            ByteArrayOutputStream file = new ByteArrayOutputStream();
            QOIUtil.writeImage(texture, file);
            QOIImage read = QOIUtil.readImage(new ByteArrayInputStream(file.toByteArray()));
            if (!Arrays.equals(read.getPixelData(), pixels)) throw new AssertionError("the texture changed");
            return (long) Arrays.hashCode(file.toByteArray());
        };
    }
}
