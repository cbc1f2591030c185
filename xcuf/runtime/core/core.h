/* The device as the upper layers see it, whichever back end is behind it. */
#ifndef XCUF_CORE_H
#define XCUF_CORE_H

#include "../base/backend.h"
#include "../base/descriptor.h"

/* ---- backend.c ------------------------------------------------------------------------------- */

/* The back end, which the first call chooses. */
const xcuf_backend *xcuf_device(void);

/* Gives a back end that has no graphs those of graphs.c. */
const xcuf_backend *xcuf_add_graphs(const xcuf_backend *plain);

/* Whether work for the stream goes into a graph, and is not run. */
bool xcuf_is_capturing(xcuf_stream stream);

/* The number of captures that have begun and not ended. While there is one, no device may be
 * waited for. */
extern _Atomic int xcuf_open_captures;

/* For libraries on the CPU: `run` is the next work of the stream, and is done when this returns.
 * A capture keeps a copy of the argument's `bytes`, and runs it at each launch of the graph. */
int xcuf_submit(xcuf_stream stream, xcuf_host_function *run, const void *argument, size_t bytes);

/* Waits for a device that need not be the current one. */
int xcuf_synchronize_device(int device);

/* ---- variables.c ----------------------------------------------------------------------------- */

/* `address` itself, unless it lies in a shadow: then the device's address for it. */
void *xcuf_device_view(const void *address);

/* ---- memory.c -------------------------------------------------------------------------------- */

typedef struct xcuf_allocation {
  char *address;
  size_t bytes;
  xcuf_memory kind; /* XCUF_HOST for a pinned variable that could not be pinned */
  unsigned flags;
  int device;
  bool is_stream_ordered, has_stream;
  xcuf_stream stream;
} xcuf_allocation;

/* These make a failure the last error. */
int xcuf_allocate_memory(xcuf_memory kind, size_t bytes, unsigned flags, void **address);
int xcuf_allocate_in_stream(size_t bytes, xcuf_stream stream, void **address);
int xcuf_free_memory(void *address);
int xcuf_free_in_stream(void *address, xcuf_stream stream);

/* For a Fortran variable. One that cannot be pinned gets pageable memory. */
int xcuf_allocate_variable(xcuf_memory kind, size_t bytes, unsigned flags, void **address);

/* The allocation that starts at `address`, and the one that holds it. */
bool xcuf_find_allocation(const void *address, xcuf_allocation *found);
bool xcuf_find_enclosing_allocation(const void *address, xcuf_allocation *found);

/* Ranges that are not the runtime's to free: registered host memory, and module variables.
 * Adding one fails if it overlaps another. */
bool xcuf_add_range(xcuf_allocation range);
bool xcuf_remove_range(const void *address, xcuf_memory kind);

/* What holds any address: an allocation, a range, a module variable's shadow, or memory that other
 * code got from the driver. For plain host memory the device is cudaInvalidDeviceId. */
xcuf_allocation xcuf_locate(const void *address);

static inline xcuf_memory xcuf_memory_at(const void *address) { return xcuf_locate(address).kind; }

int xcuf_associate_stream(const void *address, xcuf_stream stream);
void xcuf_forget_stream(xcuf_stream stream);

/* The stream of a transfer between two addresses. */
xcuf_stream xcuf_transfer_stream(const void *to, const void *from);

/* Says why an allocation failed. */
void xcuf_explain_allocation(char *text, size_t size, xcuf_memory kind, size_t bytes, int error);

/* Ends the program with that explanation if `error` is a failure. */
void xcuf_require_allocation(int error, xcuf_memory kind, size_t bytes, const char *file, int line);

/* Memory for the runtime's own use, which the program cannot free. Ends the program on failure. */
void *xcuf_allocate_internal(xcuf_memory kind, size_t bytes, const char *file, int line);

/* Frees the program's allocations on the current device, before it is reset. */
void xcuf_free_device_allocations(void);

/* How often that has happened to a device. */
unsigned long xcuf_reset_count(int device);

/* ---- strided.c ------------------------------------------------------------------------------- */

/* Copies between arrays of one shape and element size that do not overlap. With `blocking`, the
 * copy is done when the call returns. */
int xcuf_copy_array(const xcuf_descriptor *to, const xcuf_descriptor *from, xcuf_stream stream,
                    bool blocking);
int xcuf_copy_bytes(void *to, const void *from, size_t bytes, xcuf_stream stream, bool blocking);

/* Sets each element of a device array to `value`, which is in host memory. */
int xcuf_fill_array(const xcuf_descriptor *to, const void *value, xcuf_stream stream);

bool xcuf_may_overlap(const xcuf_descriptor *a, const xcuf_descriptor *b);

/* ---- arrays.c -------------------------------------------------------------------------------- */

/* The kind of memory that the allocator index names, or `fallback` if there is no index. */
xcuf_memory xcuf_memory_of(const xcuf_descriptor *array, xcuf_memory fallback);

/* Allocates the array that a descriptor with bounds describes, and returns a CUDA error code. */
int xcuf_allocate_array(xcuf_descriptor *array, xcuf_memory kind, unsigned flags, const char *file,
                        int line);
int xcuf_free_array(xcuf_descriptor *array, const char *file, int line);

/* Makes `address` the data of such an array, or with NULL makes the array unallocated. */
int xcuf_adopt_memory(xcuf_descriptor *array, xcuf_memory kind, void *address, const char *file,
                      int line);

/* Brings the current device's descriptors of managed module arrays up to date. */
void xcuf_refresh_descriptors(void);

/* Gives an allocatable the bounds of `model`. `fallback` serves if it has no allocator index. */
void xcuf_reallocate_like(xcuf_descriptor *array, const xcuf_descriptor *model,
                          xcuf_memory fallback, const char *file, int line);

/* ---- libraries/cuda_c, which only a program with objects of nvcc's has ----------------------- */

static inline bool xcuf_is_libcudarts(const xcuf_symbol *symbol) {
  const xcuf_fatbin *code = &symbol->module->fatbin;
  return code->data && !code->is_linked && xcuf_on_gpu();
}

/* Launches through libcudart. */
int xcuf_launch_cuda_c(const void *stub, const int64_t *grid, const int64_t *block, void **params,
                       size_t shared_bytes, xcuf_stream stream);

/* ---- Flang's runtime ------------------------------------------------------------------------- */

/* While it is set, the device memory that Flang's runtime allocates is managed. */
extern _Thread_local bool xcuf_host_must_reach;

void _FortranAInitialize(const xcuf_descriptor *array, const char *file, int line);
void _FortranADestroy(const xcuf_descriptor *array);
void _FortranAAssignTemporary(xcuf_descriptor *to, const xcuf_descriptor *from, const char *file,
                              int line);

#endif
