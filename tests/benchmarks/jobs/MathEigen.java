// Jars: job-numerics
import java.util.concurrent.Callable;
import org.apache.commons.math3.linear.EigenDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.RealMatrix;

/** Finds the eigenvectors of a symmetric 250x250 matrix with Commons Math. */
public final class MathEigen {
    static Callable<Long> prepare() {
        RealMatrix matrix = MatrixUtils.createRealMatrix(Matrices.positiveDefinite(250));
        return () -> Matrices.checksum(new EigenDecomposition(matrix).getV().getData());
    }
}
