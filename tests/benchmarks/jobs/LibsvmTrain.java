// Jars: job-learning
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;
import libsvm.svm;
import libsvm.svm_node;
import libsvm.svm_parameter;
import libsvm.svm_problem;

/** Trains a support vector machine with a Gaussian kernel on 1,200 points in 40 dimensions, with LIBSVM. */
public final class LibsvmTrain {
    static Callable<Integer> prepare() {
        svm_problem problem = new svm_problem();
        problem.l = 1200;
        problem.x = new svm_node[problem.l][40];
        problem.y = new double[problem.l];
        Random random = new Random(1);
        for (int row = 0; row < problem.l; row++) {
            problem.y[row] = row % 2;
            for (int i = 0; i < 40; i++) {
                problem.x[row][i] = new svm_node();
                problem.x[row][i].index = i + 1;
                problem.x[row][i].value = random.nextGaussian() + 0.2 * (row % 2);
            }
        }
        svm_parameter settings = new svm_parameter();
        settings.kernel_type = svm_parameter.RBF;
        settings.gamma = 1 / 40.0;
        settings.C = settings.shrinking = 1;
        settings.cache_size = 100;
        settings.eps = 1e-3;
        svm.svm_set_print_string_function(text -> {});
        return () -> Arrays.hashCode(svm.svm_train(problem, settings).sv_coef[0]);
    }
}
