// Jars: job-neuroph
import java.util.Random;
import java.util.concurrent.Callable;
import org.neuroph.core.data.DataSet;
import org.neuroph.nnet.MultiLayerPerceptron;

/** Trains a perceptron with 32 hidden units for five epochs on 500 points with 30 features, with Neuroph. */
public final class NeurophPerceptron {
    static Callable<Double> prepare() {
        DataSet points = new DataSet(30, 1);
        for (double[] point : Matrices.random(500, 30)) points.add(point, new double[] {point[0] * point[1] + point[2] > 0 ? 1 : 0});
        return () -> {
            MultiLayerPerceptron network = new MultiLayerPerceptron(30, 32, 1);
            network.randomizeWeights(new Random(1));
            network.getLearningRule().setMaxIterations(5);
            network.learn(points);
            return network.getLearningRule().getTotalNetworkError();
        };
    }
}
