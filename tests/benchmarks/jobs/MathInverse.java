// Jars: job-commons-math3
import java.util.Random;
import java.util.concurrent.Callable;
import org.apache.commons.math3.linear.DecompositionSolver;
import org.apache.commons.math3.linear.LUDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.linear.RealVector;

/** Inverts a dense 300x300 matrix and solves one linear system with Commons Math's LU decomposition. */
public final class MathInverse {
    private static final int SIZE = 300;

    static Callable<Long> prepare() throws Exception {
        Random random = new Random(1);
        double[][] rows = new double[SIZE][];
        for (int i = 0; i < SIZE; i++) rows[i] = random.doubles(SIZE, -1, 1).toArray();
        RealMatrix matrix = MatrixUtils.createRealMatrix(rows);
        RealVector constants = MatrixUtils.createRealVector(random.doubles(SIZE, -10, 10).toArray());
        return () -> {
            DecompositionSolver solver = new LUDecomposition(matrix).getSolver();
            long checksum = hash(0, solver.solve(constants).toArray());
            for (double[] row : solver.getInverse().getData()) checksum = hash(checksum, row);
            return checksum;
        };
    }

    private static long hash(long checksum, double[] values) {
        for (double value : values) checksum = 31 * checksum + Double.doubleToRawLongBits(value);
        return checksum;
    }
}
