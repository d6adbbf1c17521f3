// Jars: job-esri
import com.esri.core.geometry.Geometry;
import com.esri.core.geometry.GeometryEngine;
import com.esri.core.geometry.Polygon;
import com.esri.core.geometry.SpatialReference;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;

/** Finds how much of each of 20 districts lies in each of 5 flood zones, with the Esri Geometry API. */
public final class EsriFloodZones {
    static Callable<Long> prepare() {
        Random random = new Random(1);
        Polygon[] districts = new Polygon[20], zones = new Polygon[5];
        Arrays.setAll(districts, i -> outline(random, 1000, 100));
        Arrays.setAll(zones, i -> outline(random, 2000, 300));
        SpatialReference mercator = SpatialReference.create(3857);
        return () -> {
            long checksum = 0;
            for (Polygon district : districts) {
                for (Polygon zone : zones) {
                    Geometry flooded = GeometryEngine.intersect(district, zone, mercator);
                    checksum = 31 * checksum + Math.round(flooded.calculateArea2D());
                }
            }
            return checksum;
        };
    }

    private static Polygon outline(Random random, double size, int corners) {
        double east = 10_000 * random.nextDouble(), north = 10_000 * random.nextDouble(), phase = 6 * random.nextDouble();
        Polygon polygon = new Polygon();
        for (int i = 0; i < corners; i++) {
            double angle = -2 * Math.PI * i / corners, radius = size * (1 + 0.2 * StrictMath.sin(5 * angle + phase) + 0.03 * random.nextDouble());
            double x = east + radius * StrictMath.cos(angle), y = north + radius * StrictMath.sin(angle);
            if (i == 0) polygon.startPath(x, y);
            else polygon.lineTo(x, y);
        }
        return polygon;
    }
}
