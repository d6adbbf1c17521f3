package hotstub.cuda;

/** CUDA code did not compile, link or run, or something that it needs is not installed. */
public final class CudaException extends RuntimeException {
    private static final long serialVersionUID = 1;

    CudaException(String message) {
        super(message);
    }
}
