// Jars: job-image-comparison
// Flags: -Djava.awt.headless=true
import com.github.romankh3.image.comparison.ImageComparison;
import com.github.romankh3.image.comparison.model.ImageComparisonResult;
import com.github.romankh3.image.comparison.model.Rectangle;
import java.awt.image.BufferedImage;
import java.util.Random;
import java.util.concurrent.Callable;

/** Finds and outlines the twelve places where two 800x600 screenshots differ, with image-comparison. */
public final class ScreenshotDiff {
    static Callable<Long> prepare() {
        Random random = new Random(1);
        BufferedImage expected = Photo.of(800, 600), actual = Photo.of(800, 600);
        for (int change = 0; change < 12; change++) {
            int left = random.nextInt(760), top = random.nextInt(580);
            for (int i = 0; i < 30 * 12; i++) actual.setRGB(left + i % 30, top + i / 30, 0xFFFFFF);
        }
        return () -> {
            ImageComparisonResult result = new ImageComparison(expected, actual).compareImages();
            long checksum = Float.floatToRawIntBits(result.getDifferencePercent());
            for (Rectangle place : result.getRectangles()) {
                checksum = 31 * checksum + 800 * place.getMinPoint().y + place.getMinPoint().x;
                checksum = 31 * checksum + place.size();
            }
            return checksum;
        };
    }
}
