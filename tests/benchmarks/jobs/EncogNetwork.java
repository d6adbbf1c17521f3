// Jars: job-models
import java.util.Random;
import java.util.concurrent.Callable;
import org.encog.engine.network.activation.ActivationSigmoid;
import org.encog.ml.data.basic.BasicMLDataSet;
import org.encog.neural.networks.BasicNetwork;
import org.encog.neural.networks.layers.BasicLayer;
import org.encog.neural.networks.training.propagation.resilient.ResilientPropagation;

/** Trains a network with 64 hidden sigmoid units for three epochs, with Encog. */
public final class EncogNetwork {
    static Callable<Integer> prepare() {
        Random random = new Random(1);
        double[][] inputs = new double[1000][], wanted = new double[1000][10];
        for (int row = 0; row < inputs.length; row++) {
            inputs[row] = random.doubles(128).toArray();
            inputs[row][row % 10] += wanted[row][row % 10] = 1;
        }
        return () -> {
            BasicNetwork network = new BasicNetwork();
            network.addLayer(new BasicLayer(null, true, 128));
            network.addLayer(new BasicLayer(new ActivationSigmoid(), true, 64));
            network.addLayer(new BasicLayer(new ActivationSigmoid(), false, 10));
            network.getStructure().finalizeStructure();
            network.reset(1);
            ResilientPropagation training = new ResilientPropagation(network, new BasicMLDataSet(inputs, wanted));
            training.setThreadCount(1);
            training.iteration(3);
            return Double.hashCode(training.getError());
        };
    }
}
