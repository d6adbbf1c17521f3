// Jars: job-scimark
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;
import jnt.scimark2.FFT;
import jnt.scimark2.LU;
import jnt.scimark2.SOR;

/** Three kernels of SciMark 2.0 at its small sizes, each for about a third of the time. */
public final class SciMark {
    static Callable<Long> prepare() {
        Random random = new Random(1);
        double[] signal = random.doubles(2048).toArray();
        double[][] matrix = new double[100][];
        Arrays.setAll(matrix, row -> random.doubles(100).toArray());
        return () -> {
            double[] spectrum = signal.clone();
            for (int pass = 0; pass < 250; pass++) {
                FFT.transform(spectrum);
                FFT.inverse(spectrum);
            }
            double[][] grid = copy(matrix), factors = null;
            SOR.execute(1.25, grid, 150);
            for (int pass = 0; pass < 60; pass++) LU.factor(factors = copy(matrix), new int[100]);
            return (long) Arrays.deepHashCode(new Object[] {spectrum, grid, factors});
        };
    }

    private static double[][] copy(double[][] matrix) {
        return Arrays.stream(matrix).map(double[]::clone).toArray(double[][]::new);
    }
}
