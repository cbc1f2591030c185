/* A stand-in for libcuda.so.1 with two devices. It logs each call to the file DOUBLE_LOG, and
 * DOUBLE_FAIL=name:code makes a function fail.
 *
 * It is as strict as the driver's documentation allows. The host cannot read device memory,
 * asynchronous work is not done until somebody waits, and calls need a current context.
 * Its "PTX" is lines such as `entry NAME ARGUMENT-SIZES` and `global NAME SIZE`. */
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/driver_functions.h"
#include "gpu/driver_types.h"

#define PROTOTYPE(name, ...) CUresult name(__VA_ARGS__);
XCUF_DRIVER_FUNCTIONS(PROTOTYPE)
XCUF_OPTIONAL_DRIVER_FUNCTIONS(PROTOTYPE)

#define REQUIRE(condition)                                                                         \
  ((condition) ? (void)0 : (fprintf(stderr, "double: not %s\n", #condition), abort()))
#define NOTE(...)                                                                                  \
  do {                                                                                             \
    CUresult injected = note(__func__, __VA_ARGS__);                                               \
    if (injected) return injected;                                                                 \
  } while (0)

/* Makes a device address one that the processor refuses. */
#define DEVICE_BIT (1ull << 60)

enum { FIRST_HANDLE = 10, MEMORY_BYTES = 1 << 30, SLOTS = 1024 };

struct CUctx_st {
  int device;
};
static struct CUctx_st contexts[] = {{0}, {1}};
static _Thread_local CUcontext current;
static FILE *log_file;
static size_t used_bytes;
static int live_objects;

CUresult note(const char *name, const char *format, ...) {
  if (!log_file) log_file = fopen(getenv("DOUBLE_LOG"), "w");
  va_list arguments;
  va_start(arguments, format);
  fprintf(log_file, "%s%s", name, *format ? " " : "");
  vfprintf(log_file, format, arguments);
  fputc('\n', log_file);
  fflush(log_file);
  va_end(arguments);
  REQUIRE(current || strstr(name, "cuD") == name || strcmp(name, "cuInit") == 0);
  const char *failure = getenv("DOUBLE_FAIL");
  size_t length = strlen(name);
  if (failure && strncmp(failure, name, length) == 0 && failure[length] == ':')
    return (CUresult)atoi(failure + length + 1);
  return CUDA_SUCCESS;
}

__attribute__((destructor)) static void report_leaks(void) {
  if (log_file) fprintf(log_file, "live %d\n", live_objects);
}

/* ---- Devices ---- */

CUresult cuGetErrorString(CUresult error, const char **text) {
  (void)error;
  *text = "the driver's words";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
  *count = 2;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  *device = FIRST_HANDLE + ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  REQUIRE(device >= FIRST_HANDLE);
  *value = (int)attribute;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  NOTE("%d", device - FIRST_HANDLE);
  *context = &contexts[device - FIRST_HANDLE];
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  current = context;
  return CUDA_SUCCESS;
}

/* ---- Memory ---- */

static struct block {
  char *start;
  size_t bytes;
} blocks[SLOTS];

static char *add_block(size_t bytes) {
  struct block *block = blocks;
  while (block->start) REQUIRE(++block < blocks + SLOTS);
  *block = (struct block){calloc(bytes, 1), bytes};
  return block->start;
}

/* Where the bytes at an address are, after checking that device memory holds them. */
static char *reach(CUdeviceptr address, size_t bytes) {
  char *start = (char *)(address & ~DEVICE_BIT);
  for (struct block *block = blocks; address & DEVICE_BIT; block++) {
    REQUIRE(block < blocks + SLOTS);
    if (block->start && start >= block->start && start + bytes <= block->start + block->bytes)
      break;
  }
  return start;
}

/* A copy, or a fill if there is a pattern. */
static struct work {
  CUdeviceptr to, from;
  size_t width, height, to_pitch, from_pitch, pattern_bytes;
  unsigned pattern;
} queue[SLOTS];
static int queued;

static CUresult drain(void) {
  for (struct work *work = queue; work < queue + queued; work++) {
    for (size_t row = 0; row < work->height; row++) {
      char *to = reach(work->to + row * work->to_pitch, work->width);
      if (!work->pattern_bytes)
        memcpy(to, reach(work->from + row * work->from_pitch, work->width), work->width);
      for (size_t i = 0; work->pattern_bytes && i < work->width; i += work->pattern_bytes)
        memcpy(to + i, &work->pattern, work->pattern_bytes);
    }
  }
  queued = 0;
  return CUDA_SUCCESS;
}

static CUresult enqueue(struct work work) {
  REQUIRE(work.height == 1 || work.to_pitch >= work.width);
  REQUIRE(work.height == 1 || work.pattern_bytes || work.from_pitch >= work.width);
  REQUIRE(!work.pattern_bytes || (work.to | work.to_pitch) % work.pattern_bytes == 0);
  if (queued == SLOTS) drain();
  queue[queued++] = work;
  return CUDA_SUCCESS;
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
  struct block *block = blocks;
  while (block->start != (char *)(address & ~DEVICE_BIT)) REQUIRE(++block < blocks + SLOTS);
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

CUresult cuMemGetInfo_v2(size_t *available, size_t *total) {
  NOTE("");
  *total = MEMORY_BYTES;
  *available = MEMORY_BYTES - used_bytes;
  return CUDA_SUCCESS;
}

static long number_of(CUstream stream) { return (long)(intptr_t)stream; }

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  NOTE("%zu stream %ld", bytes, number_of(stream));
  return enqueue((struct work){.to = to, .from = from, .width = bytes, .height = 1});
}

static CUresult enqueue_2d(const CUDA_MEMCPY2D *copy) {
  REQUIRE(copy->srcMemoryType == CU_MEMORYTYPE_UNIFIED);
  REQUIRE(copy->dstMemoryType == CU_MEMORYTYPE_UNIFIED);
  return enqueue((struct work){copy->dstDevice, copy->srcDevice, copy->WidthInBytes, copy->Height,
                               copy->dstPitch, copy->srcPitch, 0, 0});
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
    return enqueue((struct work){to, 0, width * sizeof(T), height, pitch, 0, sizeof(T), value});   \
  }                                                                                                \
  CUresult cuMemsetD##bits##Async(CUdeviceptr to, T value, size_t count, CUstream stream) {        \
    NOTE("%zu stream %ld", count, number_of(stream));                                              \
    return enqueue((struct work){to, 0, count * sizeof(T), 1, 0, 0, sizeof(T), value});            \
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

/* ---- Code ---- */

struct CUlinkState_st {
  char text[1000], *log;
};
static struct CUmod_st {
  char text[1000];
  CUcontext context;
  CUdeviceptr pointer; /* the variable that was looked up last */
} modules[8];
static struct CUfunc_st {
  CUmodule module;
  const char *sizes;
} functions[8];

CUresult cuLinkCreate_v2(unsigned count, CUjit_option *options, void **values, CUlinkState *link) {
  NOTE("");
  REQUIRE(count == 2 && options[0] == CU_JIT_ERROR_LOG_BUFFER);
  REQUIRE(options[1] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES && (size_t)values[1] > 100);
  *link = calloc(1, sizeof **link);
  (*link)->log = values[0];
  live_objects++;
  return CUDA_SUCCESS;
}

CUresult cuLinkAddData_v2(CUlinkState link, CUjitInputType type, void *data, size_t bytes,
                          const char *name, unsigned count, CUjit_option *options, void **values) {
  NOTE("%s", name);
  REQUIRE(type == CU_JIT_INPUT_PTX && bytes == strlen(data) + 1 && !count && !options && !values);
  strcat(link->text, data);
  return CUDA_SUCCESS;
}

CUresult cuLinkComplete(CUlinkState link, void **cubin, size_t *bytes) {
  NOTE("");
  *cubin = link->text;
  *bytes = strlen(link->text);
  if (!strstr(link->text, "unresolved")) return CUDA_SUCCESS;
  strcpy(link->log, "Undefined reference to 'helper'");
  return CUDA_ERROR_NOT_FOUND;
}

CUresult cuLinkDestroy(CUlinkState link) {
  NOTE("");
  free(link);
  live_objects--;
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
  static int loaded;
  (void)count, (void)options, (void)values;
  NOTE("%d", current->device);
  *module = &modules[loaded++];
  strcpy((*module)->text, image);
  (*module)->context = current;
  return CUDA_SUCCESS;
}

/* The rest of the line that declares `name`. */
static const char *declaration(CUmodule module, const char *keyword, const char *name) {
  char start[100];
  int length = snprintf(start, sizeof start, "%s %s ", keyword, name);
  REQUIRE(module->context == current);
  const char *found = strstr(module->text, start);
  return found ? found + length - 1 : NULL;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  NOTE("%s", name);
  *function = &functions[module - modules];
  **function = (struct CUfunc_st){module, declaration(module, "entry", name)};
  return (*function)->sizes ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *bytes, CUmodule module,
                              const char *name) {
  NOTE("%s", name);
  const char *size = declaration(module, "global", name);
  if (!size) return CUDA_ERROR_NOT_FOUND;
  *bytes = (size_t)atoi(size);
  module->pointer = *address = (CUdeviceptr)add_block(*bytes) | DEVICE_BIT;
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *count, CUfunction function, int threads,
                                                     size_t shared) {
  (void)function, (void)shared;
  *count = 192 / threads;
  return CUDA_SUCCESS;
}

static CUresult run(const char *name, const CUlaunchConfig *c, CUfunction function, void **params) {
  REQUIRE(function->module->context == current);
  char text[200], *end = text;
  for (char *size = (char *)function->sizes; *size == ' '; params++) {
    end += sprintf(end, " ");
    for (long i = 0, bytes = strtol(size, &size, 10); i < bytes; i++)
      end += sprintf(end, "%02x", ((unsigned char *)*params)[i]);
  }
  if (c->numAttrs) {
    REQUIRE(c->numAttrs == 1 && c->attrs->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
    end += sprintf(end, " cluster %u,%u,%u", c->attrs->value.clusterDim.x,
                   c->attrs->value.clusterDim.y, c->attrs->value.clusterDim.z);
  }
  if (function->module->pointer)
    sprintf(end, " sees %llx", *(CUdeviceptr *)reach(function->module->pointer, 8));
  return note(name, "%u,%u,%u %u,%u,%u shared %u stream %ld%s", c->gridDimX, c->gridDimY,
              c->gridDimZ, c->blockDimX, c->blockDimY, c->blockDimZ, c->sharedMemBytes,
              number_of(c->hStream), text);
}

#define GEOMETRY                                                                                   \
  unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned shared,   \
      CUstream stream
#define CONFIG &(CUlaunchConfig){gx, gy, gz, bx, by, bz, shared, stream, NULL, 0}

CUresult cuLaunchKernel(CUfunction function, GEOMETRY, void **params, void **extra) {
  REQUIRE(!extra);
  return run(__func__, CONFIG, function, params);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, GEOMETRY, void **params) {
  return run(__func__, CONFIG, function, params);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **params,
                          void **extra) {
  REQUIRE(!extra);
  return run(__func__, config, function, params);
}
