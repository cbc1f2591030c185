// Each expression gives on the device what it, or its plain twin, gives on the host.
#include <cuda_fp16.h>

#include <algorithm>
#include <cfenv>
#include <climits>
#include <cmath>

#include "check.h"

typedef unsigned long long u64;
typedef long long s64;
enum { N = 256 };

struct inputs {
  int i, j;
  unsigned u, v;
  s64 k, l;
  float x, y;
  double a, b;
};

static inputs *samples() {
  inputs *all = managed<inputs>(N);
  u64 state = 1;
  auto next = [&] { return (s64)(state = state * 6364136223846793005 + 1442695040888963407); };
  for (int n = 0; n < N; n++) {
    auto any = [&] { return next() >> n % 64 | 1; };
    auto real = [&] { return ldexp((double)next(), n % 24 - 76); };
    all[n] = {int(next() >> 32) >> n % 31, int(any()) | 2,    unsigned(any()), unsigned(any()), any(),
              any(),  float(real()), float(real()), real(),          real()};
  }
  return all;
}

template <class F> static double rounded(int mode, F formula) {
  fesetround(mode);
  volatile double result = formula();
  fesetround(FE_TONEAREST);
  return result;
}

#define UNPACK                                                                                     \
  volatile inputs &s = all[n];                                                                     \
  [[maybe_unused]] auto &i = s.i, &j = s.j;                                                        \
  [[maybe_unused]] auto &u = s.u, &v = s.v;                                                        \
  [[maybe_unused]] auto &k = s.k, &l = s.l;                                                        \
  [[maybe_unused]] auto &x = s.x, &y = s.y;                                                        \
  [[maybe_unused]] auto &a = s.a, &b = s.b;

#define ROUNDED(mode, expression) rounded(FE_##mode, [&] { return expression; })
#define ASM(text) ({ unsigned r; asm(text : "=r"(r) : "r"(u), "r"(v), "r"(i & 15)); r; })

// The type of the result, the relative error that is allowed, the device's form, the host's.
#define SAME(X, type, error, expression) X(type, error, expression, expression)
#define CASES(X)                                                                                   \
  SAME(X, int, 0, i / j + i % j)                                                                   \
  SAME(X, u64, 0, k / l + (u64)k % (u64)l + u / v)                                                 \
  SAME(X, s64, 0, (s64)i * j + (k >> (u & 63)) + ((u64)l >> (v & 63)))                             \
  SAME(X, int, 0, (short)i * (signed char)j + (unsigned char)u / 7)                                \
  SAME(X, int, 0, (i < j) ^ (u >= v) ^ !(x < y) ^ (k != l))                                        \
  SAME(X, u64, 0, u64(((unsigned __int128)k << 40 | u) * l / v >> 13))                             \
  SAME(X, s64, 0, (int)x + (s64)a + (unsigned)fabs(b) + llrint(a) + (int)floorf(y))                \
  SAME(X, double, 0, (float)k + (double)(u64)l + (float)a)                                         \
  SAME(X, double, 0, fmod(a, b) + sqrt(fabs(a)) / b + fmin(a, b) + copysign(a, b) + round(a))      \
  SAME(X, double, 1e-14, sin(a * 1e9))                                                             \
  SAME(X, double, 1e-14, exp(a / 99) + pow(fabs(b), 1.7) + fabs(log(fabs(a))) + erfc(b))           \
  SAME(X, double, 1e-14, atan2(a, b) * cbrt(a) * tanh(b) * hypot(a, b) * lgamma(fabs(a) + 3))      \
  SAME(X, float, 2e-6, cosf(x * 1e6f) * expf(y / 99) * logf(fabsf(x)) * powf(fabsf(y), 0.3f))      \
  SAME(X, float, 0, __half2float(__float2half(x)))                                                 \
  X(float, 0, __hadd(__float2half(x), __float2half(y)),                                            \
    __float2half(__half2float(__float2half(x)) + __half2float(__float2half(y))))                   \
  X(float, 0, __saturatef(x), fminf(fmaxf(x, 0), 1))                                               \
  X(int, 0, __float2int_rz(x * 1e9f), std::clamp<double>(x * 1e9f, INT_MIN, INT_MAX))              \
  X(double, 0, __dadd_rd(a, b), ROUNDED(DOWNWARD, a + b))                                          \
  X(float, 0, __fmul_ru(x, y), ROUNDED(UPWARD, x * y))                                             \
  X(float, 0, __ll2float_rz(k), ROUNDED(TOWARDZERO, (float)k))                                     \
  X(int, 0, __popcll(k) + 64 * __clz(u) + 4096 * __ffs(i),                                         \
    __builtin_popcountll(k) + 64 * __builtin_clz(u) + 4096 * __builtin_ffs(i))                     \
  X(s64, 0, __mul64hi(k, l) ^ __umulhi(u, v), s64((__int128)k * l >> 64) ^ (u64)u * v >> 32)       \
  X(unsigned, 0, __byte_perm(u, v, 0x0123), __builtin_bswap32(u))                                  \
  X(unsigned, 0, __funnelshift_l(u, v, i), ((u64)v << 32 | u) << (i & 31) >> 32)                   \
  X(unsigned, 0, __brev(1u << (u & 31)), 1u << (31 - (u & 31)))                                    \
  X(unsigned, 0, __fns(u, 0, 2), __builtin_ffs(u & u - 1) - 1)                                     \
  X(int, 0, ASM("bfe.s32 %0, %1, %3, 7;"), (int)(u << 25 - (i & 15)) >> 25)                        \
  X(unsigned, 0, ASM("bfi.b32 %0, %1, %2, %3, 4;"), v & ~(15 << (i & 15)) | (u & 15) << (i & 15))  \
  X(unsigned, 0, ASM("lop3.b32 %0, %1, %2, %3, 0x6a;"), u & v ^ i & 15)                            \
  X(unsigned, 0, ASM("{ .reg .u32 t; add.cc.u32 t, %1, %2; addc.u32 %0, %3, 0; }"),                \
    (i & 15) + (u + v < u))                                                                        \
  X(unsigned, 0, ASM("{ .reg .pred p, q; setp.lo.u32 p|q, %1, %2; selp.u32 %0, 5, 9, q; }"),       \
    u < v ? 9 : 5)

template <class T, class F> __global__ void each(T *results, F formula) {
  results[threadIdx.x] = formula(threadIdx.x);
}

static void run() {
  inputs *all = samples();
#define COMPARE(type, error, on_device, on_host)                                                   \
  {                                                                                                \
    type *results = managed<type>(N);                                                              \
    each<<<1, N>>>(results, [=] __device__(int n) -> type { UNPACK return on_device; });           \
    cudaDeviceSynchronize();                                                                       \
    int wrong = 0;                                                                                 \
    for (int n = 0; n < N; n++) {                                                                  \
      UNPACK type wanted = on_host;                                                                \
      wrong += results[n] != wanted && !(error && fabs(results[n] / (double)wanted - 1) <= error); \
    }                                                                                              \
    CHECK(!wrong || !printf("%s\n", #on_device));                                                  \
  }
  CASES(COMPARE)
}
