package hotstub.cuda;

import java.io.IOException;
import java.lang.invoke.MethodType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A {@code __device__} function in a {@code .cu} file, from which kernels are made. */
public final class DeviceFunction {
    private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*(::[A-Za-z_]\\w*)*");
    private static final Pattern MANGLED_TYPE = Pattern.compile("_Z12hotstub_type\\w+");

    private final Path file;
    private final String name;
    private final CudaOptions options;
    private final String source;
    private final String ptx;
    private final String type;

    private DeviceFunction(Path file, String name, String source, CudaOptions options) {
        this.file = file;
        this.name = name;
        this.source = source;
        this.options = options;
        ptx = compile(source, file);
        type = typeOfFunction(source, file, file + " must define one function " + name);
    }

    /**
     * Compiles a file for the machine's GPU.
     *
     * @param file CUDA C++ in UTF-8, which may include headers from its own folder and from the toolkit
     * @param name a function in it that is neither overloaded nor a template
     * @return the function
     * @throws IOException if the file cannot be read
     * @throws CudaException if it does not compile or lacks the function, or if there is no toolkit or GPU
     */
    public static DeviceFunction load(Path file, String name) throws IOException {
        return load(file, name, CudaOptions.DEFAULT);
    }

    /**
     * Compiles a file. With an architecture in the options, nothing but a launch needs a GPU.
     *
     * @param file CUDA C++ in UTF-8, which may include headers from its own folder and from the toolkit
     * @param name a function in it that is neither overloaded nor a template
     * @param options how to compile it, and the kernels that are made from it
     * @return the function
     * @throws IOException if the file cannot be read
     * @throws CudaException if it does not compile or lacks the function, or if there is no toolkit
     */
    public static DeviceFunction load(Path file, String name, CudaOptions options) throws IOException {
        if (!NAME.matcher(name).matches()) throw new IllegalArgumentException("not the name of a C++ function: " + name);
        String source = Files.readString(file);
        Native.load();
        int architecture = options.architecture() == 0 ? Native.architecture() : options.architecture();
        return new DeviceFunction(file, name, source, new CudaOptions(architecture, options.fusedMultiplyAdd()));
    }

    /**
     * Makes a kernel that maps the function over arrays.
     *
     * @param signature the function's types, all primitive; an unsigned C type counts as the Java type of its size
     * @return the kernel, which the caller must close
     * @throws CudaException if the function has another signature
     */
    public MapKernel mapKernel(MethodType signature) {
        List<Element> types =
                Stream.concat(Stream.of(signature.returnType()), signature.parameterList().stream()).map(Element::of).toList();
        String parameters = types.stream().skip(1).map(type -> type.cudaType).collect(Collectors.joining(", "));
        String mapPtx = compileWith(
                source,
                file,
                MapKernel.source(name, types),
                file + " must declare `__device__ " + types.get(0).cudaType + " " + name + "(" + parameters
                        + ")` to be mapped as " + signature + ": change the function or the signature");
        byte[] cubin = Native.link(new String[] {file.toString()}, new String[] {mapPtx}, options.architecture());
        return new MapKernel(new Kernel(cubin, Entry.find(mapPtx, MapKernel.ENTRY, file.toString())), types);
    }

    /**
     * Links the function into a kernel that declares it {@code extern __device__}.
     *
     * @param kernelFile CUDA C++ in UTF-8
     * @param kernelName a {@code __global__} function in it
     * @return the kernel, which the caller must close
     * @throws IOException if the file cannot be read
     * @throws CudaException if it does not compile, lacks the kernel, or declares the function differently
     */
    public Kernel linkInto(Path kernelFile, String kernelName) throws IOException {
        String kernelSource = Files.readString(kernelFile), kernelPtx = compile(kernelSource, kernelFile);
        Entry entry = Entry.find(kernelPtx, kernelName, kernelFile.toString());
        // The linker would miss another result type, and any difference at all under `extern "C"`.
        if (!type.equals(typeOfFunction(kernelSource, kernelFile, kernelFile + " must declare one function " + name))) {
            throw new CudaException(kernelFile + " must declare " + name + " with the types that it has in " + file);
        }
        try {
            String[] names = {kernelFile.toString(), file.toString()};
            return new Kernel(Native.link(names, new String[] {kernelPtx, ptx}, options.architecture()), entry);
        } catch (CudaException e) {
            throw new CudaException("cannot link " + file + " into " + kernelFile + ". Both or neither must declare " + name
                    + " extern \"C\", and it cannot be static or inline.\n" + e.getMessage());
        }
    }

    /** {@return the file as PTX, NVIDIA's assembly language} */
    public String ptx() {
        return ptx;
    }

    /** Returns the function's type in a file, as C++ mangles it into the name of a template's instance. */
    private String typeOfFunction(String text, Path origin, String complaint) {
        String probe = "template <typename T> __global__ void hotstub_type() {}\n"
                + "template __global__ void hotstub_type<decltype(&" + name + ")>();";
        return MANGLED_TYPE.matcher(compileWith(text, origin, probe, complaint)).results().findFirst().orElseThrow().group();
    }

    /** The text alone is known to compile, so an error means that the function is not what {@code addition} needs. */
    private String compileWith(String text, Path origin, String addition, String complaint) {
        try {
            return compile(text + "\n\n#line 1 \"hotstub\"\n" + addition, origin);
        } catch (CudaException e) {
            throw new CudaException(complaint + ".\n" + e.getMessage());
        }
    }

    private String compile(String text, Path origin) {
        return Native.compile(text, origin.toString(), options.architecture(), new String[] {
            "--fmad=" + options.fusedMultiplyAdd(),
            "--relocatable-device-code=true",
            "--std=c++17",
        });
    }
}
