// Jars: job-numerics
import cern.colt.matrix.DoubleMatrix2D;
import cern.colt.matrix.impl.DenseDoubleMatrix2D;
import cern.colt.matrix.linalg.CholeskyDecomposition;
import java.util.concurrent.Callable;

/** Factors a positive definite 400x400 matrix with Colt. */
public final class ColtCholesky {
    static Callable<Long> prepare() {
        DoubleMatrix2D matrix = new DenseDoubleMatrix2D(Matrices.positiveDefinite(400));
        return () -> Matrices.checksum(new CholeskyDecomposition(matrix).getL().toArray());
    }
}
