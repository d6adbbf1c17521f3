package hotstub.cuda;

/** A linked {@code __global__} function. It goes to the GPU at its first launch, and stays until {@link #close}. */
public final class Kernel implements AutoCloseable {
    private final byte[] cubin;
    private final Entry entry;
    private long module;
    private boolean closed;

    Kernel(byte[] cubin, Entry entry) {
        this.cubin = cubin;
        this.entry = entry;
    }

    /**
     * Runs the kernel on a one-dimensional grid, and waits for it.
     *
     * @param blocks the number of blocks
     * @param threads the number of threads in each block
     * @param arguments a {@link DeviceArray} for each pointer, and a number of the right type for each other parameter
     */
    public void launch(int blocks, int threads, Object... arguments) {
        if (blocks < 1 || threads < 1) throw new IllegalArgumentException("blocks and threads must be positive");
        synchronized (Native.LOCK) {
            if (closed) throw new IllegalStateException("the kernel is closed");
            long[] slots = entry.encode(arguments);
            if (module == 0) module = Native.loadModule(cubin);
            Native.launch(module, entry.symbol(), blocks, threads, slots);
        }
    }

    /** {@return the machine code, for another launcher or for {@code cuobjdump}} */
    public byte[] cubin() {
        return cubin.clone();
    }

    /** Frees the kernel's device memory. Closing again does nothing. */
    @Override
    public void close() {
        synchronized (Native.LOCK) {
            if (closed) return;
            closed = true;
            if (module != 0) Native.unloadModule(module);
        }
    }
}
