import static java.lang.invoke.MethodType.methodType;

import hotstub.cuda.CudaException;
import hotstub.cuda.CudaOptions;
import hotstub.cuda.DeviceArray;
import hotstub.cuda.DeviceFunction;
import hotstub.cuda.Kernel;
import hotstub.cuda.MapKernel;
import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Random;

/** Runs the named uses of {@code hotstub.cuda}. Each prints one line: its result, or what it threw. */
public final class CudaCases {
    private static final CudaOptions WITHOUT_GPU = new CudaOptions(80, false);
    private static final String AXPY = "__device__ float f(float x, float y) { return 3 * x + y; }";
    private static final String SCALARS =
            "extern __device__ float f(float, float);\n"
            + "extern \"C\" __global__ void scalars(bool, signed char, unsigned short, short, int, long long, float, double) {}";

    public static void main(String[] names) throws IOException {
        for (String name : names) {
            try {
                System.out.println(run(name));
            } catch (CudaException | IllegalArgumentException | IllegalStateException e) {
                System.out.println(e.toString().replace('\n', ' '));
            }
        }
    }

    private static Object run(String name) throws IOException {
        return switch (name) {
            case "fused by default" -> load(AXPY).ptx().contains("fma.");
            case "fused on request" -> DeviceFunction.load(file("f.cu", AXPY), "f", new CudaOptions(80, true)).ptx().contains("fma.");
            case "header" -> {
                file("scale.h", "#define SCALE 12345");
                yield load("#include \"scale.h\"\n__device__ int f(int x) { return SCALE * x; }").ptx().contains("12345");
            }
            case "standard headers" -> load("""
                    #include <cuda_runtime.h>
                    #include <cmath>
                    #include <cstdint>
                    #include <float.h>
                    #include <stdint.h>
                    #include <stdio.h>
                    __device__ std::int64_t f(uint8_t x) { return std::sqrt(x * M_PI) < FLT_MAX ? INT32_MAX : 0; }
                    """).mapKernel(methodType(long.class, byte.class)).cubin().length > 0;
            case "toolkit's headers" -> load("""
                    #include <cuda_fp16.h>
                    #include <cuda/std/limits>
                    #include <math.h>
                    #include <stdint.h>
                    __device__ float f(float x) { return __half2float(__float2half(x)) + cuda::std::numeric_limits<float>::min(); }
                    """).ptx().contains("f16");
            case "saved on Windows" -> load("\ufeff// caf\u00e9\r\n" + AXPY + "\r\n").ptx().contains("add.");
            case "arithmetic" -> arithmeticIsJavas();
            case "fault" -> {
                String source = "__device__ int f(int x) { return *(volatile int *) 8; }";
                DeviceFunction.load(file("f.cu", source), "f").mapKernel(methodType(int.class, int.class)).map(new int[1], new int[1]);
                yield "survived";
            }
            case "every type" -> load("static __device__ bool f(bool, char, unsigned short, short, unsigned, long, float, double d) { return d; }")
                    .mapKernel(methodType(boolean.class, boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class))
                    .cubin().length > 0;
            case "syntax error" -> load("\n\n__device__ int f(int x) { return y; }");
            case "no function" -> load("__device__ int g(int x) { return x; }");
            case "bad name" -> DeviceFunction.load(file("f.cu", AXPY), "f); //", WITHOUT_GPU);
            case "bad architecture" -> DeviceFunction.load(file("f.cu", AXPY), "f", new CudaOptions(7, false));
            case "wrong type" -> load(AXPY).mapKernel(methodType(float.class, int.class, float.class));
            case "wrong count" -> load(AXPY).mapKernel(methodType(float.class, float.class));
            case "no kernel" -> link(SCALARS, "absent");
            case "wrong declaration" -> link("extern __device__ int f(int); __global__ void k(int *p) { *p = f(1); }", "k");
            case "wrong result" -> link("extern __device__ int f(float, float); __global__ void k(int *p) { *p = f(1, 2); }", "k");
            case "wrong linkage" -> link("extern \"C\" __device__ float f(float, float); __global__ void k(int *p) { *p = f(1, 2); }", "k");
            case "wrong C declaration" -> load("extern \"C\" " + AXPY).linkInto(
                    file("k.cu", "extern \"C\" __device__ double f(double); __global__ void k(double *p) { *p = f(1); }"), "k");
            case "wrong argument" -> launch(true, (byte) 1, 'c', (short) 1, 1, 1L, 1.0, 1.0);
            case "too few arguments" -> launch(true);
            case "scalars" -> launch(true, (byte) -2, '\uffff', (short) -4, -5, 6L << 40, 7.5f, -8.25);
            case "short input" -> map(new float[3], new float[3], new float[2]);
            case "map" -> map(new float[3], new float[3], new float[3]);
            case "the machine's GPU" -> DeviceFunction.load(file("f.cu", AXPY), "f").ptx().contains(".target sm_86");
            case "copies" -> copiesSurvive();
            case "closed array" -> {
                DeviceArray array = DeviceArray.copyOf(new int[1]);
                array.close();
                array.close();
                array.copyTo(new int[1]);
                yield "copied";
            }
            default -> throw new AssertionError(name);
        };
    }

    private static Path file(String name, String text) throws IOException {
        return Files.writeString(Files.createDirectories(Path.of("mes sources d'\u00e9t\u00e9")).resolve(name), text);
    }

    private static DeviceFunction load(String source) throws IOException {
        return DeviceFunction.load(file("f.cu", source), "f", WITHOUT_GPU);
    }

    private static Kernel link(String source, String kernel) throws IOException {
        return load(AXPY).linkInto(file("k.cu", source), kernel);
    }

    private static String launch(Object... arguments) throws IOException {
        try (Kernel kernel = link(SCALARS, "scalars")) {
            kernel.launch(1, 1, arguments);
            return "launched";
        }
    }

    private static String map(Object output, Object... inputs) throws IOException {
        try (MapKernel kernel = load(AXPY).mapKernel(methodType(float.class, float.class, float.class))) {
            kernel.map(output, inputs);
            return "mapped";
        }
    }

    /** On a real GPU, with every size of element and a last block that is not full. */
    private static boolean arithmeticIsJavas() throws IOException {
        String source = "#include <cmath>\n#include <cstdint>\n"
                + "__device__ double f(int8_t b, uint16_t c, float x, int64_t n) { return b * x + c / x + std::sqrt((double) n); }";
        int length = 1_000_003;
        byte[] b = new byte[length];
        char[] c = new char[length];
        float[] x = new float[length];
        long[] n = new long[length];
        double[] expected = new double[length], actual = new double[length];
        Random random = new Random(1);
        for (int i = 0; i < length; i++) {
            b[i] = (byte) random.nextInt();
            c[i] = (char) random.nextInt();
            x[i] = random.nextFloat() + 0.5f;
            n[i] = random.nextLong() >>> 1;
            expected[i] = b[i] * x[i] + c[i] / x[i] + Math.sqrt((double) n[i]);
        }
        DeviceFunction function = DeviceFunction.load(file("f.cu", source), "f");
        try (MapKernel kernel = function.mapKernel(methodType(double.class, byte.class, char.class, float.class, long.class))) {
            kernel.map(actual, b, c, x, n);
        }
        return Objects.deepEquals(expected, actual);
    }

    /** The longer arrays go to the device in several pieces. */
    private static boolean copiesSurvive() {
        boolean same = true;
        for (Object sample : List.of(true, (byte) -3, '\ufffe', (short) -5, -6, -7L << 40, 8.5f, -9.25)) {
            for (int length : new int[] {0, 1, 600_001}) {
                Class<?> type = methodType(sample.getClass()).unwrap().returnType();
                Object sent = Array.newInstance(type, length), received = Array.newInstance(type, length);
                for (int i = length - 1; i >= 0; i -= 997) Array.set(sent, i, sample);
                try (DeviceArray copy = DeviceArray.copyOf(sent)) {
                    copy.copyTo(received);
                }
                same &= Objects.deepEquals(sent, received);
            }
        }
        return same;
    }
}
