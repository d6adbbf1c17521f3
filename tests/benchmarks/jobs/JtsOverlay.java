// Jars: job-jts
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import org.locationtech.jts.geom.*;
import org.locationtech.jts.geom.prep.*;
import org.locationtech.jts.operation.union.UnaryUnionOp;

/** Buffers 150 roads, unites the zones and tests 20,000 addresses against them with JTS. */
public final class JtsOverlay {
    static Callable<Long> prepare() throws Exception {
        Random random = new Random(1);
        GeometryFactory factory = new GeometryFactory();
        List<Geometry> roads = new ArrayList<>(), addresses = new ArrayList<>();
        for (int n = 0; n < 150; n++) {
            Coordinate[] points = new Coordinate[60];
            double x = 10000 * random.nextDouble(), y = 10000 * random.nextDouble(), heading = 7 * random.nextDouble();
            for (int i = 0; i < points.length; i++) {
                heading += 0.3 * random.nextGaussian();
                points[i] = new Coordinate(x += 30 * StrictMath.cos(heading), y += 30 * StrictMath.sin(heading));
            }
            roads.add(factory.createLineString(points));
        }
        for (int n = 0; n < 20000; n++) addresses.add(factory.createPoint(new Coordinate(10000 * random.nextDouble(), 10000 * random.nextDouble())));
        return () -> {
            List<Geometry> zones = new ArrayList<>();
            for (Geometry road : roads) zones.add(road.buffer(50));
            Geometry union = UnaryUnionOp.union(zones);
            PreparedGeometry prepared = PreparedGeometryFactory.prepare(union);
            long inside = 0;
            for (Geometry address : addresses) if (prepared.contains(address)) inside++;
            return inside + Double.doubleToLongBits(union.getArea());
        };
    }
}
