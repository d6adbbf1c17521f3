// Jars: job-dyn4j
import java.util.Random;
import java.util.concurrent.Callable;
import org.dyn4j.dynamics.Body;
import org.dyn4j.geometry.Geometry;
import org.dyn4j.geometry.MassType;
import org.dyn4j.geometry.Vector2;
import org.dyn4j.world.World;

/** Drops 100 convex polygons on a floor, and resolves their collisions for 120 steps, with dyn4j. */
public final class Dyn4jPile {
    static Callable<Long> prepare() {
        return () -> {
            Random random = new Random(1);
            World<Body> world = new World<>();
            Body floor = new Body();
            floor.addFixture(Geometry.createRectangle(100, 1));
            floor.setMass(MassType.INFINITE);
            world.addBody(floor);
            for (int i = 0; i < 100; i++) {
                Body piece = new Body();
                piece.addFixture(Geometry.createUnitCirclePolygon(3 + random.nextInt(6), 0.5));
                piece.setMass(MassType.NORMAL);
                piece.translate(1.2 * (i % 20) + 0.2 * random.nextDouble() - 12, 1.2 + 1.1 * (i / 20));
                world.addBody(piece);
            }
            world.step(120);
            long checksum = 0;
            for (Body body : world.getBodies()) {
                Vector2 centre = body.getWorldCenter();
                checksum = 31 * checksum + Math.round(1000 * centre.x) + Math.round(1000 * centre.y);
            }
            return checksum;
        };
    }
}
