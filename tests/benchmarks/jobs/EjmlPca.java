// Jars: job-ejml
import java.util.Comparator;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.RandomMatrices_DDRM;
import org.ejml.dense.row.factory.DecompositionFactory_DDRM;

/** Reduces 2,000 samples of 200 features to their 20 principal components with EJML. */
public final class EjmlPca {
    private static final int SAMPLES = 2000, FEATURES = 200, COMPONENTS = 20;

    static Callable<Long> prepare() throws Exception {
        Random random = new Random(1);
        DMatrixRMaj data = RandomMatrices_DDRM.rectangleGaussian(SAMPLES, FEATURES, 5, 0.5, random);
        CommonOps_DDRM.multAdd(RandomMatrices_DDRM.rectangleGaussian(SAMPLES, COMPONENTS, 0, 1, random),
                RandomMatrices_DDRM.rectangle(COMPONENTS, FEATURES, -1, 1, random), data);
        return () -> {
            DMatrixRMaj centred = data.copy(), sums = CommonOps_DDRM.sumCols(data, null);
            for (int row = 0; row < SAMPLES; row++) {
                for (int column = 0; column < FEATURES; column++) centred.add(row, column, -sums.get(column) / SAMPLES);
            }
            DMatrixRMaj covariance = CommonOps_DDRM.multTransA(1.0 / (SAMPLES - 1), centred, centred, null);
            var eigen = DecompositionFactory_DDRM.eig(FEATURES, true, true);
            if (!eigen.decompose(covariance)) throw new AssertionError("no convergence");
            var largestFirst = IntStream.range(0, FEATURES).boxed()
                    .sorted(Comparator.comparingDouble(i -> -eigen.getEigenvalue(i).real)).toList();
            DMatrixRMaj basis = new DMatrixRMaj(FEATURES, COMPONENTS);
            for (int c = 0; c < COMPONENTS; c++) {
                CommonOps_DDRM.insert(eigen.getEigenVector(largestFirst.get(c)), basis, 0, c);
            }
            long checksum = 0;
            for (int i : largestFirst) checksum = hash(checksum, eigen.getEigenvalue(i).real);
            return hash(hash(checksum, basis.data), CommonOps_DDRM.mult(centred, basis, null).data);
        };
    }

    private static long hash(long checksum, double... values) {
        for (double value : values) checksum = 31 * checksum + Double.doubleToRawLongBits(value);
        return checksum;
    }
}
