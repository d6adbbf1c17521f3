// Jars: job-numerics
import java.util.concurrent.Callable;
import org.netlib.lapack.Dgesv;
import org.netlib.util.intW;

/** Solves 400 linear equations with `dgesv`, from the LAPACK that f2j translated to Java. */
public final class LapackSolve {
    static Callable<Long> prepare() {
        int size = 400;
        double[] matrix = Matrices.random(1, size * size)[0];
        double[] constants = Matrices.random(1, size)[0];
        return () -> {
            double[] solution = constants.clone();
            Dgesv.dgesv(size, 1, matrix.clone(), 0, size, new int[size], 0, solution, 0, size, new intW(0));
            return Matrices.checksum(solution);
        };
    }
}
