#ifndef HOTSTUB_FUNCTIONS_H
#define HOTSTUB_FUNCTIONS_H
#define M_E 2.718281828459045
#define M_LN2 0.6931471805599453
#define M_PI 3.141592653589793
#define M_SQRT2 1.4142135623730951
#ifndef INFINITY
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)
#endif
namespace std {
using ::abs, ::acos, ::asin, ::atan, ::atan2, ::cbrt, ::ceil, ::copysign, ::cos, ::cosh, ::erf, ::exp, ::exp2,
    ::expm1, ::fabs, ::floor, ::fma, ::fmax, ::fmin, ::fmod, ::hypot, ::isfinite, ::isinf, ::isnan, ::log, ::log10,
    ::log1p, ::log2, ::memcpy, ::memset, ::pow, ::printf, ::rint, ::round, ::sin, ::sinh, ::sqrt, ::tan, ::tanh,
    ::trunc;
}
#endif
