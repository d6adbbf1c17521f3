// Jars: job-joml
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;
import org.joml.Intersectionf;
import org.joml.Matrix4f;
import org.joml.Vector3f;

/** Places a mesh of 5,000 triangles in a scene, and finds where each of 200 rays first hits it, with JOML. */
public final class JomlPicking {
    static Callable<Integer> prepare() {
        Random random = new Random(1);
        Vector3f[] mesh = new Vector3f[3 * 5000], rays = new Vector3f[200];
        for (int i = 0; i < mesh.length; i++) mesh[i] = i % 3 == 0 ? draw(random, 2) : draw(random, 0.2f).add(mesh[i - 1]);
        Arrays.setAll(rays, i -> draw(random, 0.6f).add(0, 0, -1).normalize());
        return () -> {
            Matrix4f model = new Matrix4f().translate(0, 0, -6).rotateXYZ(0.3f, 0.8f, 0).scale(1.5f);
            Vector3f[] placed = Arrays.stream(mesh).map(vertex -> model.transformPosition(vertex, new Vector3f())).toArray(Vector3f[]::new);
            Vector3f eye = new Vector3f();
            int checksum = 0;
            for (Vector3f ray : rays) {
                float nearest = Float.POSITIVE_INFINITY;
                for (int i = 0; i < placed.length; i += 3) {
                    float distance = Intersectionf.intersectRayTriangle(eye, ray, placed[i], placed[i + 1], placed[i + 2], 1e-6f);
                    if (distance > 0 && distance < nearest) nearest = distance;
                }
                checksum = 31 * checksum + Float.hashCode(nearest);
            }
            return checksum;
        };
    }

    private static Vector3f draw(Random random, float size) {
        return new Vector3f(random.nextFloat() - 0.5f, random.nextFloat() - 0.5f, random.nextFloat() - 0.5f).mul(size);
    }
}
