// Jars: job-deepnetts
import deepnetts.net.ConvolutionalNetwork;
import deepnetts.net.layers.activation.ActivationType;
import deepnetts.net.loss.LossType;
import deepnetts.util.Tensor;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;

/** Classifies 20 images of 28x28 pixels by a network with two convolutional layers, with Deep Netts. */
public final class DeepNettsDigits {
    static Callable<Integer> prepare() {
        ConvolutionalNetwork network = ConvolutionalNetwork.builder().randomSeed(1).addInputLayer(28, 28, 1)
                .addConvolutionalLayer(5, 6, ActivationType.RELU).addMaxPoolingLayer(2, 2)
                .addConvolutionalLayer(5, 16, ActivationType.RELU).addMaxPoolingLayer(2, 2)
                .addFullyConnectedLayer(84, ActivationType.RELU).addOutputLayer(10, ActivationType.SOFTMAX)
                .lossFunction(LossType.CROSS_ENTROPY).build();
        Random random = new Random(1);
        Tensor[] images = new Tensor[20];
        for (int n = 0; n < images.length; n++) {
            float[] pixels = new float[28 * 28];
            for (int i = 0; i < pixels.length; i++) pixels[i] = random.nextFloat();
            images[n] = new Tensor(28, 28, 1, pixels);
        }
        return () -> {
            int checksum = 0;
            for (Tensor image : images) {
                network.setInput(image);
                checksum = 31 * checksum + Arrays.hashCode(network.getOutput());
            }
            return checksum;
        };
    }
}
