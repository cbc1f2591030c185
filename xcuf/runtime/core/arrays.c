/* Arrays that descriptors own. Flang's runtime initializes and destroys elements from the host,
 * which cannot touch a GPU's memory. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "core.h"

/* ---- Flang's allocator registry, which serves components and MOVE_ALLOC ---------------------- */

enum { DEFAULT_INDEX, PINNED_INDEX, DEVICE_INDEX, MANAGED_INDEX, UNIFIED_INDEX };

extern struct allocator {
  void *(*allocate)(size_t bytes, int64_t *stream);
  void (*release)(void *address);
} flang_allocators[] __asm__("_ZN7Fortran7runtime17allocatorRegistryE");

static void *allocate_for_flang(xcuf_memory kind, size_t bytes, const int64_t *stream) {
  void *address;
  if (xcuf_allocate_variable(kind, bytes, 0, &address)) return NULL;
  /* A plain ALLOCATE, as in a kernel, gives -1 for the address. */
  if (stream && (intptr_t)stream != -1) xcuf_associate_stream(address, *stream);
  return address;
}

static void *allocate_pinned(size_t bytes, int64_t *stream) {
  return allocate_for_flang(XCUF_PINNED, bytes, stream);
}

_Thread_local bool xcuf_host_must_reach;

static void *allocate_device(size_t bytes, int64_t *stream) {
  return allocate_for_flang(xcuf_host_must_reach ? XCUF_MANAGED : XCUF_DEVICE, bytes, stream);
}

static void *allocate_managed(size_t bytes, int64_t *stream) {
  return allocate_for_flang(XCUF_MANAGED, bytes, stream);
}

static void release_for_flang(void *address) { xcuf_free_memory(address); }

void _FortranACUFRegisterAllocator(void) {
  flang_allocators[PINNED_INDEX] = (struct allocator){allocate_pinned, release_for_flang};
  flang_allocators[DEVICE_INDEX] = (struct allocator){allocate_device, release_for_flang};
  flang_allocators[MANAGED_INDEX] = (struct allocator){allocate_managed, release_for_flang};
  flang_allocators[UNIFIED_INDEX] = (struct allocator){allocate_managed, release_for_flang};
}

void _FortranACUFInit(void) { _FortranACUFRegisterAllocator(); }

/* ---- Arrays ---------------------------------------------------------------------------------- */

void _FortranACUFDescriptorSync(xcuf_descriptor *to, const xcuf_descriptor *from, const char *file,
                                int line) {
  xcuf_stream stream = xcuf_transfer_stream(to, from);
  xcuf_require(xcuf_copy_bytes(to, from, xcuf_descriptor_bytes(from), stream, true),
               "a data transfer", file, line);
}

/* Managed data are the same on all devices, so their descriptor must be too. A device that is not
 * current may have no context, so it gets the descriptor before its own next launch. */
static _Atomic uint64_t devices_with_stale_descriptors;

void _FortranACUFSyncGlobalDescriptor(void *shadow, const char *file, int line) {
  xcuf_descriptor *array = shadow, *copy = xcuf_device_view(shadow);
  if (copy == shadow) return;
  _FortranACUFDescriptorSync(copy, array, file, line);
  if (xcuf_device()->device_count == 1) return;
  xcuf_memory kind = array->base ? xcuf_memory_at(array->base) : xcuf_memory_of(array, XCUF_HOST);
  xcuf_symbol *variable = xcuf_find_variable(shadow);
  if (kind != XCUF_MANAGED || variable->host != shadow) return;
  uint64_t others = ~(UINT64_C(1) << xcuf_host.device);
  variable->stale = others;
  devices_with_stale_descriptors |= others;
}

void xcuf_refresh_descriptors(void) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  uint64_t own = UINT64_C(1) << xcuf_host.device;
  if (!(devices_with_stale_descriptors & own)) return;
  pthread_mutex_lock(&lock);
  for (xcuf_module *module = xcuf_modules(); module; module = module->next) {
    for (xcuf_symbol *each = module->symbols; each; each = each->next) {
      if (!(each->stale & own)) continue;
      each->stale &= ~own;
      _FortranACUFDescriptorSync(xcuf_device_view(each->host), each->host, NULL, 0);
    }
  }
  devices_with_stale_descriptors &= ~own;
  pthread_mutex_unlock(&lock);
}

enum { INDEX_MASK = 0xe };

static int allocator_index(const xcuf_descriptor *array) {
  return (array->extra & INDEX_MASK) >> 1;
}

static void set_allocator_index(xcuf_descriptor *array, int index) {
  array->extra = (unsigned char)((array->extra & ~INDEX_MASK) | index << 1);
}

void _FortranACUFSetAllocatorIndex(xcuf_descriptor *array, int index, const char *file, int line) {
  if (index < DEFAULT_INDEX || index > UNIFIED_INDEX)
    xcuf_fatal(file, line, "unknown allocator %d", index);
  set_allocator_index(array, index);
}

xcuf_memory xcuf_memory_of(const xcuf_descriptor *array, xcuf_memory fallback) {
  _Static_assert((int)XCUF_PINNED == PINNED_INDEX && (int)XCUF_DEVICE == DEVICE_INDEX &&
                     (int)XCUF_MANAGED == MANAGED_INDEX,
                 "a kind of memory is its allocator's index");
  int index = allocator_index(array);
  if (index == DEFAULT_INDEX) return fallback;
  return index < UNIFIED_INDEX ? (xcuf_memory)index : XCUF_MANAGED;
}

/* Default-initializes one element on the host, and repeats it on the device. */
static int initialize_on_device(const xcuf_descriptor *array, const char *file, int line) {
  size_t bytes = array->element_bytes;
  char *element = xcuf_new(2, bytes), *untouched = element + bytes;
  memset(element, 0xa5, 2 * bytes);
  xcuf_descriptor_storage scalar = {0};
  memcpy(&scalar, array, sizeof *array);
  memcpy(scalar.bytes + sizeof *array, &array->dim[array->rank], XCUF_ADDENDUM_BYTES);
  scalar.descriptor.base = element;
  scalar.descriptor.rank = 0;
  _FortranAInitialize(&scalar.descriptor, file, line);
  int error = XCUF_Success;
  if (memcmp(element, untouched, bytes) != 0)
    error = xcuf_fill_array(array, element, xcuf_stream_or_default(NULL));
  free(element);
  return error;
}

int xcuf_adopt_memory(xcuf_descriptor *array, xcuf_memory kind, void *address, const char *file,
                      int line) {
  array->base = address;
  set_allocator_index(array, kind);
  int error = XCUF_Success;
  if (address && xcuf_derived_type(array)) {
    if (kind == XCUF_DEVICE)
      error = initialize_on_device(array, file, line);
    else
      _FortranAInitialize(array, file, line);
  }
  _FortranACUFSyncGlobalDescriptor(array, file, line);
  return error;
}

int xcuf_allocate_array(xcuf_descriptor *array, xcuf_memory kind, unsigned flags, const char *file,
                        int line) {
  size_t bytes = xcuf_set_strides(array);
  void *address = NULL;
  if (kind == XCUF_HOST) {
    if (bytes <= PTRDIFF_MAX) address = malloc(bytes ? bytes : 1);
    if (!address) return XCUF_ErrorMemoryAllocation;
  } else {
    int error = xcuf_allocate_variable(kind, bytes, flags, &address);
    if (error) return error;
  }
  return xcuf_adopt_memory(array, kind, address, file, line);
}

int xcuf_free_array(xcuf_descriptor *array, const char *file, int line) {
  xcuf_allocation found;
  int error = XCUF_Success;
  if (xcuf_find_allocation(array->base, &found)) {
    if (xcuf_derived_type(array) && found.kind != XCUF_DEVICE) _FortranADestroy(array);
    error = xcuf_free_memory(array->base);
  } else if (array->attribute == XCUF_CFI_attribute_pointer) {
    return xcuf_record(XCUF_ErrorInvalidValue);
  } else if (allocator_index(array) == DEFAULT_INDEX) {
    if (xcuf_derived_type(array)) _FortranADestroy(array);
    free(array->base);
  } /* Otherwise cudaDeviceReset has freed it. */
  array->base = NULL;
  _FortranACUFSyncGlobalDescriptor(array, file, line);
  return error;
}

void xcuf_reallocate_like(xcuf_descriptor *array, const xcuf_descriptor *model,
                          xcuf_memory fallback, const char *file, int line) {
  xcuf_memory kind = xcuf_memory_of(array, fallback);
  if (array->base) xcuf_require(xcuf_free_array(array, file, line), "reallocation", file, line);
  for (int i = 0; i < array->rank; i++) array->dim[i] = model->dim[i];
  /* Only a deferred length is still 0 here. */
  if (array->element_bytes == 0) array->element_bytes = model->element_bytes;
  int error = xcuf_allocate_array(array, kind, 0, file, line);
  xcuf_require_allocation(error, kind, xcuf_set_strides(array), file, line);
}
