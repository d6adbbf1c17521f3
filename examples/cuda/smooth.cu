// What a framework owns: a kernel that leaves the arithmetic to its user.
extern __device__ float blend(float x, float y);

__global__ void smooth(float *out, const float *in, int length) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < length) out[i] = blend(in[i], in[i + 1 < length ? i + 1 : i]);
}
