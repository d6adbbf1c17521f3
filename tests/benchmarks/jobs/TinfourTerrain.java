// Jars: job-tinfour
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import org.tinfour.common.Vertex;
import org.tinfour.interpolation.NaturalNeighborInterpolator;
import org.tinfour.standard.IncrementalTin;

/** Triangulates 20,000 surveyed heights, and interpolates a 150x150 terrain grid by natural neighbours, with Tinfour. */
public final class TinfourTerrain {
    static Callable<Long> prepare() {
        Random random = new Random(1);
        List<Vertex> survey = new ArrayList<>();
        for (int i = 0; i < 20_000; i++) {
            double x = 1000 * random.nextDouble(), y = 1000 * random.nextDouble();
            survey.add(new Vertex(x, y, 200 + 40 * StrictMath.sin(x / 130) * StrictMath.cos(y / 170) + random.nextGaussian(), i));
        }
        return () -> {
            IncrementalTin tin = new IncrementalTin(7);
            tin.add(survey, null);
            NaturalNeighborInterpolator terrain = new NaturalNeighborInterpolator(tin);
            double[][] grid = new double[150][150];
            for (int row = 0; row < grid.length; row++) {
                for (int column = 0; column < grid.length; column++) grid[row][column] = terrain.interpolate(50 + 6 * column, 50 + 6 * row, null);
            }
            return Matrices.checksum(grid);
        };
    }
}
