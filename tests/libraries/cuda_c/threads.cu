// Threads that work together: barriers, warp functions, atomics, and shared memory.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda/atomic>

#include "check.h"

namespace groups = cooperative_groups;

__device__ __noinline__ int block_sum(int value) {
  __shared__ int of_warps[32];
  for (int step = 16; step; step /= 2) value += __shfl_down_sync(~0u, value, step);
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = value;
  __syncthreads();
  int total = 0;
  for (int warp = 0; warp < blockDim.x / 32; warp++) total += of_warps[warp];
  return total;
}

__global__ void reverse_and_sum(int *out) {
  extern __shared__ int sized[];
  __shared__ short fixed[128];
  int t = threadIdx.x;
  sized[t] = t + blockIdx.x, fixed[t] = -t;
  __syncthreads();
  out[128 * blockIdx.x + t] = block_sum(sized[t]) + 2 * sized[127 - t] + fixed[127 - t];
}

__global__ void lanes(int *out) {
  int t = threadIdx.x + 8 * threadIdx.y;
  out += 8 * t;
  out[0] = __ballot_sync(~0u, t % 3 == 0);
  out[1] = __shfl_up_sync(~0u, t, 3, 8);
  out[2] = (int)__shfl_xor_sync(~0u, 0.5 * t, 5);
  out[3] = __match_any_sync(~0u, t / 4);
  out[4] = __syncthreads_count(t < 5) + __all_sync(~0u, t < 40) + 2 * __any_sync(~0u, t == 63);
  auto tile = groups::tiled_partition<16>(groups::this_thread_block());
  out[5] = groups::reduce(tile, t, groups::plus<int>());
  if (t % 4 == 1) out[6] = groups::coalesced_threads().thread_rank();
}

struct totals {
  double sum;
  float halves;
  int most, lock, guarded, counted;
  unsigned wrapped;
};

__global__ void gather(totals *to) {
  int n = threadIdx.x + blockIdx.x * blockDim.x;
  atomicAdd(&to->sum, n), atomicAdd(&to->halves, 0.5f);
  atomicMax(&to->most, n - 7), atomicInc(&to->wrapped, 99);
  cuda::atomic_ref<int, cuda::thread_scope_device>(to->counted).fetch_add(2);
  while (atomicCAS(&to->lock, 0, 1)) continue;
  __threadfence();
  *(volatile int *)&to->guarded += 3;
  __threadfence();
  atomicExch(&to->lock, 0);
}

// As it was written before Volta.
__global__ void in_lockstep(int *out) {
  __shared__ volatile int cells[64];
  int t = threadIdx.x;
  cells[t] = t;
  __syncthreads();
  if (t < 32)
    for (int step = 32; step; step /= 2) cells[t] = cells[t] + cells[t + step];
  if (t == 0) *out = cells[0];
}

__global__ void across_blocks(int *cells) {
  cells[blockIdx.x] = 10 + blockIdx.x;
  groups::this_grid().sync();
  cells[2 + blockIdx.x] = cells[1 - blockIdx.x];
}

static void run() {
  int *out = managed<int>(1024), wrong = 0;
  reverse_and_sum<<<8, 128, 128 * sizeof(int)>>>(out);
  cudaDeviceSynchronize();
  for (int n = 0; n < 1024; n++) wrong += out[n] != 127 * 64 + 130 * (n / 128) + 127 - n % 128;
  CHECK(!wrong);

  lanes<<<1, dim3(8, 8)>>>(out);
  cudaDeviceSynchronize();
  int *first = out + 8 * 13, *second = out + 8 * 42;
  CHECK(first[0] == 0x49249249 && second[0] == (int)0x92492492);
  CHECK(first[1] == 10 && second[1] == 42);
  CHECK(first[2] == 4 && second[2] == 23);
  CHECK(first[3] == 0xf000 && second[3] == 0xf00);
  CHECK(first[4] == 6 && second[4] == 7);
  CHECK(first[5] == 120 && second[5] == 120 + 16 * 32);
  CHECK(first[6] == 3);

  totals *all = managed<totals>(1);
  gather<<<16, 64>>>(all);
  cudaDeviceSynchronize();
  CHECK(all->sum == 1023 * 512 && all->halves == 512 && all->most == 1016 && all->wrapped == 24);
  CHECK(all->counted == 2048 && all->guarded == 3072);

  in_lockstep<<<1, 64>>>(out);
  cudaDeviceSynchronize();
  CHECK(*out == 63 * 32);

  void *arguments[] = {&out};
  cudaLaunchCooperativeKernel((void *)across_blocks, 2, 32, arguments);
  cudaDeviceSynchronize();
  CHECK(out[2] == 11 && out[3] == 10);
}
