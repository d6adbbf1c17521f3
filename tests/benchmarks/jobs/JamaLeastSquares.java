// Jars: job-numerics
import Jama.Matrix;
import java.util.concurrent.Callable;

/** Fits 150 coefficients to 600 observations with JAMA's QR decomposition. */
public final class JamaLeastSquares {
    static Callable<Long> prepare() {
        Matrix design = new Matrix(Matrices.random(600, 150));
        Matrix observed = new Matrix(Matrices.random(600, 4));
        return () -> Matrices.checksum(design.solve(observed).getArray());
    }
}
