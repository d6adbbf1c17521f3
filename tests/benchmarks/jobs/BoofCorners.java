// Jars: job-boofcv
import boofcv.abst.feature.detect.interest.ConfigGeneralDetector;
import boofcv.abst.feature.detect.interest.ConfigShiTomasi;
import boofcv.alg.feature.detect.interest.GeneralFeatureDetector;
import boofcv.alg.filter.blur.BlurImageOps;
import boofcv.alg.filter.derivative.DerivativeType;
import boofcv.alg.filter.derivative.GImageDerivativeOps;
import boofcv.alg.misc.ImageMiscOps;
import boofcv.concurrency.BoofConcurrency;
import boofcv.factory.feature.detect.interest.FactoryDetectPoint;
import boofcv.struct.border.BorderType;
import boofcv.struct.image.GrayF32;
import java.util.Random;
import java.util.concurrent.Callable;

/** Finds the 1,000 strongest Shi-Tomasi corners of a grey 1920x1080 frame with BoofCV, after a blur and a gradient. */
public final class BoofCorners {
    private static final int WIDTH = 1920, HEIGHT = 1080;

    static Callable<Long> prepare() throws Exception {
        BoofConcurrency.USE_CONCURRENT = false;
        Random random = new Random(1);
        GrayF32 image = new GrayF32(WIDTH, HEIGHT);
        for (int i = 0; i < 1500; i++) {
            ImageMiscOps.fillRectangle(image, random.nextInt(256), random.nextInt(WIDTH), random.nextInt(HEIGHT),
                    10 + random.nextInt(120), 10 + random.nextInt(120));
        }
        ImageMiscOps.addGaussian(image, random, 4, 0, 255);
        GrayF32 blurred = image.createSameShape(), scratch = image.createSameShape();
        GrayF32 dx = image.createSameShape(), dy = image.createSameShape();
        GeneralFeatureDetector<GrayF32, GrayF32> detector = FactoryDetectPoint.createShiTomasi(
                new ConfigGeneralDetector(1000, 5, 100), new ConfigShiTomasi(false, 3), GrayF32.class);
        return () -> {
            BlurImageOps.gaussian(image, blurred, -1, 3, scratch);
            GImageDerivativeOps.gradient(DerivativeType.SOBEL, blurred, dx, dy, BorderType.EXTENDED);
            detector.process(blurred, dx, dy, null, null, null);
            long checksum = 0;
            for (float value : detector.getIntensity().data) checksum = 31 * checksum + Float.floatToRawIntBits(value);
            for (var corner : detector.getMaximums().toList()) checksum = 31 * checksum + corner.y * WIDTH + corner.x;
            return checksum;
        };
    }
}
