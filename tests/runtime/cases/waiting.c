/* Barriers and warp functions on the CPU. */
#include "harness.h"

#define THREAD (xcuf_thread.thread[0])
#define THREADS (xcuf_thread.geometry.block[0])
#define LANE (THREAD % 32)
#define KERNEL(name) static void name(__attribute__((unused)) void **params)

KERNEL(rotate) {
  int *shared = (int *)xcuf_thread.shared;
  volatile int value = THREAD + xcuf_thread.block[0];
  for (int round = 0; round < 5; round++) {
    shared[THREAD] = value;
    xcuf_syncthreads();
    value = shared[(THREAD + 1) % THREADS];
    xcuf_syncthreads();
  }
  EQUAL(value, (THREAD + 5) % THREADS + xcuf_thread.block[0]);
  ++*(_Atomic int *)params[0];
}

CASE(barriers_order_shared_memory) {
  const void *stub = THREAD_KERNEL(rotate);
  static const int sizes[] = {1, 2, 31, 32, 33, 1024, 100};
  for (size_t i = 0; i < XCUF_COUNT(sizes); i++) {
    _Atomic int finished = 0;
    launch(stub, 3, sizes[i], PARAMS(&finished));
    EQUAL(finished, 3 * sizes[i]);
  }
}

/* One more thread returns before each round, alternately the lowest and the highest. */
KERNEL(dwindle) {
  for (int low = 0, high = THREADS; THREAD >= low && THREAD < high;) {
    EQUAL(xcuf_syncthreads_count(THREAD % 2 * 6), high / 2 - low / 2);
    EQUAL(xcuf_syncthreads_and(-1), 1);
    EQUAL(xcuf_syncthreads_and(THREAD != low), 0);
    EQUAL(xcuf_syncthreads_or(THREAD == high - 1), 1);
    EQUAL(xcuf_syncthreads_or(0), 0);
    (high - low) % 2 ? low++ : high--;
  }
}

CASE(returned_threads_leave_barriers) { launch(THREAD_KERNEL(dwindle), 2, 70, NULL); }

KERNEL(shuffle) {
  for (int width = 1; width <= 32; width *= 2) {
    int first = LANE / width * width;
    for (int n = 0; n < 32; n += 3) {
      EQUAL(xcuf_shfl_idx_i32_width(LANE, n + 1, width), first + n % width);
      EQUAL(xcuf_shfl_up_f32_width((float)LANE, n, width), LANE - n >= first ? LANE - n : LANE);
      EQUAL(xcuf_shfl_down_f64_width(LANE, n, width), LANE + n < first + width ? LANE + n : LANE);
      /* An earlier segment may be read, but not a later one. */
      EQUAL(xcuf_shfl_xor_i64_width((int64_t)LANE << 40, n, width) >> 40,
            (LANE ^ n) < first + width ? LANE ^ n : LANE);
    }
  }
  EQUAL(xcuf_shfl_idx_i32(THREAD, 32), THREAD | 31);
}

CASE(shuffles_follow_the_rules_for_every_width) { launch(THREAD_KERNEL(shuffle), 2, 96, NULL); }

KERNEL(vote) {
  uint32_t present = THREAD < 32 ? UINT32_MAX : 0xff;
  EQUAL(xcuf_activemask(), present);
  EQUAL(xcuf_vote_ballot(UINT32_MAX, LANE % 2), 0xaaaaaaaa & present);
  EQUAL(xcuf_vote_all(UINT32_MAX, LANE < 8), THREAD >= 32);
  EQUAL(xcuf_vote_any(UINT32_MAX, LANE == 20), THREAD < 32);
  EQUAL(xcuf_match_any(UINT32_MAX, LANE / 4), 0xfu << LANE / 4 * 4);
  EQUAL(xcuf_match_all(UINT32_MAX, LANE / 8), THREAD < 32 ? 0 : present);
  uint32_t own_half = LANE % 2 ? 0xaaaaaaaa : 0x55555555;
  EQUAL(xcuf_vote_ballot(own_half, 1), own_half & present);
  /* The other lanes are at the barrier or have returned, and a function without a mask goes on. */
  if (LANE == 2) return;
  if (LANE < 5) EQUAL(xcuf_ballot(1), 0x1b);
  xcuf_syncthreads();
  EQUAL(xcuf_shfl_idx_i32(LANE, 3), LANE);
}

CASE(votes_cover_partial_and_divergent_warps) { launch(THREAD_KERNEL(vote), 2, 40, NULL); }

KERNEL(poll) {
  volatile int *turn = params[0];
  while (*turn != THREADS - 1 - THREAD) xcuf_yield();
  ++*turn;
}

CASE(a_thread_may_poll_for_a_later_one) {
  int turn = 0;
  launch(THREAD_KERNEL(poll), 1, 50, PARAMS(&turn));
  EQUAL(turn, 50);
}

KERNEL(large_locals) {
  volatile char local[500 << 10];
  local[0] = local[sizeof local - 1] = (char)THREAD;
  xcuf_syncthreads();
  CHECK(local[0] == THREAD && local[sizeof local - 1] == THREAD);
}

CASE(a_thread_has_as_much_stack_as_on_a_gpu) { launch(THREAD_KERNEL(large_locals), 1, 4, NULL); }

static void launch_cooperative(const void *stub, intptr_t blocks, intptr_t threads, void **params) {
  _FortranACUFLaunchCooperativeKernel(stub, blocks, 1, 1, threads, 1, 1, NULL, 0, params, NULL);
}

KERNEL(count_in_rounds) {
  _Atomic int *count = params[0];
  for (int round = 1; round <= 4; round++) {
    ++*count;
    xcuf_syncgrid();
    EQUAL(*count, round * THREADS * xcuf_thread.geometry.grid[0]);
    xcuf_syncgrid();
  }
}

CASE(a_grid_barrier_joins_more_blocks_than_workers) {
  const void *stub = THREAD_KERNEL(count_in_rounds);
  _Atomic int count = 0;
  launch_cooperative(stub, 13, 10, PARAMS(&count));
  EQUAL(count, 4 * 130);
  count = 0;
  launch_cooperative(stub, -1, 10, PARAMS(&count));
  EQUAL(count, 4 * 40);
  launch_cooperative(stub, 100000, 10, NULL);
  EQUAL(xcuf_cudaGetLastError(), XCUF_ErrorCooperativeLaunchTooLarge);
}

KERNEL(crossed) {
  if (THREAD % 2) xcuf_syncwarp(UINT32_MAX);
  xcuf_syncthreads();
}

KERNEL(desert) {
  if (xcuf_thread.block[0] != 1) xcuf_syncgrid();
}

SCENARIO(warp_function_against_barrier) { launch(THREAD_KERNEL(crossed), 8, 32, NULL); }
SCENARIO(grid_barrier_after_a_return) { launch_cooperative(THREAD_KERNEL(desert), 3, 2, NULL); }
SCENARIO(grid_barrier_in_a_plain_launch) { launch(THREAD_KERNEL(desert), 1, 2, NULL); }
