#include <xmmintrin.h>

// What -Ofast links in, before GCC 13.
__attribute__((constructor)) static void flush_to_zero(void) { _mm_setcsr(_mm_getcsr() | 0x8040); }

int who(void) { return 2; }
