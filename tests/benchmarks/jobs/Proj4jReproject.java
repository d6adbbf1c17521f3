// Jars: job-proj4j
import java.util.concurrent.Callable;
import org.locationtech.proj4j.*;

/** Projects 50,000 GPS positions to a UTM zone, with Proj4J. */
public final class Proj4jReproject {
    static Callable<Long> prepare() {
        CRSFactory systems = new CRSFactory();
        CoordinateTransform transform = new CoordinateTransformFactory().createTransform(
                systems.createFromParameters("WGS84", "+proj=longlat +datum=WGS84"),
                systems.createFromParameters("UTM 32N", "+proj=utm +zone=32 +datum=WGS84 +units=m"));
        double[][] offsets = Matrices.random(50_000, 2);
        return () -> {
            long checksum = 0;
            ProjCoordinate projected = new ProjCoordinate();
            for (double[] offset : offsets) {
                transform.transform(new ProjCoordinate(9 + 3 * offset[0], 50 + 4 * offset[1]), projected);
                checksum = 31 * checksum + Double.hashCode(projected.x) + Double.hashCode(projected.y);
            }
            return checksum;
        };
    }
}
