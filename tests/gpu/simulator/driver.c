/* Completes the driver's double with kernels that run. A module is PTX that has been translated to
 * C and loaded as a library. The macros PYTHON, TRANSLATOR and DRIVER are the paths for that. */
#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "double.h"
#include "machine.h"
#include "base/constants.h"

enum { DEFAULT_SHARED = 48 << 10, MOST_THREADS = 1024, REGISTERS = 64 << 10 };
enum { INVALID_PTX = 218, OUT_OF_RESOURCES = 701 };

extern char **environ;

CUresult cuDriverGetVersion(int *version) { return *version = 12080, CUDA_SUCCESS; }

CUresult cuDeviceGetName(char *name, int bytes, CUdevice device) {
  return snprintf(name, (size_t)bytes, "Simulator %d", device), CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device) {
  return (void)device, *bytes = MEMORY_BYTES, CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  REQUIRE(device >= FIRST_HANDLE);
#define VALUE(name, code, usual) (int)attribute == code ? usual:
  *value = XCUF_DEVICE_ATTRIBUTES(VALUE) 0;
  if ((int)attribute == XCUF_DevAttrMultiProcessorCount) *value = 2;
  if (attribute == CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED) *value = 1;
  return CUDA_SUCCESS;
}

static size_t limits[] = {[XCUF_LimitStackSize] = 1024, [XCUF_LimitPrintfFifoSize] = 1 << 20,
                          [XCUF_LimitPersistingL2CacheSize] = 0};

static size_t *limit_for(CUlimit limit) {
  REQUIRE((size_t)limit < sizeof limits / sizeof *limits);
  return (int)limit == XCUF_LimitMallocHeapSize ? &heap_limit : &limits[limit];
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit) { return *value = *limit_for(limit), 0; }
CUresult cuCtxSetLimit(CUlimit limit, size_t value) { return *limit_for(limit) = value, 0; }

CUresult cuStreamQuery(CUstream stream) { return (void)stream, drain(); }
CUresult cuEventQuery(CUevent event) { return (void)event, drain(); }
CUresult cuEventSynchronize(CUevent event) { return (void)event, drain(); }

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  return (void)flags, *event = malloc(1), CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
  return (void)start, (void)end, *milliseconds = 1, CUDA_SUCCESS;
}

/* ---- Modules. A link joins the texts, each of which starts with `.version`, or is `.fatbin` and
 * hexadecimal digits. Its cubin is the path of the library that has taken their place. ---- */

struct CUlinkState_st {
  char path[20], registers[12];
  FILE *file;
};

CUresult cuLinkCreate_v2(unsigned count, CUjit_option *options, void **values, CUlinkState *link) {
  *link = malloc(sizeof **link);
  **link = (struct CUlinkState_st){"./module.XXXXXX", "255", NULL};
  for (unsigned i = 0; i < count; i++)
    if (options[i] == CU_JIT_MAX_REGISTERS) sprintf((*link)->registers, "%u", (u32)(u64)values[i]);
  REQUIRE(((*link)->file = fdopen(mkstemp((*link)->path), "w")));
  return CUDA_SUCCESS;
}

CUresult cuLinkAddData_v2(CUlinkState link, CUjitInputType type, void *data, size_t bytes,
                          const char *name, unsigned count, CUjit_option *options, void **values) {
  (void)name, (void)count, (void)options, (void)values;
  if (type == CU_JIT_INPUT_PTX) return fputs(data, link->file), CUDA_SUCCESS;
  REQUIRE(type == CU_JIT_INPUT_FATBINARY);
  fputs("\n.fatbin ", link->file);
  for (size_t i = 0; i < bytes; i++) fprintf(link->file, "%02x", ((u8 *)data)[i]);
  return fputc('\n', link->file), CUDA_SUCCESS;
}

CUresult cuLinkComplete(CUlinkState link, void **cubin, size_t *bytes) {
  REQUIRE(fclose(link->file) == 0);
  char *command[] = {PYTHON, TRANSLATOR, link->path, DRIVER, link->registers, NULL};
  int child, status;
  REQUIRE(posix_spawn(&child, command[0], NULL, NULL, command, environ) == 0);
  REQUIRE(waitpid(child, &status, 0) == child);
  *cubin = link->path, *bytes = sizeof link->path;
  return status ? (CUresult)INVALID_PTX : CUDA_SUCCESS;
}

CUresult cuLinkDestroy(CUlinkState link) { return unlink(link->path), free(link), CUDA_SUCCESS; }

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
  CUlinkState link = NULL;
  void *cubin = (void *)image;
  size_t bytes;
  if (strncmp(image, "./", 2) != 0) {
    cuLinkCreate_v2(count, options, values, &link);
    fputs(image, link->file);
    REQUIRE(cuLinkComplete(link, &cubin, &bytes) == CUDA_SUCCESS);
  }
  if (!(*module = dlopen(cubin, RTLD_NOW))) fprintf(stderr, "%s\n", dlerror()), abort();
  return link ? cuLinkDestroy(link) : CUDA_SUCCESS;
}

static void *find(CUmodule module, const char *kind, const char *name) {
  char symbol[1000];
  snprintf(symbol, sizeof symbol, "%s_%s", kind, name);
  return dlsym(module, symbol);
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *bytes, CUmodule module,
                              const char *name) {
  u64 *variable = find(module, "variable", name);
  if (!variable) return CUDA_ERROR_NOT_FOUND;
  return *address = variable[0], *bytes = variable[1], CUDA_SUCCESS;
}

/* ---- Kernels ---- */

struct CUfunc_st {
  const kernel *kernel;
  unsigned most_shared;
  char *name;
};

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  *function = malloc(sizeof **function);
  const kernel *found = find(module, "kernel", name);
  **function = (struct CUfunc_st){found, found ? DEFAULT_SHARED - found->shared_bytes : 0,
                                  strdup(name)};
  return found ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  if ((int)attribute == XCUF_KERNEL_MAX_DYNAMIC_SHARED_SIZE_BYTES) function->most_shared = value;
  return CUDA_SUCCESS;
}

/* Each quarter of a multiprocessor has its own registers, which warps get by eight a thread. */
static unsigned resident_threads(const kernel *kernel) {
  unsigned threads = REGISTERS / 4 / ((kernel->registers + 7) / 8 * 8 * 32) * 4 * 32;
  return threads < 2 * MOST_THREADS ? threads : 2 * MOST_THREADS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
  const kernel *kernel = function->kernel;
  unsigned fitting = resident_threads(kernel), bound = kernel->most_threads;
  unsigned values[32] = {[XCUF_KERNEL_MAX_THREADS_PER_BLOCK] = fitting < bound ? fitting : bound,
                         [XCUF_KERNEL_SHARED_SIZE_BYTES] = kernel->shared_bytes,
                         [XCUF_KERNEL_CONST_SIZE_BYTES] = kernel->constant_bytes,
                         [XCUF_KERNEL_LOCAL_SIZE_BYTES] = kernel->local_bytes,
                         [XCUF_KERNEL_NUM_REGS] = kernel->registers,
                         [XCUF_KERNEL_MAX_DYNAMIC_SHARED_SIZE_BYTES] = function->most_shared};
  return *value = (int)values[attribute], CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *count, CUfunction function, int threads,
                                                     size_t shared) {
  *count = (int)resident_threads(function->kernel) / ((threads + 31) / 32 * 32);
  return (void)shared, CUDA_SUCCESS;
}

static CUresult run(void *queued) {
  CUresult result = run_grid(queued);
  if (work_is_kept) return result;
  for (void **each = ((launch *)queued)->parameters; *each; each++) free(*each);
  return free(queued), result;
}

static CUresult submit(launch wanted, CUfunction function, void **params) {
  const kernel *kernel = wanted.kernel = function->kernel;
  CUresult injected = note("cuLaunchKernel", "%s", function->name);
  if (injected) return injected;
  unsigned threads = wanted.block[0] * wanted.block[1] * wanted.block[2];
  if (threads > kernel->most_threads || wanted.shared_bytes > function->most_shared)
    return CUDA_ERROR_INVALID_VALUE;
  if (threads > resident_threads(kernel)) return (CUresult)OUT_OF_RESOURCES;
  for (int axis = 0; axis < 3; axis++) {
    unsigned *extent = &wanted.cluster[axis], required = kernel->cluster[axis];
    REQUIRE(!*extent || !required || *extent == required);
    *extent = *extent ?: required ?: 1;
    REQUIRE(wanted.grid[axis] && wanted.block[axis] && wanted.grid[axis] % *extent == 0);
  }
  for (unsigned i = 0; i < kernel->parameter_count; i++) {
    size_t bytes = kernel->parameter_bytes[i];
    wanted.parameters[i] = memcpy(malloc(bytes), params[i], bytes);
  }
  return enqueue_call(run, memcpy(malloc(sizeof wanted), &wanted, sizeof wanted));
}

#define LAUNCH(...)                                                                                \
  (launch) { .grid = {gx, gy, gz}, .block = {bx, by, bz}, .shared_bytes = shared, __VA_ARGS__ }

CUresult cuLaunchKernel(CUfunction function, GEOMETRY, void **params, void **extra) {
  return (void)stream, (void)extra, submit(LAUNCH(), function, params);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, GEOMETRY, void **params) {
  return (void)stream, submit(LAUNCH(.is_cooperative = 1), function, params);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *c, CUfunction function, void **params,
                          void **extra) {
  launch wanted = {.grid = {c->gridDimX, c->gridDimY, c->gridDimZ},
                   .block = {c->blockDimX, c->blockDimY, c->blockDimZ},
                   .shared_bytes = c->sharedMemBytes};
  memcpy(wanted.cluster, &c->attrs->value.clusterDim, sizeof wanted.cluster);
  return (void)extra, submit(wanted, function, params);
}
