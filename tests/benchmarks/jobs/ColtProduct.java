// Jars: job-numerics
import cern.colt.matrix.DoubleMatrix2D;
import cern.colt.matrix.impl.DenseDoubleMatrix2D;
import java.util.concurrent.Callable;

/** Multiplies a 260x300 by a 300x220 matrix with Colt. */
public final class ColtProduct {
    static Callable<Long> prepare() {
        DoubleMatrix2D left = new DenseDoubleMatrix2D(Matrices.random(260, 300));
        DoubleMatrix2D right = new DenseDoubleMatrix2D(Matrices.random(300, 220));
        return () -> Matrices.checksum(left.zMult(right, null).toArray());
    }
}
