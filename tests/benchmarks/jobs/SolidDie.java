// Jars: job-commons-geometry
import java.util.concurrent.Callable;
import org.apache.commons.geometry.euclidean.threed.RegionBSPTree3D;
import org.apache.commons.geometry.euclidean.threed.Vector3D;
import org.apache.commons.geometry.euclidean.threed.shape.Parallelepiped;
import org.apache.commons.geometry.euclidean.threed.shape.Sphere;
import org.apache.commons.numbers.core.Precision;

/** Models a die by rounding a cube and cutting pips from it, and finds its volume and surface, with Commons Geometry. */
public final class SolidDie {
    static Callable<Long> prepare() {
        Precision.DoubleEquivalence precision = Precision.doubleEquivalenceOfEpsilon(1e-10);
        double[][] pips = {{0, 0, 1}, {1, -0.4, -0.4}, {1, 0.4, 0.4}, {-0.4, 1, -0.4}, {0, 1, 0}, {0.4, 1, 0.4}};
        return () -> {
            RegionBSPTree3D die = Parallelepiped.axisAligned(Vector3D.of(-1, -1, -1), Vector3D.of(1, 1, 1), precision).toTree();
            die.intersection(Sphere.from(Vector3D.ZERO, 1.45, precision).toTree(3));
            for (double[] pip : pips) die.difference(Sphere.from(Vector3D.of(pip), 0.18, precision).toTree(2));
            return 31 * Math.round(1e9 * die.getSize()) + Math.round(1e9 * die.getBoundarySize());
        };
    }
}
