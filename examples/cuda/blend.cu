// What a user supplies at run time: one function, and no kernel.
__device__ float blend(float x, float y) {
    return 0.3f * x + 0.7f * y;
}
