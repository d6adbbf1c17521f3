// Jars: job-pictures
// Flags: -Djava.awt.headless=true
import ar.com.hjg.pngj.FilterType;
import ar.com.hjg.pngj.ImageInfo;
import ar.com.hjg.pngj.ImageLineInt;
import ar.com.hjg.pngj.PngWriter;
import java.awt.image.Raster;
import java.io.ByteArrayOutputStream;
import java.util.concurrent.Callable;

/** Writes a photo as a PNG with a filter chosen for each row and the fastest compression, with PNGJ. */
public final class PngjEncode {
    static Callable<Integer> prepare() {
        Raster pixels = Photo.of(1024, 768).getRaster();
        ImageInfo info = new ImageInfo(pixels.getWidth(), pixels.getHeight(), 8, false);
        return () -> {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            PngWriter writer = new PngWriter(bytes, info);
            writer.setFilterType(FilterType.FILTER_ADAPTIVE_FULL);
            writer.setCompLevel(1);
            ImageLineInt line = new ImageLineInt(info);
            for (int y = 0; y < info.rows; y++) {
                pixels.getPixels(0, y, info.cols, 1, line.getScanline());
                writer.writeRow(line);
            }
            writer.end();
            return bytes.size();
        };
    }
}
