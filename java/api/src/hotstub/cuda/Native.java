package hotstub.cuda;

import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;

/** The functions of {@code libhotstub_cuda.so}. They trust their arguments. */
final class Native {
    /** Held while device memory or a module is in use, so that no other thread can close it meanwhile. */
    static final Object LOCK = new Object();

    private static final String LIBRARY = "hotstub_cuda";
    private static boolean loaded;

    private Native() {}

    /** Not a static initialiser, so that a missing library gives the same message every time. */
    static synchronized void load() {
        if (loaded) return;
        String file = System.mapLibraryName(LIBRARY);
        try {
            Path beside = besideTheJar(file);
            if (beside != null && Files.exists(beside)) System.load(beside.toString());
            else System.loadLibrary(LIBRARY);
        } catch (UnsatisfiedLinkError | URISyntaxException e) {
            throw new CudaException(
                    "cannot load " + file + ": put it beside hotstub.jar or on java.library.path (" + e.getMessage() + ")");
        }
        loaded = true;
    }

    private static Path besideTheJar(String file) throws URISyntaxException {
        CodeSource source = Native.class.getProtectionDomain().getCodeSource();
        boolean isFile = source != null && source.getLocation() != null && source.getLocation().getProtocol().equals("file");
        return isFile ? Path.of(source.getLocation().toURI()).resolveSibling(file) : null;
    }

    /** Returns PTX. */
    static native String compile(String source, String file, int architecture, String[] options);

    /** Returns a cubin. */
    static native byte[] link(String[] names, String[] ptx, int architecture);

    static native int architecture();

    static native long allocate(long bytes);

    static native void free(long address);

    static native void write(long address, byte[] bytes);

    static native byte[] read(long address, int length);

    static native long loadModule(byte[] cubin);

    static native void unloadModule(long module);

    static native void launch(long module, String entry, int blocks, int threads, long[] arguments);
}
