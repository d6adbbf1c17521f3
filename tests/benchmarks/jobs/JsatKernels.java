// Jars: job-models
import java.util.Random;
import java.util.concurrent.Callable;
import jsat.classifiers.CategoricalData;
import jsat.classifiers.DataPoint;
import jsat.distributions.kernels.RBFKernel;
import jsat.linear.DenseVector;
import jsat.regression.KernelRidgeRegression;
import jsat.regression.RegressionDataSet;

/** Fits a kernel ridge regression to 600 points with 40 features, with JSAT. */
public final class JsatKernels {
    static Callable<Integer> prepare() {
        Random random = new Random(1);
        RegressionDataSet points = new RegressionDataSet(40, new CategoricalData[0]);
        for (int row = 0; row < 600; row++) {
            double[] values = random.doubles(40).toArray();
            points.addDataPoint(new DataPoint(new DenseVector(values)), values[0] * values[1] + values[2]);
        }
        return () -> {
            KernelRidgeRegression model = new KernelRidgeRegression(0.01, new RBFKernel(2));
            model.train(points);
            return Double.hashCode(model.regress(points.getDataPoint(0)));
        };
    }
}
