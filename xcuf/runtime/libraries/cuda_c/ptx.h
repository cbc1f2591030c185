/* What PTX that compiler/ptx has translated to C is made of. A machine defines the functions that
 * are only declared here: machine.h for the CPU back end, and the tests for their simulator. */
#ifndef XCUF_PTX_H
#define XCUF_PTX_H

#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef unsigned __int128 u128;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;
typedef __int128 s128;
#ifdef __FLT16_MAX__
typedef _Float16 f16;
#endif
typedef float f32;
typedef double f64;

typedef void entry(void **parameters);
typedef void procedure(void **parameters, void *result);

/* ---- The machine. It also defines BUFFER(name, alignment, bytes), which declares a local. ----- */

#ifndef MACHINE
#define MACHINE extern
#endif

enum space { IN_generic, IN_global, IN_shared, IN_local, IN_const, IN_param };
MACHINE u64 to_generic(enum space space, u64 address);
MACHINE u64 from_generic(enum space space, u64 address);
MACHINE int is_in(enum space space, u64 address);
MACHINE void *at(enum space space, u64 address, u64 bytes);
MACHINE void fill(enum space space, u64 variable, const void *values, u64 bytes);
MACHINE void copy_async(u64 to, u64 from, u32 bytes), commit_copies(void), await_copies(u32 pending);

/* Together, the two envreg are the address of 8 bytes for the barrier of a cooperative grid. */
enum special {
  R_tid, R_ntid, R_ctaid, R_nctaid, R_warpid, R_clock, R_envreg1, R_envreg2, R_dynamic_smem_size
};
MACHINE u64 special(enum special name, int axis);
MACHINE u32 own_lane(void);

/* Lets other threads run. */
MACHINE void yield(void), fence(void);
/* Gives the number of threads whose predicate holds. */
MACHINE u32 barrier(int predicate);
/* These wait for the lanes of `mask` that have not ended. `match_all` gives those, or 0. */
MACHINE u32 ballot(u32 mask, int predicate);
MACHINE u32 match_any(u32 mask, u64 value), match_all(u32 mask, u64 value);
MACHINE u32 shuffle(u32 mask, u32 value, int lane);
/* The lanes that are at the same `place` in the code. */
MACHINE u32 active_lanes(int place);

MACHINE _Noreturn void end_thread(void), trap(void), unsupported(const char *what);

/* What the driver links into every module. */
#define ARGUMENT(type, number) (*(type *)parameters[number])
procedure ptx_malloc, ptx_free, ptx_vprintf, ptx___assertfail;

/* ---- Parts of instructions ------------------------------------------------------------------- */

#define AS(from, to, value) (((union { from given; to wanted; }){.given = (value)}).wanted)
#define VECTOR(type, count) typeof(type __attribute__((vector_size(count * sizeof(type)))))
#define IN_ORDER() __atomic_signal_fence(__ATOMIC_SEQ_CST)

/* The operands in `expression` are LATE, which keeps the C compiler from computing it early. */
#define ROUNDED(mode, expression)                                                                  \
  ({                                                                                               \
    fesetround(mode);                                                                              \
    volatile __auto_type rounded = (expression);                                                   \
    fesetround(FE_TONEAREST);                                                                      \
    rounded;                                                                                       \
  })
#define LATE(value) ({ volatile __auto_type late = (value); late; })

#define FLUSHED(value) ({ f32 real = (value); fabsf(real) < 0x1p-126f ? real * 0 : real; })

#define CLAMPED(type, value, low, high)                                                            \
  ({ __auto_type v = (value); v <= low ? (type)(low) : v >= high ? (type)(high) : (type)v; })

/* Atomically sets `old` to the cell, and the cell to `new`, which depends on `old`. */
#define UPDATE(cell, old, new)                                                                     \
  old = __atomic_load_n(cell, __ATOMIC_RELAXED);                                                   \
  while (!__atomic_compare_exchange_n(cell, &old, new, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))

/* Folds the lanes' values with a formula in `a` and `b`. */
#define OVER_LANES(mask, type, value, formula)                                                     \
  ({                                                                                               \
    u32 rest = ballot(mask, 1);                                                                    \
    type a = shuffle(mask, value, __builtin_ctz(rest)), b;                                         \
    while (rest &= rest - 1) b = shuffle(mask, value, __builtin_ctz(rest)), a = formula;           \
    a;                                                                                             \
  })

/* -1 if it is outside the lane's segment. */
enum shuffle { TO_up, TO_down, TO_bfly, TO_idx };
static inline int source_lane(enum shuffle mode, u32 operand, u32 bounds) {
  int lane = (int)own_lane(), by = operand & 31, segment = bounds >> 8 & 31;
  int first = lane & segment, last = first | ((int)bounds & 31 & ~segment);
  int source = (int[]){lane - by, lane + by, lane ^ by, first | (by & ~segment)}[mode];
  return (mode == TO_up ? source < last : source > last) ? -1 : source;
}

static inline u32 at_most(u32 value, u32 limit) { return value < limit ? value : limit; }

static inline int highest_bit(u64 bits) { return bits ? 63 - __builtin_clzll(bits) : -1; }

static inline u64 bit_mask(u32 first, u32 count) {
  return (u64)((((u128)1 << at_most(count, 64)) - 1) << at_most(first, 64));
}

static inline u64 bit_field(s128 value, u32 first, u32 count, int is_signed) {
  u64 mask = bit_mask(0, count), field = (u64)(value >> at_most(first, 64)) & mask;
  return is_signed && field > mask / 2 ? field | ~mask : field;
}

static inline u64 reverse_bits(u64 bits) {
  u64 reversed = 0;
  for (int i = 0; i < 64; i++) reversed = reversed << 1 | (bits >> i & 1);
  return reversed;
}

/* The place of the `count`th set bit from `base` on, or downwards if that is negative. */
static inline u32 find_set_bit(u32 bits, u32 base, s32 count) {
  int step = count < 0 ? -1 : 1;
  if (!count) return base < 32 && bits >> base & 1 ? base : ~0u;
  for (; base < 32; base += (u32)step)
    if (bits >> base & 1 && !(count -= step)) return base;
  return ~0u;
}

static inline u32 look_up_bits(u32 a, u32 b, u32 c, u32 table) {
  u32 result = 0;
  for (int row = 0; row < 8; row++)
    if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

static inline u32 permute_bytes(u64 bytes, u32 selectors) {
  u32 result = 0;
  for (int i = 0; i < 4; i++, selectors >>= 4) {
    s8 byte = (s8)(bytes >> 8 * (selectors & 7));
    result |= (u32)(u8)(selectors & 8 ? byte >> 7 : byte) << 8 * i;
  }
  return result;
}

#endif
