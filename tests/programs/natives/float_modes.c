#include <xmmintrin.h>

void Java_FloatModes_enter(void *env, void *class, int mode) { _mm_setcsr(mode); }
