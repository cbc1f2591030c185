/* Device code on the GPU: linking the PTX, finding kernels and variables, and launching. */
#include <pthread.h>
#include <string.h>

#include "gpu.h"

#define ALL "the program"

enum { LOG_BYTES = 16384, LOG_OPTIONS = 2, ANY_REGISTERS = 256, FEWEST_REGISTERS = 32 };

/* The driver writes to the buffer and to `values` until the link is destroyed. */
typedef struct error_log {
  char text[LOG_BYTES];
  CUjit_option options[LOG_OPTIONS + 1];
  void *values[LOG_OPTIONS + 1];
} error_log;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void start_log(error_log *log) {
  memset(log->text, 0, sizeof log->text);
  log->options[0] = CU_JIT_ERROR_LOG_BUFFER;
  log->values[0] = log->text;
  log->options[1] = CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES;
  log->values[1] = (void *)(sizeof log->text - 1);
}

static void check_step(CUresult result, const char *step, const char *what, const error_log *log) {
  if (result)
    xcuf_fatal(NULL, 0, "cannot %s the GPU code of %s: %s%s%s", step, what,
               xcuf_gpu_describe(result), log->text[0] ? "\n" : "", log->text);
}

static bool is_pending(const xcuf_module *module) {
  return (module->image->ptx || module->fatbin.is_linked) && !module->loaded[xcuf_host.device];
}

static CUresult link_pending(uintptr_t registers, error_log *log, CUlinkState *link, void **cubin) {
  start_log(log);
  CUjit_option *option = &log->options[LOG_OPTIONS];
  void **value = &log->values[LOG_OPTIONS];
  *option = CU_JIT_MAX_REGISTERS;
  *value = (void *)registers;
  unsigned limits = registers < ANY_REGISTERS;
  check_step(xcuf_driver.cuLinkCreate_v2(LOG_OPTIONS + limits, log->options, log->values, link),
             "link", ALL, log);
  for (xcuf_module *module = xcuf_modules(); module; module = module->next) {
    if (!is_pending(module)) continue;
    const char *ptx = module->image->ptx, *source = module->image->source;
    CUjitInputType type = ptx ? CU_JIT_INPUT_PTX : CU_JIT_INPUT_FATBINARY;
    const void *code = ptx ? ptx : module->fatbin.data;
    size_t bytes = ptx ? strlen(ptx) + 1 : module->fatbin.bytes;
    check_step(xcuf_driver.cuLinkAddData_v2(*link, type, (void *)code, bytes, source, limits, option,
                                            value),
               "compile", source, log);
  }
  return xcuf_driver.cuLinkComplete(*link, cubin, &(size_t){0});
}

/* A lone file is compiled as a whole program, which gives better code than linking it. */
static CUmodule build_pending(void) {
  const xcuf_image *last = NULL;
  int count = 0;
  for (xcuf_module *module = xcuf_modules(); module; module = module->next) {
    if (!is_pending(module)) continue;
    last = module->image;
    count++;
  }
  CUmodule built;
  error_log log;
  start_log(&log);
  if (count == 1 && last->ptx) {
    check_step(xcuf_driver.cuModuleLoadDataEx(&built, last->ptx, LOG_OPTIONS, log.options,
                                              log.values),
               "compile", last->source, &log);
    return built;
  }

  /* A kernel with launch bounds may not call a procedure that takes more registers than it has.
   * The procedure's file cannot know, so a link that fails is tried again with fewer for all. */
  CUlinkState link;
  void *cubin;
  for (uintptr_t registers = ANY_REGISTERS;; registers /= 2) {
    CUresult result = link_pending(registers, &log, &link, &cubin);
    if (registers == FEWEST_REGISTERS) check_step(result, "link", ALL, &log);
    if (!result) break;
    xcuf_driver.cuLinkDestroy(link);
  }
  /* The link owns the cubin. */
  check_step(xcuf_driver.cuModuleLoadDataEx(&built, cubin, 0, NULL, NULL), "load", ALL, &log);
  xcuf_driver.cuLinkDestroy(link);
  return built;
}

/* Copies from the host into a variable of the PTX. `size` is what that must have, or 0. */
static void fill_variable(CUmodule code, const char *name, const void *value, size_t size) {
  CUdeviceptr variable;
  size_t bytes = 0;
  CUresult result = xcuf_driver.cuModuleGetGlobal_v2(&variable, &bytes, code, name);
  if (result == CUDA_ERROR_NOT_FOUND) return; /* no device code uses it */
  if (!result && size && bytes != size)
    xcuf_fatal(NULL, 0, "in the GPU code, managed variable %s is not a pointer", name);
  if (!result) result = xcuf_driver.cuMemcpyAsync(variable, (CUdeviceptr)value, bytes, NULL);
  if (!result) result = xcuf_driver.cuStreamSynchronize(NULL);
  xcuf_require(xcuf_gpu_status(result), "setting up a variable", NULL, 0);
}

/* The device's pointer for a managed variable gets the value of the host's. */
static void fill_variables(CUmodule code, const xcuf_module *module) {
  for (const xcuf_symbol *symbol = module->symbols; symbol; symbol = symbol->next)
    if (symbol->kind == XCUF_SYMBOL_MANAGED)
      fill_variable(code, symbol->name, symbol->host, sizeof(void *));
  const xcuf_image *image = module->image;
  for (int64_t i = 0; i < image->constant_count; i++)
    fill_variable(code, image->constants[i].name, image->constants[i].address, 0);
}

/* Links all files that have been registered since the last time, for the current device. */
static CUmodule code_of(xcuf_module *wanted) {
  if (!wanted->image->ptx && !wanted->fatbin.is_linked)
    xcuf_fatal(NULL, 0, "%s was built without GPU code; set XCUF_DEVICE=cpu, or build it again",
               wanted->image->source);
  pthread_mutex_lock(&lock);
  CUmodule built = is_pending(wanted) ? build_pending() : NULL;
  for (xcuf_module *module = xcuf_modules(); built && module; module = module->next) {
    if (!is_pending(module)) continue;
    const char *ptx = module->image->ptx;
    if (ptx) fill_variables(built, module);
    if (ptx && strstr(ptx, "vprintf")) xcuf_gpu_expect_output();
    module->loaded[xcuf_host.device] = built;
  }
  CUmodule code = wanted->loaded[xcuf_host.device];
  pthread_mutex_unlock(&lock);
  return code;
}

void xcuf_gpu_load_code(void) {
  for (xcuf_module *module = xcuf_modules(); module; module = module->next)
    if (module->image->ptx) code_of(module);
}

/* Enters the context, and gives a kernel's CUfunction or a variable's address. */
static int resolve(xcuf_symbol *symbol, void **resolved) {
  int error = xcuf_gpu_enter();
  *resolved = symbol->resolved[xcuf_host.device];
  if (error || *resolved) return error;
  bool is_kernel = symbol->kind == XCUF_SYMBOL_KERNEL;
  int not_found = is_kernel ? XCUF_ErrorInvalidDeviceFunction : XCUF_ErrorInvalidSymbol;
  if (symbol->module->fatbin.data && !symbol->module->fatbin.is_linked) return not_found;
  CUmodule code = code_of(symbol->module);
  CUfunction function = NULL;
  CUdeviceptr address = 0;
  size_t bytes;
  CUresult result = is_kernel
                        ? xcuf_driver.cuModuleGetFunction(&function, code, symbol->name)
                        : xcuf_driver.cuModuleGetGlobal_v2(&address, &bytes, code, symbol->name);
  if (result == CUDA_ERROR_NOT_FOUND) return not_found;
  if (result) return xcuf_gpu_status(result);
  symbol->resolved[xcuf_host.device] = *resolved = is_kernel ? (void *)function : (void *)address;
  return XCUF_Success;
}

static CUresult launch_clusters(const CUlaunchConfig *plain, const xcuf_launch *launch,
                                CUfunction function) {
  const int32_t *cluster = launch->geometry.cluster;
  CUlaunchAttribute attribute = {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};
  attribute.value.clusterDim.x = (unsigned)cluster[0];
  attribute.value.clusterDim.y = (unsigned)cluster[1];
  attribute.value.clusterDim.z = (unsigned)cluster[2];
  CUlaunchConfig config = *plain;
  config.attrs = &attribute;
  config.numAttrs = 1;
  return xcuf_driver.cuLaunchKernelEx(&config, function, launch->params, NULL);
}

static int launch(const xcuf_launch *launch) {
  void *function;
  int error = resolve(launch->kernel, &function);
  if (error) return error;
  if (launch->clustered && !xcuf_driver.cuLaunchKernelEx) return XCUF_ErrorCallRequiresNewerDriver;
  xcuf_gpu_flush_host_output();
  const int32_t *grid = launch->geometry.grid, *block = launch->geometry.block;
  CUlaunchConfig config = {.gridDimX = (unsigned)grid[0],
                           .gridDimY = (unsigned)grid[1],
                           .gridDimZ = (unsigned)grid[2],
                           .blockDimX = (unsigned)block[0],
                           .blockDimY = (unsigned)block[1],
                           .blockDimZ = (unsigned)block[2],
                           .sharedMemBytes = (unsigned)launch->geometry.dynamic_shared_bytes,
                           .hStream = (CUstream)launch->stream};
#define ARGUMENTS                                                                                  \
  function, config.gridDimX, config.gridDimY, config.gridDimZ, config.blockDimX, config.blockDimY, \
      config.blockDimZ, config.sharedMemBytes, config.hStream, launch->params
  if (launch->clustered) return xcuf_gpu_status(launch_clusters(&config, launch, function));
  if (launch->cooperative) return xcuf_gpu_status(xcuf_driver.cuLaunchCooperativeKernel(ARGUMENTS));
  return xcuf_gpu_status(xcuf_driver.cuLaunchKernel(ARGUMENTS, NULL));
}

/* The body of a function that is one call on `function`, the kernel's CUfunction. */
#define RETURN_KERNEL_CALL(call)                                                                   \
  do {                                                                                             \
    void *function;                                                                                \
    int error = resolve(kernel, &function);                                                        \
    return error ? error : xcuf_gpu_status(xcuf_driver.call);                                      \
  } while (0)

static int occupancy(xcuf_symbol *kernel, int threads, size_t shared, int *blocks) {
  RETURN_KERNEL_CALL(
      cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared));
}

static int get_kernel_attribute(xcuf_symbol *kernel, int attribute, int *value) {
  RETURN_KERNEL_CALL(cuFuncGetAttribute(value, (CUfunction_attribute)attribute, function));
}

static int set_kernel_attribute(xcuf_symbol *kernel, int attribute, int value) {
  RETURN_KERNEL_CALL(cuFuncSetAttribute(function, (CUfunction_attribute)attribute, value));
}

static int set_kernel_cache_config(xcuf_symbol *kernel, int config) {
  RETURN_KERNEL_CALL(cuFuncSetCacheConfig(function, (CUfunc_cache)config));
}

void xcuf_gpu_add_code(xcuf_backend *backend) {
  backend->variable_address = resolve;
  backend->launch = launch;
  backend->occupancy = occupancy;
  backend->get_kernel_attribute = get_kernel_attribute;
  backend->set_kernel_attribute = set_kernel_attribute;
  backend->set_kernel_cache_config = set_kernel_cache_config;
}
