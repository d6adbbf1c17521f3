// Jars: job-numerics
import Jama.Matrix;
import java.util.concurrent.Callable;

/** Finds the singular values and vectors of a 250x180 matrix with JAMA. */
public final class JamaSvd {
    static Callable<Long> prepare() {
        Matrix matrix = new Matrix(Matrices.random(250, 180));
        return () -> Matrices.checksum(matrix.svd().getU().getArray());
    }
}
