/* What the parts of the runtime share: errors, the records of registered code, and the interface
 * that each back end implements. None of this is part of the ABI. */
#ifndef XCUF_RUNTIME_H
#define XCUF_RUNTIME_H

#include "../include/xcuf_abi.h"
#include "constants.h"

#define XCUF_COUNT(array) (sizeof(array) / sizeof *(array))

static inline size_t xcuf_round_up(size_t value, size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

/* ---- Errors (error.c) ------------------------------------------------------------------------ */

/* Makes a failure the host thread's last error, and returns it. */
int xcuf_record(int error);

/* Notes an error that has ruined the context, which cudaGetLastError cannot clear. */
void xcuf_set_sticky_error(int error);

const char *xcuf_error_name(int error);
const char *xcuf_error_text(int error);

/* Ends the program with status 1. `file` may be NULL. */
_Noreturn void xcuf_fatal(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Ends the program if `error`, the result of `action`, is a failure. */
void xcuf_require(int error, const char *action, const char *file, int line);

/* Zeroed host memory for the runtime's own records. Ends the program if there is none. */
void *xcuf_new(size_t count, size_t size);

/* ---- Registered code (registry.c) ------------------------------------------------------------ */

enum { XCUF_MAX_DEVICES = 64 };

typedef struct xcuf_module {
  const xcuf_image *image;
  struct xcuf_module *next;
  struct xcuf_symbol *symbols;
  void *loaded[XCUF_MAX_DEVICES]; /* the back end's linked code, by device */
} xcuf_module;

typedef enum { XCUF_SYMBOL_KERNEL, XCUF_SYMBOL_VARIABLE, XCUF_SYMBOL_MANAGED } xcuf_symbol_kind;

typedef struct xcuf_symbol {
  xcuf_symbol_kind kind;
  const char *name;
  xcuf_module *module;
  struct xcuf_symbol *next;
  void *host; /* the stub, the shadow or the companion pointer */
  size_t size;
  const xcuf_kernel *kernel;
  void *cpu_copy;
  _Atomic int dynamic_shared_limit;         /* on the CPU; 0 until the program sets it */
  void *_Atomic resolved[XCUF_MAX_DEVICES]; /* the back end's function or address, by device */
} xcuf_symbol;

/* The first of all modules, in the order of registration. */
xcuf_module *xcuf_modules(void);

xcuf_symbol *xcuf_find_kernel(const void *stub);

/* The variable whose shadow holds `address`, or NULL. */
xcuf_symbol *xcuf_find_variable(const void *address);

/* `address` itself, unless it lies in a shadow: then the device's address for it. */
void *xcuf_device_view(const void *address);

/* ---- Back ends ------------------------------------------------------------------------------- */

typedef enum { XCUF_HOST, XCUF_PINNED, XCUF_DEVICE, XCUF_MANAGED } xcuf_memory;

/* A back end's handle. 0 is CUDA's legacy default stream. */
typedef int64_t xcuf_stream;

/* `height` rows of `width` bytes, in any kind of memory. The two sides do not overlap. */
typedef struct xcuf_copy {
  char *to;
  const char *from;
  size_t width, height, to_pitch, from_pitch;
} xcuf_copy;

/* `height` rows of `width` bytes of device memory, set to a pattern of 1, 2 or 4 bytes. The
 * address, width and pitch are multiples of that size. */
typedef struct xcuf_fill {
  char *to;
  size_t width, height, pitch;
  uint32_t pattern;
  size_t pattern_bytes;
} xcuf_fill;

/* A launch whose geometry is within CUDA's limits. */
typedef struct xcuf_launch {
  xcuf_symbol *kernel;
  xcuf_geometry geometry;
  bool clustered, cooperative;
  xcuf_stream stream;
  void **params;
} xcuf_launch;

typedef struct xcuf_identity {
  char name[256];
  char uuid[16];
  size_t memory;
} xcuf_identity;

/* Every function returns a code of the CUDA runtime API, and acts on the host thread's current
 * device unless it takes one. Devices that it takes have been checked. */
typedef struct xcuf_backend {
  bool is_gpu;
  int device_count;
  int version;

  int (*identify)(int device, xcuf_identity *identity);
  int (*attribute)(int device, int attribute, int *value);
  int (*activate)(void);
  int (*synchronize)(void);
  int (*set_flags)(unsigned flags);
  int (*get_limit)(int limit, size_t *value);
  int (*set_limit)(int limit, size_t value);
  int (*get_cache_config)(int *config);
  int (*set_cache_config)(int config);
  /* These two are called only for two different devices. */
  int (*can_access_peer)(int device, int peer, int *can);
  int (*set_peer_access)(int peer, bool enable);
  int (*set_profiling)(bool enable);

  int (*allocate)(xcuf_memory kind, size_t bytes, unsigned flags, void **address);
  int (*release)(xcuf_memory kind, void *address, size_t bytes);
  int (*memory_info)(size_t *free, size_t *total);
  int (*pin)(void *address, size_t bytes, unsigned flags);
  int (*unpin)(void *address);
  int (*mapped_address)(void *host, void **device);
  int (*prefetch)(const void *address, size_t bytes, int device, xcuf_stream stream);
  int (*advise)(const void *address, size_t bytes, int advice, int device);
  int (*copy)(const xcuf_copy *copy, xcuf_stream stream);
  int (*fill)(const xcuf_fill *fill, xcuf_stream stream);

  int (*variable_address)(xcuf_symbol *variable, void **address);
  int (*launch)(const xcuf_launch *launch);
  int (*occupancy)(xcuf_symbol *kernel, int threads, size_t shared_bytes, int *blocks);
  int (*get_kernel_attribute)(xcuf_symbol *kernel, int attribute, int *value);
  int (*set_kernel_attribute)(xcuf_symbol *kernel, int attribute, int value);
  int (*set_kernel_cache_config)(xcuf_symbol *kernel, int config);

  int (*stream_create)(unsigned flags, int priority, xcuf_stream *stream);
  int (*stream_destroy)(xcuf_stream stream);
  int (*stream_synchronize)(xcuf_stream stream);
  int (*stream_query)(xcuf_stream stream);
  int (*stream_wait)(xcuf_stream stream, void *event, unsigned flags);
  int (*stream_priorities)(int *least, int *greatest);
  int (*event_create)(unsigned flags, void **event);
  int (*event_destroy)(void *event);
  int (*event_record)(void *event, xcuf_stream stream);
  int (*event_synchronize)(void *event);
  int (*event_query)(void *event);
  int (*event_elapsed)(void *start, void *end, float *milliseconds);
} xcuf_backend;

/* The back end, which the first call chooses (backend.c). */
const xcuf_backend *xcuf_device(void);

/* Waits for a device that need not be the current one. */
int xcuf_synchronize_device(int device);

const xcuf_backend *xcuf_cpu_open(void);

/* NULL if the machine has no GPU, with the reason in *absence. A faulty driver is fatal. */
const xcuf_backend *xcuf_gpu_open(const char **absence);

typedef struct xcuf_host_thread {
  int device;
  int last_error;
  xcuf_stream default_stream[XCUF_MAX_DEVICES];
} xcuf_host_thread;

extern _Thread_local xcuf_host_thread xcuf_host;

static inline xcuf_stream xcuf_stream_or_default(const int64_t *stream) {
  return stream ? *stream : xcuf_host.default_stream[xcuf_host.device];
}

/* ---- Allocations (memory.c) ------------------------------------------------------------------ */

typedef struct xcuf_allocation {
  char *address;
  size_t bytes;
  xcuf_memory kind;
  int device;
  bool has_stream;
  xcuf_stream stream;
} xcuf_allocation;

int xcuf_allocate_memory(xcuf_memory kind, size_t bytes, unsigned flags, void **address);
int xcuf_free_memory(void *address);

/* The allocation that starts at `address`, and the one that holds it. The second takes time in
 * proportion to the number of allocations. */
bool xcuf_find_allocation(const void *address, xcuf_allocation *found);
bool xcuf_find_enclosing_allocation(const void *address, xcuf_allocation *found);

int xcuf_associate_stream(const void *address, xcuf_stream stream);
void xcuf_forget_stream(xcuf_stream stream);

/* The stream of a transfer between two addresses. */
xcuf_stream xcuf_transfer_stream(const void *to, const void *from);

/* Says why an allocation failed. */
void xcuf_explain_allocation(char *text, size_t size, xcuf_memory kind, size_t bytes, int error);

/* Memory for the runtime's own use, which the program cannot free. Ends the program on failure. */
void *xcuf_allocate_internal(xcuf_memory kind, size_t bytes, const char *file, int line);

/* Frees the program's allocations on the current device, before it is reset. */
void xcuf_free_device_allocations(void);

/* How often that has happened to a device. */
unsigned long xcuf_reset_count(int device);

#endif
