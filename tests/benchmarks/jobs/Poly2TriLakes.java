// Jars: job-poly2tri
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import org.poly2tri.Poly2Tri;
import org.poly2tri.geometry.polygon.Polygon;
import org.poly2tri.geometry.polygon.PolygonPoint;
import org.poly2tri.triangulation.delaunay.DelaunayTriangle;

/** Makes the constrained Delaunay triangulations of 30 lakes of 1,000 corners with three islands, with Poly2Tri. */
public final class Poly2TriLakes {
    static Callable<Long> prepare() {
        Random random = new Random(1);
        double[][][][] lakes = new double[30][4][][];
        for (double[][][] shores : lakes) {
            shores[0] = shore(random, 0, 1000, 1000);
            for (int i = 1; i < shores.length; i++) shores[i] = shore(random, 400 * (i - 2), 100, 100);
        }
        return () -> {
            long checksum = 0;
            for (double[][][] shores : lakes) {
                Polygon lake = polygon(shores[0]);
                for (int i = 1; i < shores.length; i++) lake.addHole(polygon(shores[i]));
                Poly2Tri.triangulate(lake);
                for (DelaunayTriangle triangle : lake.getTriangles()) checksum += Math.round(1000 * triangle.area());
            }
            return checksum;
        };
    }

    private static double[][] shore(Random random, double east, double size, int corners) {
        double[][] shore = new double[corners][];
        double phase = 6 * random.nextDouble();
        for (int i = 0; i < corners; i++) {
            double angle = 2 * Math.PI * i / corners;
            double radius = size * (1 + 0.2 * StrictMath.sin(7 * angle + phase) + 0.02 * random.nextDouble());
            shore[i] = new double[] {east + radius * StrictMath.cos(angle), radius * StrictMath.sin(angle)};
        }
        return shore;
    }

    private static Polygon polygon(double[][] shore) {
        List<PolygonPoint> corners = new ArrayList<>();
        for (double[] corner : shore) corners.add(new PolygonPoint(corner[0], corner[1]));
        return new Polygon(corners);
    }
}
