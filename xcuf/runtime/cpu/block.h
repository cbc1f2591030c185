/* The state of the one block that a system thread is running on fibers. */
#ifndef XCUF_BLOCK_H
#define XCUF_BLOCK_H

#include "../base/observer.h"
#include "cpu.h"

enum { XCUF_WARP_SIZE = XCUF_CpuWarpSize, XCUF_MAX_THREADS = XCUF_CpuMaxThreadsPerBlock };

#define XCUF_FOR_EACH_LANE(lane, lanes)                                                            \
  for (uint32_t rest_##lane = (lanes), lane;                                                       \
       rest_##lane && (lane = (uint32_t)__builtin_ctz(rest_##lane), true);                         \
       rest_##lane &= rest_##lane - 1)

/* The rule of PTX's shfl.sync, for segments of `width` lanes. */
static inline int xcuf_source_lane(int lane, int32_t mode, int32_t operand, int32_t width) {
  int within = (int)(((uint32_t)width - 1) % XCUF_WARP_SIZE);
  int first = lane & ~within, last = first | within;
  operand &= XCUF_WARP_SIZE - 1;
  switch (mode) {
  case XCUF_SHUFFLE_UP:
    return lane - operand >= first ? lane - operand : lane;
  case XCUF_SHUFFLE_DOWN:
    return lane + operand <= last ? lane + operand : lane;
  case XCUF_SHUFFLE_XOR:
    return (lane ^ operand) <= last ? lane ^ operand : lane;
  default:
    return first | (operand & within);
  }
}

/* The warp function that a lane is waiting in. */
typedef struct xcuf_lane {
  int kind, source;
  uint32_t mask;
  uint32_t group; /* the lanes that took part */
  uint64_t value, result;
} xcuf_lane;

/* Sets of lanes. */
typedef struct xcuf_warp {
  uint32_t live; /* they exist and have not returned */
  uint32_t in_warp_function, at_barrier;
  int polls; /* by the others, since some lane began to wait in a warp function */
} xcuf_warp;

typedef struct xcuf_buffer {
  char *start;
  size_t bytes;
} xcuf_buffer;

typedef struct xcuf_worker {
  const xcuf_launch *launch;
  bool on_fibers;
  int threads, current;
  int started;  /* the threads from this one on have not run yet */
  int returned; /* so many have returned */

  int arrived, votes, grid_arrivals; /* at the barrier that is filling */
  int barrier_votes, barrier_size;   /* of the one that completed last */

  /* A queue of the threads that can continue. Both ends only grow, and wrap when used. */
  unsigned ready_head, ready_tail;
  uint16_t ready[XCUF_MAX_THREADS];

  struct {
    xcuf_fiber *fiber;
    int32_t index[3];
  } thread[XCUF_MAX_THREADS];
  int32_t shape[3]; /* the block for which the indices were computed */
  xcuf_warp warps[XCUF_MAX_THREADS / XCUF_WARP_SIZE];
  xcuf_lane lanes[XCUF_MAX_THREADS];

  xcuf_fiber home, *running, *idle;
  xcuf_buffer memory;   /* shared memory, then scratch */
  xcuf_buffer *buffers; /* those of xcuf_block_memory */
  int buffer_count;
  struct xcuf_worker *next;
} xcuf_worker;

extern _Thread_local xcuf_worker *xcuf_own_worker __attribute__((tls_model("initial-exec")));

/* Bytes before a block's shared memory, for the variables of nvcc's code. A multiple of 128. */
extern size_t xcuf_shared_margin;

static inline void xcuf_make_ready(xcuf_worker *worker, int thread) {
  worker->ready[worker->ready_tail++ % XCUF_MAX_THREADS] = (uint16_t)thread;
}

/* The calling thread's worker, after checking that it may wait. */
xcuf_worker *xcuf_fiber_worker(void);

void xcuf_split_index(int64_t number, const int32_t extents[3], int32_t index[3]);

/* Runs the blocks first <= n < end of the worker's launch through the kernel's thread entry. */
void xcuf_run_on_fibers(xcuf_worker *worker, int64_t first, int64_t end);

/* Runs other threads until the current one has been made ready and has its turn. */
void xcuf_suspend(xcuf_worker *worker);

/* Completes the warp functions that no longer lack a lane (warp.c). */
void xcuf_settle_warp(xcuf_worker *worker, int warp);

#endif
