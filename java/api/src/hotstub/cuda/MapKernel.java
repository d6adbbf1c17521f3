package hotstub.cuda;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** A kernel that applies a {@link DeviceFunction} to each position of some arrays. */
public final class MapKernel implements AutoCloseable {
    static final String ENTRY = "hotstub_map";

    private static final int THREADS_PER_BLOCK = 256;

    /** C++ would convert between number types silently, so the function's own types are compared with Java's. */
    private static final String SOURCE = """
            template <typename A, typename B> struct hotstub_alike {
                static const bool value = sizeof(A) == sizeof(B) && ((A) 0.5 == 0.5) == ((B) 0.5 == 0.5);
            };
            template <typename... Java> struct hotstub_signature {
                template <typename... Own> __device__ static constexpr bool fits() {
                    if constexpr (sizeof...(Java) != sizeof...(Own)) return false;
                    else return (hotstub_alike<Java, Own>::value && ...);
                }
                template <typename R, typename... P> __device__ static constexpr bool of(R (*)(P...)) { return fits<R, P...>(); }
            };
            static_assert(hotstub_signature<%s>::of((decltype(&%s)) nullptr), "the signature differs");
            extern "C" __global__ void %s(int hotstub_length, %s) {
                unsigned hotstub_i = blockIdx.x * blockDim.x + threadIdx.x;
                if (hotstub_i < hotstub_length) hotstub_0[hotstub_i] = %2$s(%s);
            }
            """;

    private final Kernel kernel;
    /** The result's type, and then the parameters'. */
    private final List<Element> types;

    MapKernel(Kernel kernel, List<Element> types) {
        this.kernel = kernel;
        this.types = types;
    }

    static String source(String function, List<Element> types) {
        StringJoiner names = new StringJoiner(", "), parameters = new StringJoiner(", "), reads = new StringJoiner(", ");
        for (int i = 0; i < types.size(); i++) {
            names.add(types.get(i).cudaType);
            parameters.add(types.get(i).cudaType + " *hotstub_" + i);
            if (i > 0) reads.add("hotstub_" + i + "[hotstub_i]");
        }
        return SOURCE.formatted(names, function, ENTRY, parameters, reads);
    }

    /**
     * Sets {@code output[i]} to the function of each input's element {@code i}. It copies the inputs to the GPU and the
     * results back, and frees the copies.
     *
     * @param output an array of the function's result type, which may be one of the inputs
     * @param inputs an array for each parameter, as long as the output
     */
    public void map(Object output, Object... inputs) {
        if (inputs.length != types.size() - 1) {
            throw new IllegalArgumentException("the function takes " + (types.size() - 1) + " inputs, not " + inputs.length);
        }
        check("the output", output, types.get(0), output);
        for (int i = 0; i < inputs.length; i++) check("input " + (i + 1), inputs[i], types.get(i + 1), output);
        int length = Array.getLength(output);
        if (length == 0) return;

        List<DeviceArray> copies = new ArrayList<>();
        try {
            copies.add(new DeviceArray(types.get(0), length));
            for (Object input : inputs) copies.add(DeviceArray.copyOf(input));
            List<Object> arguments = new ArrayList<>(List.of(length));
            arguments.addAll(copies);
            kernel.launch((length - 1) / THREADS_PER_BLOCK + 1, THREADS_PER_BLOCK, arguments.toArray());
            copies.get(0).copyTo(output);
        } catch (RuntimeException | Error failure) {
            // A kernel's fault makes every later call fail too, which must not hide it.
            for (DeviceArray copy : copies) {
                try {
                    copy.close();
                } catch (CudaException alsoFailed) {
                    failure.addSuppressed(alsoFailed);
                }
            }
            throw failure;
        }
        copies.forEach(DeviceArray::close);
    }

    private static void check(String role, Object array, Element type, Object output) {
        if (Element.ofArray(array) != type) throw new IllegalArgumentException(role + " must be a " + type.javaType + "[]");
        if (Array.getLength(array) != Array.getLength(output)) {
            throw new IllegalArgumentException(role + " must be as long as the output");
        }
    }

    /** {@return the machine code, for another launcher or for {@code cuobjdump}} */
    public byte[] cubin() {
        return kernel.cubin();
    }

    /** Frees the kernel's device memory. Closing again does nothing. */
    @Override
    public void close() {
        kernel.close();
    }
}
