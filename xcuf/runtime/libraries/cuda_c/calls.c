/* The functions of libcudart that name a kernel or a variable. Each goes to whichever has that. */
#include "../../cudafor/api.h"
#include "cuda_c.h"

typedef struct dim3 {
  unsigned x, y, z;
} dim3;

/* cudaLaunchAttribute and cudaLaunchConfig_t. The other attributes are hints. */
enum { COOPERATIVE = 2, CLUSTER = 4, PROGRAMMATIC_EVENT = 7, COMPLETION_EVENT = 12 };
typedef struct attribute {
  int id;
  _Alignas(8) unsigned value[16];
} attribute;

typedef struct configuration {
  dim3 grid, block;
  size_t shared_bytes;
  xcuf_stream stream;
  const attribute *attributes;
  unsigned attribute_count;
} configuration;

int cudaMemcpy(void *to, const void *from, size_t bytes, int kind);
int cudaMemcpyAsync(void *to, const void *from, size_t bytes, int kind, xcuf_stream stream);

void xcuf_enter_libcudart(const char *what) {
  if (!xcuf_on_gpu()) xcuf_fatal(NULL, 0, "%s needs a GPU, and this program is on the CPU", what);
  xcuf_require(xcuf_device()->activate(), what, NULL, 0);
}

int xcuf_ignore_hint(void) { return XCUF_Success; }

/* Weak, because each release of libcudart has only some of these. */
#define WRAP(name, found, parameters, own, ...)                                                    \
  int __real_##name parameters __attribute__((weak));                                              \
  int __wrap_##name parameters {                                                                   \
    const xcuf_symbol *symbol = found;                                                             \
    if (symbol && !xcuf_is_libcudarts(symbol)) return own;                                         \
    xcuf_enter_libcudart("a kernel or variable from outside the linked objects and archives");     \
    return xcuf_record(__real_##name(__VA_ARGS__));                                                \
  }
/* With the name that it has under `--default-stream per-thread`. */
#define WRAP_BOTH(name, suffix, ...) WRAP(name, __VA_ARGS__) WRAP(name##suffix, __VA_ARGS__)

/* ---- Kernels --------------------------------------------------------------------------------- */

#define KERNEL xcuf_find_kernel(stub)

static int launch(const void *stub, configuration how, void **params) {
  const unsigned *cluster = NULL;
  bool is_cooperative = false;
  for (const attribute *each = how.attributes; how.attribute_count--; each++) {
    if (each->id == COOPERATIVE) is_cooperative = each->value[0];
    if (each->id == CLUSTER) cluster = each->value;
    if (each->id == PROGRAMMATIC_EVENT || each->id == COMPLETION_EVENT)
      xcuf_fatal(NULL, 0, "a launch of %s records an event, which xcuf cannot do", KERNEL->name);
  }
  int32_t shared_bytes = how.shared_bytes > INT32_MAX ? -1 : (int32_t)how.shared_bytes;
#define REST                                                                                       \
  how.grid.x, how.grid.y, how.grid.z, how.block.x, how.block.y, how.block.z, &how.stream,          \
      shared_bytes, params, NULL
  if (is_cooperative)
    _FortranACUFLaunchCooperativeKernel(stub, REST);
  else if (cluster)
    _FortranACUFLaunchClusterKernel(stub, cluster[0], cluster[1], cluster[2], REST);
  else
    _FortranACUFLaunchKernel(stub, REST);
  return xcuf_host.launch_error;
}

#define WRAP_LAUNCH(name, is_cooperative)                                                          \
  WRAP_BOTH(name, _ptsz, KERNEL,                                                                   \
            (const void *stub, dim3 grid, dim3 block, void **params, size_t shared, int64_t in),   \
            launch(stub,                                                                           \
                   ((configuration){grid, block, shared, in,                                       \
                                    &(attribute){COOPERATIVE, {is_cooperative}}, 1}),              \
                   params),                                                                        \
            stub, grid, block, params, shared, in)

WRAP_LAUNCH(__cudaLaunchKernel, false)
WRAP_LAUNCH(cudaLaunchKernel, false)
WRAP_LAUNCH(cudaLaunchCooperativeKernel, true)
WRAP_BOTH(cudaLaunchKernelExC, _ptsz, KERNEL,
          (const configuration *how, const void *stub, void **params), launch(stub, *how, params),
          how, stub, params)
/* The handle of a kernel that xcuf has is its stub. */
WRAP(__cudaGetKernel, KERNEL, (const void **handle, const void *stub), (*handle = stub, 0), handle,
     stub)

static dim3 extents(const int64_t *each) {
  return (dim3){(unsigned)each[0], (unsigned)each[1], (unsigned)each[2]};
}

int xcuf_launch_cuda_c(const void *stub, const int64_t *grid, const int64_t *block, void **params,
                       size_t shared_bytes, xcuf_stream stream) {
  return __wrap_cudaLaunchKernel(stub, extents(grid), extents(block), params, shared_bytes, stream);
}

/* xcuf's record is the start of C's. CUB's host code picks its block sizes by `ptxVersion`, which
 * therefore has to be the target that the kernels were compiled for. */
static int get_attributes(xcuf_cudaFuncAttributes *attributes, const xcuf_symbol *kernel) {
  const xcuf_translation *file = (const xcuf_translation *)kernel->module->image;
  bool is_translated = kernel->module->fatbin.data && !xcuf_on_gpu();
  if (is_translated && !file->target) xcuf_lacks_translation(kernel);
  int error = xcuf_cudafuncgetattributes_(attributes, kernel->host);
  if (is_translated) attributes->ptxVersion = file->target;
  return error;
}

WRAP(cudaFuncGetAttributes, KERNEL, (void *attributes, const void *stub),
     get_attributes(attributes, symbol), attributes, stub)
WRAP(cudaFuncSetAttribute, KERNEL, (const void *stub, int which, int value),
     xcuf_cudafuncsetattribute_(stub, which, value), stub, which, value)
WRAP(cudaFuncSetCacheConfig, KERNEL, (const void *stub, int config),
     xcuf_cudafuncsetcacheconfig_(stub, config), stub, config)
WRAP(cudaFuncSetSharedMemConfig, KERNEL, (const void *stub, int config),
     xcuf_cudafuncsetsharedmemconfig_(stub, config), stub, config)
WRAP(cudaOccupancyMaxActiveBlocksPerMultiprocessor, KERNEL,
     (int *blocks, const void *stub, int threads, int64_t shared),
     xcuf_cudaoccupancy_(blocks, stub, threads, shared), blocks, stub, threads, shared)
WRAP(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, KERNEL,
     (int *blocks, const void *stub, int threads, int64_t shared, int flags),
     xcuf_cudaoccupancywithflags_(blocks, stub, threads, shared, flags), blocks, stub, threads,
     shared, flags)

/* ---- Variables ------------------------------------------------------------------------------- */

#define VARIABLE xcuf_find_variable(shadow)

static char *address_of(const xcuf_symbol *variable) {
  if (!variable->cpu_copy && !xcuf_on_gpu()) xcuf_lacks_translation(variable);
  return xcuf_device_view(variable->host);
}

#define IF_INSIDE(call)                                                                            \
  (offset > symbol->size || bytes > symbol->size - offset ? xcuf_record(XCUF_ErrorInvalidValue)    \
                                                          : call)
#define COPY(first, second) first, second, size_t bytes, size_t offset, int kind

WRAP_BOTH(cudaMemcpyToSymbol, _ptds, VARIABLE, (COPY(void *shadow, void *from)),
          IF_INSIDE(cudaMemcpy(address_of(symbol) + offset, from, bytes, kind)), shadow, from,
          bytes, offset, kind)
WRAP_BOTH(cudaMemcpyFromSymbol, _ptds, VARIABLE, (COPY(void *to, void *shadow)),
          IF_INSIDE(cudaMemcpy(to, address_of(symbol) + offset, bytes, kind)), to, shadow, bytes,
          offset, kind)
WRAP_BOTH(cudaMemcpyToSymbolAsync, _ptsz, VARIABLE, (COPY(void *shadow, void *from), int64_t in),
          IF_INSIDE(cudaMemcpyAsync(address_of(symbol) + offset, from, bytes, kind, in)), shadow,
          from, bytes, offset, kind, in)
WRAP_BOTH(cudaMemcpyFromSymbolAsync, _ptsz, VARIABLE, (COPY(void *to, void *shadow), int64_t in),
          IF_INSIDE(cudaMemcpyAsync(to, address_of(symbol) + offset, bytes, kind, in)), to, shadow,
          bytes, offset, kind, in)
WRAP(cudaGetSymbolAddress, VARIABLE, (void **address, void *shadow),
     (*address = address_of(symbol), 0), address, shadow)
WRAP(cudaGetSymbolSize, VARIABLE, (size_t *size, void *shadow), (*size = symbol->size, 0), size,
     shadow)
