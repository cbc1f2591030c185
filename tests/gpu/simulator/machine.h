/* The simulated GPU, as a machine for PTX that has been translated to C. */
#include "libraries/cuda_c/ptx.h"

/* It starts with rubbish in it. */
#define BUFFER(name, alignment, bytes)                                                             \
  _Alignas(alignment) char name[bytes];                                                            \
  memset(name, 0xcd, bytes)

typedef struct kernel {
  entry *code;
  unsigned registers, local_bytes, shared_bytes, constant_bytes;
  unsigned most_threads, cluster[3], parameter_count, parameter_bytes[256];
} kernel;

/* An address in one space is invalid in the others, except that a global one is generic too. */
u64 new_variable(enum space space, u64 bytes);

enum cluster_special {
  R_clusterid, R_nclusterid, R_cluster_ctaid, R_cluster_nctaid, R_cluster_ctarank,
  R_cluster_nctarank
};
u64 cluster_special(enum cluster_special name, int axis);
void cluster_arrive(void), cluster_wait(void);
u64 map_shared(u64 address, u32 rank);

/* Waits for the lanes of `mask` that have not ended, and gives those with a value `wanted`. */
u32 lanes_with(u32 mask, u64 own, u64 wanted);

_Noreturn void fail(unsigned code, const char *what, u64 address);
enum { ASSERT = 710, ILLEGAL_ADDRESS = 700, MISALIGNED_ADDRESS = 716, LAUNCH_FAILED = 719 };

void phase_init(u64 barrier, u32 count), phase_expect(u64 barrier, u32 bytes);
u64 phase_arrive(u64 barrier);
int phase_is_over(u64 barrier, u64 token);
void bulk_load(u64 to, u64 from, u32 bytes, u64 barrier), bulk_store(u64 to, u64 from, u32 bytes);

/* One lane's registers, whose elements have `bytes` each, and the matrix that they are part of. */
typedef struct fragment {
  u64 *registers;
  int register_count, bytes, rows, columns, by_rows, is_sum;
} fragment;
void move_matrix(fragment part, u64 address, u32 stride, int is_store);
void multiply_matrices(fragment d, fragment a, fragment b, fragment c);
/* What a lane of the same warp last gave to `lanes_with`. */
u64 value_of_lane(int lane);

extern size_t heap_limit;

/* Runs a grid to its end, and gives the driver's error code. */
typedef struct launch {
  const kernel *kernel;
  unsigned grid[3], block[3], cluster[3], shared_bytes;
  int is_cooperative;
  void *parameters[257];
} launch;
unsigned run_grid(const launch *launch);
