// What a user's kernel may call beyond the grammar's operations, for a host compiler.
#pragma once

#include <string_view>

namespace warpsmith {

/// Before the prelude, which then gives CUDA's keywords its own meanings.
inline constexpr std::string_view kHostHeaders = R"(
#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#if __has_include(<cuda_runtime.h>)
#include <cuda_runtime.h>
#endif
#undef __global__
#undef __device__
#undef __host__
#undef __shared__
#undef __constant__
#undef __forceinline__
#undef __noinline__
#undef __launch_bounds__
#undef __align__
#undef __grid_constant__
#define __grid_constant__
#define __noinline__
#define __DEVICE_LAUNCH_PARAMETERS_H__
#define main ws_unused_main
)";

/// After it. What is named here is not taken from the operation table, whose rows leave out NaNs.
inline constexpr std::string_view kHostLibrary = R"(
#define WS_CAST(To, From, name) static inline To name(From a) { To b; memcpy(&b, &a, sizeof b); return b; }
WS_CAST(int, float, ws_bits) WS_CAST(float, int, ws_float) WS_CAST(long long, double, ws_long_bits) WS_CAST(double, long long, ws_double)
#define __float_as_int(a) ws_bits(a)
#define __float_as_uint(a) ((unsigned)ws_bits(a))
#define __int_as_float(a) ws_float(a)
#define __uint_as_float(a) ws_float(a)
#define __double_as_longlong(a) ws_long_bits(a)
#define __longlong_as_double(a) ws_double(a)
#define __expf(a) expf(a)
#define __exp10f(a) exp10f(a)
#define __logf(a) logf(a)
#define __log2f(a) log2f(a)
#define __log10f(a) log10f(a)
#define __sinf(a) sinf(a)
#define __cosf(a) cosf(a)
#define __tanf(a) tanf(a)
#define __tanhf(a) tanhf(a)
#define __powf(a, b) powf(a, b)
#define __sincosf(a, s, c) sincosf(a, s, c)
#define __fdividef(a, b) ((float)(a) / (float)(b))
#define __frcp_rn(a) (1 / (float)(a))
#define __frsqrt_rn(a) rsqrtf(a)
#define rsqrtf(a) (1 / sqrtf(a))
#define rsqrt(a) (1 / sqrt(a))
#define normcdff(a) (erfcf(-(a) * 0.70710678f) / 2)
#define __threadfence_block() __threadfence()
#define __threadfence_system() __threadfence()
#define __nanosleep(a) (void)(a)
#define WS_EXTREME(name, test) \
  template <class A, class B> static auto name(A a, B b) -> decltype(a + b) { \
    const decltype(a + b) x = a, y = b; \
    return y test x || x != x ? y : x; \
  }
WS_EXTREME(min, <) WS_EXTREME(max, >)
template <class T> struct ws_same { typedef T type; };
// No other thread runs during one of these, and they wrap.
#define WS_ATOMIC(name, value) \
  template <class T> __attribute__((no_sanitize("thread", "signed-integer-overflow"))) \
  static T name(T* at, typename ws_same<T>::type b) { const T a = *at; *at = value; return a; }
WS_ATOMIC(atomicAdd, a + b) WS_ATOMIC(atomicSub, a - b) WS_ATOMIC(atomicExch, b) WS_ATOMIC(atomicMin, b < a ? b : a)
WS_ATOMIC(atomicMax, b > a ? b : a) WS_ATOMIC(atomicAnd, a & b) WS_ATOMIC(atomicOr, a | b) WS_ATOMIC(atomicXor, a ^ b)
WS_ATOMIC(atomicInc, a >= b ? 0 : a + 1) WS_ATOMIC(atomicDec, a == 0 || a > b ? b : a - 1)
template <class T> __attribute__((no_sanitize("thread")))
static T atomicCAS(T* at, typename ws_same<T>::type old, typename ws_same<T>::type b) {
  const T a = *at;
  if (a == old) *at = b;
  return a;
}
)";

}  // namespace warpsmith
