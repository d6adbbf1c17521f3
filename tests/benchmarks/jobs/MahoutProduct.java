// Jars: job-numerics
import java.util.concurrent.Callable;
import org.apache.mahout.math.DenseMatrix;
import org.apache.mahout.math.Matrix;

/** Multiplies a dense 200x201 by a 201x200 matrix with Mahout. */
public final class MahoutProduct {
    static Callable<Long> prepare() {
        Matrix left = new DenseMatrix(Matrices.random(200, 201));
        Matrix right = new DenseMatrix(Matrices.random(201, 200));
        return () -> Double.doubleToRawLongBits(left.times(right).zSum());
    }
}
