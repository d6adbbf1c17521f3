package hotstub.cuda;

/**
 * How CUDA code is compiled.
 *
 * @param architecture a compute capability, as 90 for 9.0, or 0 for that of the machine's first GPU
 * @param fusedMultiplyAdd whether {@code a * b + c} may be rounded once, which is faster and differs from Java
 */
public record CudaOptions(int architecture, boolean fusedMultiplyAdd) {
    /** For the machine's GPU, without fused multiply-add. */
    public static final CudaOptions DEFAULT = new CudaOptions(0, false);

    /**
     * Checks the options.
     *
     * @param architecture not negative
     * @param fusedMultiplyAdd either
     */
    public CudaOptions {
        if (architecture < 0) throw new IllegalArgumentException("the architecture is negative: " + architecture);
    }
}
