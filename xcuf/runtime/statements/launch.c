/* Launches: CUDA's checks of the geometry, which are the same for every back end. */
#include "../base/observer.h"
#include "../core/core.h"
#include "../gpu/gpu.h"
#include "specialization.h"

#pragma weak xcuf_launch_cuda_c

enum { ANY_EXTENT = -1 };

static const int64_t block_limits[3] = {XCUF_CpuMaxBlockDimX, XCUF_CpuMaxBlockDimY,
                                        XCUF_CpuMaxBlockDimZ};
static const int64_t grid_limits[3] = {XCUF_CpuMaxGridDimX, XCUF_CpuMaxGridDimY,
                                       XCUF_CpuMaxGridDimZ};

/* A launch as the program wrote it. */
typedef struct request {
  const void *stub;
  int64_t grid[3], block[3], cluster[3];
  bool clustered, cooperative;
  int64_t *stream;
  int32_t shared_bytes;
  void **params;
} request;

/* A kernel remembers the last answer. The question takes the upper 32 bits of that word. */
static int resident_blocks(xcuf_symbol *kernel, int64_t threads, size_t shared, int64_t *blocks) {
  enum { THREAD_BITS = 11, SHARED_BITS = 21 };
  uint64_t question = shared >> SHARED_BITS ? 0 : shared << THREAD_BITS | (uint64_t)threads;
  uint64_t known = kernel->occupancy[xcuf_host.device];
  *blocks = (uint32_t)known;
  if (question && known >> 32 == question) return XCUF_Success;
  const xcuf_backend *device = xcuf_device();
  int each = 0, processors = 0;
  int error = device->occupancy(kernel, (int)threads, shared, &each);
  if (!error)
    error = device->attribute(xcuf_host.device, XCUF_DevAttrMultiProcessorCount, &processors);
  *blocks = each > 0 && processors > 0 ? (int64_t)each * processors : 1;
  if (!error) kernel->occupancy[xcuf_host.device] = question << 32 | (uint64_t)*blocks;
  return error;
}

/* The first `*` takes what the other extents leave of the device, and any further one is 1. */
static int fill_device(request *launch, xcuf_symbol *kernel, int64_t threads) {
  int64_t blocks = 1;
  int error = resident_blocks(kernel, threads, (size_t)launch->shared_bytes, &blocks);
  /* On the CPU each block of a cooperative launch costs a system thread. */
  if (launch->cooperative && !xcuf_on_gpu()) {
    int workers = 1;
    xcuf_device()->attribute(0, XCUF_DevAttrMultiProcessorCount, &workers);
    blocks = workers;
  }
  for (int axis = 0; axis < 3; axis++)
    if (launch->grid[axis] > 0) blocks /= launch->grid[axis];
  for (int axis = 0; axis < 3; axis++) {
    if (launch->grid[axis] != ANY_EXTENT) continue;
    int64_t step = launch->cluster[axis];
    if (blocks > grid_limits[axis]) blocks = grid_limits[axis];
    launch->grid[axis] = blocks > step ? blocks / step * step : step;
    blocks = 1;
  }
  return error;
}

static int try_to_start(request *wanted, xcuf_symbol *kernel) {
  int64_t threads = 1;
  bool has_star = false;
  for (int axis = 0; axis < 3; axis++) {
    if (wanted->block[axis] < 1 || wanted->block[axis] > block_limits[axis])
      return XCUF_ErrorInvalidConfiguration;
    if (wanted->cluster[axis] < 1) return XCUF_ErrorInvalidClusterSize;
    threads *= wanted->block[axis];
    has_star |= wanted->grid[axis] == ANY_EXTENT;
  }
  if (threads > XCUF_CpuMaxThreadsPerBlock) return XCUF_ErrorInvalidConfiguration;
  if (wanted->shared_bytes < 0) return XCUF_ErrorInvalidValue;
  if (has_star) {
    int error = fill_device(wanted, kernel, threads);
    if (error) return error;
  }

  xcuf_launch launch = {.kernel = kernel,
                        .geometry.dynamic_shared_bytes = wanted->shared_bytes,
                        .clustered = wanted->clustered,
                        .cooperative = wanted->cooperative,
                        .stream = xcuf_stream_or_default(wanted->stream),
                        .params = wanted->params};
  for (int axis = 0; axis < 3; axis++) {
    if (wanted->grid[axis] < 1 || wanted->grid[axis] > grid_limits[axis])
      return XCUF_ErrorInvalidConfiguration;
    if (wanted->clustered && wanted->grid[axis] % wanted->cluster[axis])
      return XCUF_ErrorInvalidClusterSize;
    launch.geometry.grid[axis] = (int32_t)wanted->grid[axis];
    launch.geometry.block[axis] = (int32_t)wanted->block[axis];
    launch.geometry.cluster[axis] = (int32_t)wanted->cluster[axis];
  }
  xcuf_refresh_descriptors();
  if (xcuf_launch_cuda_c) xcuf_gpu_flush_host_output(); /* C's printf needs that on the CPU too. */
  return xcuf_launch_best(&launch);
}

/* A stub that nothing has registered may be one of nvcc's too, in a shared library. */
static int try_cuda_c(const request *wanted) {
  if (!xcuf_launch_cuda_c || wanted->clustered || wanted->cooperative)
    return XCUF_ErrorInvalidDeviceFunction;
  return xcuf_launch_cuda_c(wanted->stub, wanted->grid, wanted->block, wanted->params,
                            (size_t)wanted->shared_bytes, xcuf_stream_or_default(wanted->stream));
}

static void start(request *wanted) {
  xcuf_symbol *kernel = xcuf_find_kernel(wanted->stub);
  if (kernel && xcuf_is_libcudarts(kernel)) kernel = NULL;
  int error = kernel ? try_to_start(wanted, kernel) : try_cuda_c(wanted);
  if (kernel && error) XCUF_NOTIFY(launch_fails(kernel, error));
  xcuf_record(xcuf_host.launch_error = error);
}

#define REQUEST_FIELDS                                                                             \
  .stub = kernel, .grid = {grid_x, grid_y, grid_z}, .block = {block_x, block_y, block_z},          \
  .stream = stream, .shared_bytes = shared_bytes, .params = params

void _FortranACUFLaunchKernel(const void *kernel, intptr_t grid_x, intptr_t grid_y, intptr_t grid_z,
                              intptr_t block_x, intptr_t block_y, intptr_t block_z, int64_t *stream,
                              int32_t shared_bytes, void **params, void **extra) {
  (void)extra;
  start(&(request){REQUEST_FIELDS, .cluster = {1, 1, 1}});
}

void _FortranACUFLaunchClusterKernel(const void *kernel, intptr_t cluster_x, intptr_t cluster_y,
                                     intptr_t cluster_z, intptr_t grid_x, intptr_t grid_y,
                                     intptr_t grid_z, intptr_t block_x, intptr_t block_y,
                                     intptr_t block_z, int64_t *stream, int32_t shared_bytes,
                                     void **params, void **extra) {
  (void)extra;
  start(
      &(request){REQUEST_FIELDS, .cluster = {cluster_x, cluster_y, cluster_z}, .clustered = true});
}

void _FortranACUFLaunchCooperativeKernel(const void *kernel, intptr_t grid_x, intptr_t grid_y,
                                         intptr_t grid_z, intptr_t block_x, intptr_t block_y,
                                         intptr_t block_z, int64_t *stream, int32_t shared_bytes,
                                         void **params, void **extra) {
  (void)extra;
  start(&(request){REQUEST_FIELDS, .cluster = {1, 1, 1}, .cooperative = true});
}

int64_t xcuf_resident_blocks(const void *stub, int64_t threads) {
  xcuf_symbol *kernel = xcuf_find_kernel(stub);
  int64_t blocks = 1;
  /* The launch that follows reports whatever is wrong. */
  if (kernel && threads >= 1 && threads <= XCUF_CpuMaxThreadsPerBlock)
    resident_blocks(kernel, threads, 0, &blocks);
  return blocks;
}
