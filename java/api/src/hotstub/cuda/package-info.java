/**
 * Runs a CUDA {@code __device__} function that is supplied at run time. Start from {@link hotstub.cuda.DeviceFunction}.
 *
 * <p>This package does not need the agent. It needs {@code libhotstub_cuda.so}, beside the jar or on
 * {@code java.library.path}, and NVRTC and nvJitLink from CUDA 12 or 13.
 */
package hotstub.cuda;
