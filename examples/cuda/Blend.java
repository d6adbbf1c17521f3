import hotstub.cuda.CudaOptions;
import hotstub.cuda.DeviceArray;
import hotstub.cuda.DeviceFunction;
import hotstub.cuda.Kernel;
import hotstub.cuda.MapKernel;
import java.io.IOException;
import java.lang.invoke.MethodType;
import java.nio.file.Path;
import java.util.Random;

/**
 * Uses blend.cu in both ways, and compares the results with Java's: {@code FOLDER [ARCHITECTURE]}. Given an
 * architecture, such as 90, it only compiles and links, and needs no GPU.
 */
public final class Blend {
    private static final int LENGTH = 1000, THREADS = 128;

    private Blend() {}

    public static void main(String[] args) throws IOException {
        Path folder = Path.of(args[0]);
        boolean launches = args.length == 1;
        CudaOptions options = launches ? CudaOptions.DEFAULT : new CudaOptions(Integer.parseInt(args[1]), false);
        DeviceFunction blend = DeviceFunction.load(folder.resolve("blend.cu"), "blend", options);

        try (MapKernel mapped = blend.mapKernel(MethodType.methodType(float.class, float.class, float.class));
                Kernel smooth = blend.linkInto(folder.resolve("smooth.cu"), "smooth")) {
            System.out.println("linked " + mapped.cubin().length + " and " + smooth.cubin().length + " bytes");
            if (launches) launch(mapped, smooth);
        }
    }

    private static void launch(MapKernel mapped, Kernel smooth) {
        float[] x = randomFloats(1), y = randomFloats(2), blended = new float[LENGTH], smoothed = new float[LENGTH];
        mapped.map(blended, x, y);
        try (DeviceArray in = DeviceArray.copyOf(x); DeviceArray out = DeviceArray.copyOf(smoothed)) {
            smooth.launch((LENGTH + THREADS - 1) / THREADS, THREADS, out, in, LENGTH);
            out.copyTo(smoothed);
        }

        int different = 0;
        for (int i = 0; i < LENGTH; i++) {
            if (blended[i] != blend(x[i], y[i]) || smoothed[i] != blend(x[i], x[Math.min(i + 1, LENGTH - 1)])) different++;
        }
        System.out.println(different + " results differ from Java's");
    }

    private static float blend(float x, float y) {
        return 0.3f * x + 0.7f * y;
    }

    private static float[] randomFloats(int seed) {
        Random random = new Random(seed);
        float[] values = new float[LENGTH];
        for (int i = 0; i < LENGTH; i++) values[i] = random.nextFloat();
        return values;
    }
}
