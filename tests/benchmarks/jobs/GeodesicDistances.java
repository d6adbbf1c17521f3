// Jars: job-geographiclib
import java.util.concurrent.Callable;
import net.sf.geographiclib.Geodesic;

/** Tabulates the distances on the WGS84 ellipsoid among 120 airports, with GeographicLib. */
public final class GeodesicDistances {
    static Callable<Long> prepare() {
        double[][] airports = Matrices.random(120, 2);
        return () -> {
            double[][] metres = new double[airports.length][airports.length];
            for (int i = 0; i < airports.length; i++) {
                for (int j = 0; j < airports.length; j++) {
                    metres[i][j] = Geodesic.WGS84.Inverse(70 * airports[i][0], 180 * airports[i][1], 70 * airports[j][0], 180 * airports[j][1]).s12;
                }
            }
            return Matrices.checksum(metres);
        };
    }
}
