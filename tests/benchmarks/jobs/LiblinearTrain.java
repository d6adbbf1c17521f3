// Jars: job-learning
import de.bwaldvogel.liblinear.Feature;
import de.bwaldvogel.liblinear.FeatureNode;
import de.bwaldvogel.liblinear.Linear;
import de.bwaldvogel.liblinear.Parameter;
import de.bwaldvogel.liblinear.Problem;
import de.bwaldvogel.liblinear.SolverType;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;

/** Trains a logistic regression on 5,000 points with 100 features, with LIBLINEAR. */
public final class LiblinearTrain {
    static Callable<Integer> prepare() {
        Problem problem = new Problem();
        problem.l = 5000;
        problem.n = 100;
        problem.bias = -1;
        problem.x = new Feature[problem.l][problem.n];
        problem.y = new double[problem.l];
        Random random = new Random(1);
        for (int row = 0; row < problem.l; row++) {
            problem.y[row] = row % 2;
            for (int i = 0; i < problem.n; i++) problem.x[row][i] = new FeatureNode(i + 1, random.nextGaussian() + 0.2 * (row % 2));
        }
        Linear.disableDebugOutput();
        return () -> Arrays.hashCode(Linear.train(problem, new Parameter(SolverType.L2R_LR, 1, 1e-4)).getFeatureWeights());
    }
}
