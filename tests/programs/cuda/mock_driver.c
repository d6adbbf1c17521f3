// Stands in for libcuda, so that the host's side of a launch runs without a GPU. Device memory is host memory, and
// the two kernels of examples/cuda are written out in C. At exit it prints what was never freed.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SUCCESS = 0, INVALID_VALUE = 1, INVALID_IMAGE = 200, MAJOR_VERSION = 75 };

static int initialised, allocations, modules;

__attribute__((destructor)) static void print_leaks(void) {
    if (initialised) printf("%d allocations and %d modules are left\n", allocations, modules);
}

int cuInit(unsigned flags) { initialised = 1; return SUCCESS; }
int cuDeviceGet(int *device, int ordinal) { *device = ordinal; return SUCCESS; }
int cuDeviceGetAttribute(int *value, int which, int device) { *value = which == MAJOR_VERSION ? 8 : 6; return SUCCESS; }
int cuDevicePrimaryCtxRetain(void **context, int device) { *context = &modules; return SUCCESS; }
int cuCtxSetCurrent(void *context) { return context == &modules ? SUCCESS : INVALID_VALUE; }
int cuCtxSynchronize(void) { return SUCCESS; }
int cuGetErrorString(int error, const char **text) { *text = "refused by the mock"; return SUCCESS; }

int cuMemAlloc_v2(void **address, size_t bytes) { allocations++; *address = malloc(bytes); return SUCCESS; }
int cuMemFree_v2(void *address) { allocations--; free(address); return SUCCESS; }
int cuMemcpyHtoD_v2(void *to, const void *from, size_t bytes) { memcpy(to, from, bytes); return SUCCESS; }
int cuMemcpyDtoH_v2(void *to, const void *from, size_t bytes) { memcpy(to, from, bytes); return SUCCESS; }

int cuModuleLoadData(void **module, const void *image) {
    if (memcmp(image, "\177ELF", 4) != 0) return INVALID_IMAGE;
    modules++;
    *module = &modules;
    return SUCCESS;
}

int cuModuleUnload(void *module) { modules--; return SUCCESS; }

typedef void Kernel(int thread, void **arguments);
#define ARGUMENT(type, number) (*(type *)arguments[number])

static float blend(float x, float y) { return 0.3f * x + 0.7f * y; }

static void map(int i, void **arguments) {
    if (i < ARGUMENT(int, 0)) ARGUMENT(float *, 1)[i] = blend(ARGUMENT(float *, 2)[i], ARGUMENT(float *, 3)[i]);
}

static void smooth(int i, void **arguments) {
    int length = ARGUMENT(int, 2);
    const float *in = ARGUMENT(float *, 1);
    if (i < length) ARGUMENT(float *, 0)[i] = blend(in[i], in[i + 1 < length ? i + 1 : i]);
}

static void print_scalars(int thread, void **arguments) {
    printf("%d %d %d %d %d %lld %g %g\n", ARGUMENT(uint8_t, 0), ARGUMENT(int8_t, 1), ARGUMENT(uint16_t, 2),
           ARGUMENT(int16_t, 3), ARGUMENT(int, 4), ARGUMENT(long long, 5), ARGUMENT(float, 6), ARGUMENT(double, 7));
    fflush(stdout);
}

int cuModuleGetFunction(Kernel **kernel, void *module, const char *name) {
    *kernel = !strcmp(name, "hotstub_map") ? map : !strcmp(name, "_Z6smoothPfPKfi") ? smooth
            : !strcmp(name, "scalars")     ? print_scalars : NULL;
    return *kernel ? SUCCESS : INVALID_VALUE;
}

int cuLaunchKernel(Kernel *kernel, unsigned blocks, unsigned grid_y, unsigned grid_z, unsigned threads, unsigned block_y,
                   unsigned block_z, unsigned shared, void *stream, void **arguments, void **extra) {
    for (unsigned thread = 0; thread < blocks * threads; thread++) kernel(thread, arguments);
    return SUCCESS;
}
