// Jars: job-numerics
import java.util.concurrent.Callable;
import org.la4j.LinearAlgebra;
import org.la4j.Matrix;
import org.la4j.Vector;

/** Solves 300 linear equations by la4j's Gaussian elimination. */
public final class La4jSolve {
    static Callable<Long> prepare() {
        Matrix matrix = Matrix.from2DArray(Matrices.random(300, 300));
        Vector constants = Vector.fromArray(Matrices.random(1, 300)[0]);
        return () -> Matrices.checksum(
                matrix.withSolver(LinearAlgebra.GAUSSIAN).solve(constants).toDenseVector().toArray());
    }
}
