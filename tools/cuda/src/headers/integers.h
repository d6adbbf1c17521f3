#ifndef HOTSTUB_INTEGERS_H
#define HOTSTUB_INTEGERS_H
#include <limits.h>
#define HOTSTUB_TYPE(name, ...) typedef __VA_ARGS__ name; namespace std { using ::name; }
HOTSTUB_TYPE(int8_t, signed char) HOTSTUB_TYPE(uint8_t, unsigned char)
HOTSTUB_TYPE(int16_t, short) HOTSTUB_TYPE(uint16_t, unsigned short)
HOTSTUB_TYPE(int32_t, int) HOTSTUB_TYPE(uint32_t, unsigned)
HOTSTUB_TYPE(int64_t, long long) HOTSTUB_TYPE(uint64_t, unsigned long long)
HOTSTUB_TYPE(intptr_t, long long) HOTSTUB_TYPE(uintptr_t, unsigned long long)
namespace std { using ::size_t; using ::ptrdiff_t; }
#undef HOTSTUB_TYPE
#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LLONG_MIN
#define INT64_MAX LLONG_MAX
#define UINT64_MAX ULLONG_MAX
#define SIZE_MAX ULONG_MAX
#define INT64_C(value) value##LL
#define UINT64_C(value) value##ULL
#define UINT32_C(value) value##U
#endif
