/* The CPU back end, as a machine for translated PTX. A thread is a fiber, as in Fortran's kernels.
 *
 * An address in any space is the host's, except for shared memory, whose addresses must fit in 32
 * bits. They count from SHARED_BYTES before xcuf_thread.shared, which is where the translation has
 * its static variables. It defines that macro. */
#define MACHINE static inline
#include "cuda_c.h"
#include "ptx.h"

#define BUFFER(name, alignment, bytes) _Alignas(alignment) char name[bytes]
#define DYNAMIC_SHARED from_generic(IN_shared, (u64)xcuf_thread.dynamic_shared)

/* ---- machine.c ------------------------------------------------------------------------------- */

bool xcuf_ptx_is_in_kernel(void), xcuf_ptx_is_local(u64 address);
u64 xcuf_ptx_grid_state(void);
void xcuf_ptx_yield(void);
_Noreturn void xcuf_ptx_trap(void), xcuf_ptx_unsupported(const char *what);

/* ---- Memory ---------------------------------------------------------------------------------- */

MACHINE u64 to_generic(enum space space, u64 address) {
  return space == IN_shared ? (u64)xcuf_thread.shared - SHARED_BYTES + (u32)address : address;
}

MACHINE u64 from_generic(enum space space, u64 address) { return address - to_generic(space, 0); }

MACHINE int is_in(enum space space, u64 address) {
  u64 end = DYNAMIC_SHARED + (u64)xcuf_thread.geometry.dynamic_shared_bytes;
  if (space == IN_shared) return from_generic(IN_shared, address) < end;
  if (space == IN_local) return xcuf_ptx_is_local(address);
  if (space != IN_global) unsupported("isspacep for constants or parameters");
  return !is_in(IN_shared, address) && !is_in(IN_local, address);
}

MACHINE void *at(enum space space, u64 address, u64 bytes) {
  return (void)bytes, (void *)to_generic(space, address);
}

MACHINE void fill(enum space space, u64 variable, const void *values, u64 bytes) {
  memcpy(at(space, variable, bytes), values, bytes);
}

MACHINE void copy_async(u64 to, u64 from, u32 bytes) { fill(IN_shared, to, (void *)from, bytes); }
MACHINE void commit_copies(void) {}
MACHINE void await_copies(u32 pending) { (void)pending; }

/* ---- Threads --------------------------------------------------------------------------------- */

static inline u32 thread_number(void) {
  const int32_t *index = xcuf_thread.thread, *block = xcuf_thread.geometry.block;
  return (u32)(index[0] + block[0] * (index[1] + block[1] * index[2]));
}

MACHINE u32 own_lane(void) { return thread_number() % 32; }

MACHINE u64 special(enum special name, int axis) {
  switch (name) {
  case R_tid: return (u32)xcuf_thread.thread[axis];
  case R_ntid: return (u32)xcuf_thread.geometry.block[axis];
  case R_ctaid: return (u32)xcuf_thread.block[axis];
  case R_nctaid: return (u32)xcuf_thread.geometry.grid[axis];
  case R_warpid: return thread_number() / 32;
  case R_envreg1: return xcuf_ptx_grid_state() >> 32;
  case R_envreg2: return (u32)xcuf_ptx_grid_state();
  case R_dynamic_smem_size: return (u32)xcuf_thread.geometry.dynamic_shared_bytes;
  default: return (u64)xcuf_clock();
  }
}

MACHINE void yield(void) { xcuf_ptx_yield(); }
MACHINE void fence(void) { xcuf_threadfence(), yield(); }
MACHINE u32 barrier(int predicate) { return (u32)xcuf_syncthreads_count(predicate); }
MACHINE u32 ballot(u32 mask, int predicate) { return xcuf_vote_ballot(mask, predicate); }
MACHINE u32 match_any(u32 mask, u64 value) { return xcuf_match_any(mask, value); }
MACHINE u32 match_all(u32 mask, u64 value) { return xcuf_match_all(mask, value); }
MACHINE u32 active_lanes(int place) { return match_any(XCUF_ACTIVE_LANES, (u64)place); }

MACHINE u32 shuffle(u32 mask, u32 value, int lane) {
  return (u32)xcuf_shuffle(mask, XCUF_SHUFFLE_INDEX, value, lane, 32);
}

MACHINE void unsupported(const char *what) { xcuf_ptx_unsupported(what); }
MACHINE void end_thread(void) { unsupported("the instruction exit in a __device__ function"); }
MACHINE void trap(void) { xcuf_ptx_trap(); }
