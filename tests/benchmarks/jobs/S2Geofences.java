// Jars: job-s2
import com.google.common.geometry.*;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;

/** Covers 100 delivery zones with cells, and counts which of 5,000 addresses lie in each, with S2. */
public final class S2Geofences {
    static Callable<Long> prepare() {
        List<S2Point> shops = places(100), addresses = places(5000);
        return () -> {
            S2RegionCoverer coverer = new S2RegionCoverer();
            coverer.setMaxCells(50);
            List<S2CellId> cells = addresses.stream().map(S2CellId::fromPoint).toList();
            long checksum = 0;
            for (S2Point shop : shops) {
                S2CellUnion zone = coverer.getCovering(S2Cap.fromAxisAngle(shop, S1Angle.degrees(0.05)));
                checksum = 31 * checksum + cells.stream().filter(zone::contains).count();
            }
            return checksum;
        };
    }

    private static List<S2Point> places(int count) {
        return Arrays.stream(Matrices.random(count, 2)).map(at -> S2LatLng.fromDegrees(48.8 + 0.2 * at[0], 2.3 + 0.3 * at[1]).toPoint()).toList();
    }
}
