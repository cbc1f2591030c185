/* Memory, and the queue of work that stands for all streams. */
#include "double.h"

static struct block {
  char *start;
  size_t bytes;
} blocks[SLOTS], *unused = blocks;
static size_t used_bytes;

static struct block *block_at(const char *start) {
  struct block *block = blocks;
  while (block->start != start) REQUIRE(++block < blocks + SLOTS);
  if (block == unused) unused++;
  return block;
}

char *add_block(size_t bytes) {
  void *start;
  REQUIRE(posix_memalign(&start, 256, bytes) == 0);
  *block_at(NULL) = (struct block){memset(start, 0xcd, bytes), bytes};
  return start;
}

char *reach_from_device(CUdeviceptr address, size_t bytes) {
  char *start = (char *)(address & ~DEVICE_BIT);
  for (struct block *block = blocks; block < unused; block++)
    if (block->start && start >= block->start && start + bytes <= block->start + block->bytes)
      return start;
  return NULL;
}

char *reach(CUdeviceptr address, size_t bytes) {
  REQUIRE(!(address & DEVICE_BIT) || reach_from_device(address, bytes));
  return (char *)(address & ~DEVICE_BIT);
}

/* A copy, a fill if there is a pattern, or a kernel if there is a function. */
static struct work {
  CUdeviceptr to, from;
  size_t width, height, to_pitch, from_pitch, pattern_bytes;
  unsigned pattern;
  CUresult (*function)(void *);
  void *argument;
} queue[SLOTS];
static int queued;
static CUresult fault;

CUresult drain(void) {
  for (struct work *work = queue; work < queue + queued && !fault; work++) {
    if (work->function) fault = work->function(work->argument);
    for (size_t row = 0; row < work->height; row++) {
      char *to = reach(work->to + row * work->to_pitch, work->width);
      if (!work->pattern_bytes)
        memcpy(to, reach(work->from + row * work->from_pitch, work->width), work->width);
      for (size_t i = 0; work->pattern_bytes && i < work->width; i += work->pattern_bytes)
        memcpy(to + i, &work->pattern, work->pattern_bytes);
    }
  }
  queued = 0;
  return fault;
}

static CUresult enqueue(struct work work) {
  REQUIRE(work.height == 1 || work.to_pitch >= work.width);
  REQUIRE(work.height == 1 || work.pattern_bytes || work.from_pitch >= work.width);
  REQUIRE(!work.pattern_bytes || (work.to | work.to_pitch) % work.pattern_bytes == 0);
  if (queued == SLOTS) drain();
  queue[queued++] = work;
  return CUDA_SUCCESS;
}

CUresult enqueue_call(CUresult (*function)(void *), void *argument) {
  return enqueue((struct work){.function = function, .argument = argument});
}

static CUresult allocate(CUdeviceptr *address, size_t bytes, CUdeviceptr tag) {
  if (bytes == 0) return CUDA_ERROR_INVALID_VALUE;
  if (bytes > MEMORY_BYTES) return CUDA_ERROR_OUT_OF_MEMORY;
  *address = (CUdeviceptr)add_block(bytes) | tag;
  used_bytes += bytes;
  live_objects++;
  return CUDA_SUCCESS;
}

static CUresult release(CUdeviceptr address) {
  drain();
  struct block *block = block_at((char *)(address & ~DEVICE_BIT));
  free(block->start);
  block->start = NULL;
  used_bytes -= block->bytes;
  live_objects--;
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes) {
  NOTE("%zu", bytes);
  return allocate(address, bytes, DEVICE_BIT);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned flags) {
  NOTE("%zu", bytes);
  REQUIRE(flags == 1 || flags == 2);
  return allocate(address, bytes, 0);
}

CUresult cuMemHostAlloc(void **address, size_t bytes, unsigned flags) {
  NOTE("%zu %u", bytes, flags);
  CUdeviceptr made = 0;
  CUresult result = allocate(&made, bytes, 0);
  *address = (void *)made;
  return result;
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  NOTE("");
  return release(address);
}

CUresult cuMemFreeHost(void *address) {
  NOTE("");
  REQUIRE(!((CUdeviceptr)address & DEVICE_BIT));
  return release((CUdeviceptr)address);
}

CUresult cuMemHostRegister_v2(void *address, size_t bytes, unsigned flags) {
  NOTE("%zu %u", bytes, flags);
  *block_at(NULL) = (struct block){address, bytes};
  return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *address) {
  NOTE("");
  block_at(address)->start = NULL;
  return CUDA_SUCCESS;
}

CUresult cuMemGetInfo_v2(size_t *available, size_t *total) {
  NOTE("");
  *total = MEMORY_BYTES;
  *available = MEMORY_BYTES - used_bytes;
  return CUDA_SUCCESS;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  NOTE("%zu stream %ld", bytes, number_of(stream));
  return enqueue((struct work){.to = to, .from = from, .width = bytes, .height = 1});
}

static CUresult enqueue_2d(const CUDA_MEMCPY2D *copy) {
  REQUIRE(copy->srcMemoryType == CU_MEMORYTYPE_UNIFIED);
  REQUIRE(copy->dstMemoryType == CU_MEMORYTYPE_UNIFIED);
  return enqueue((struct work){copy->dstDevice, copy->srcDevice, copy->WidthInBytes, copy->Height,
                               copy->dstPitch, copy->srcPitch, .pattern = 0});
}

CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *copy, CUstream stream) {
  NOTE("%zu x %zu stream %ld", copy->WidthInBytes, copy->Height, number_of(stream));
  return enqueue_2d(copy);
}

CUresult cuMemcpy2DUnaligned_v2(const CUDA_MEMCPY2D *copy) {
  NOTE("");
  return enqueue_2d(copy);
}

#define MEMSETS(bits, T)                                                                           \
  CUresult cuMemsetD2D##bits##Async(CUdeviceptr to, size_t pitch, T value, size_t width,           \
                                    size_t height, CUstream stream) {                              \
    NOTE("%zu x %zu stream %ld", width, height, number_of(stream));                                \
    return enqueue(                                                                                \
        (struct work){to, 0, width * sizeof(T), height, pitch, 0, sizeof(T), .pattern = value});   \
  }                                                                                                \
  CUresult cuMemsetD##bits##Async(CUdeviceptr to, T value, size_t count, CUstream stream) {        \
    NOTE("%zu stream %ld", count, number_of(stream));                                              \
    return enqueue((struct work){to, 0, count * sizeof(T), 1, 0, 0, sizeof(T), .pattern = value});         \
  }
MEMSETS(8, unsigned char)
MEMSETS(16, unsigned short)
MEMSETS(32, unsigned)

/* ---- Streams ---- */

CUresult cuCtxSynchronize(void) {
  NOTE("%d", current->device);
  return drain();
}

CUresult cuStreamSynchronize(CUstream stream) {
  NOTE("%ld", number_of(stream));
  return drain();
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority) {
  static intptr_t next = 100;
  NOTE("%u %d", flags, priority);
  *stream = (CUstream)next++;
  live_objects++;
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy_v2(CUstream stream) {
  NOTE("%ld", number_of(stream));
  live_objects--;
  return CUDA_SUCCESS;
}
