/* Questions about descriptors, their device copies, and the pool of managed ones. */
#include "descriptor.h"

#include <pthread.h>
#include <string.h>

size_t xcuf_descriptor_bytes(const xcuf_descriptor *array) {
  size_t addendum = array->extra & 1 ? XCUF_ADDENDUM_BYTES : 0;
  return sizeof *array + array->rank * sizeof(xcuf_dimension) + addendum;
}

size_t xcuf_elements(const xcuf_descriptor *array) {
  size_t count = 1;
  for (int i = 0; i < array->rank; i++)
    count *= array->dim[i].extent > 0 ? (size_t)array->dim[i].extent : 0;
  return count;
}

bool xcuf_is_contiguous(const xcuf_descriptor *array) {
  ptrdiff_t expected = (ptrdiff_t)array->element_bytes;
  bool contiguous = true;
  for (int i = 0; i < array->rank; i++) {
    if (array->dim[i].extent == 0) return true;
    contiguous &= array->dim[i].extent == 1 || array->dim[i].stride == expected;
    expected *= array->dim[i].extent;
  }
  return contiguous;
}

bool xcuf_same_shape(const xcuf_descriptor *a, const xcuf_descriptor *b) {
  if (a->rank != b->rank) return false;
  for (int i = 0; i < a->rank; i++)
    if (a->dim[i].extent != b->dim[i].extent) return false;
  return true;
}

const void *xcuf_derived_type(const xcuf_descriptor *array) {
  const void *type = NULL;
  if (array->extra & 1) memcpy(&type, &array->dim[array->rank], sizeof type);
  return type;
}

size_t xcuf_set_strides(xcuf_descriptor *array) {
  size_t bytes = array->element_bytes;
  bool overflow = false, empty = false;
  for (int i = 0; i < array->rank; i++) {
    if (array->dim[i].extent <= 0) {
      array->dim[i].extent = 0;
      empty = true;
    }
    array->dim[i].stride = (ptrdiff_t)bytes;
    overflow |= __builtin_mul_overflow(bytes, (size_t)array->dim[i].extent, &bytes);
  }
  return overflow && !empty ? SIZE_MAX : bytes;
}

xcuf_descriptor *xcuf_packed_like(xcuf_descriptor_storage *storage, const xcuf_descriptor *model,
                                  void *base) {
  memcpy(storage, model, xcuf_descriptor_bytes(model));
  storage->descriptor.base = base;
  storage->descriptor.attribute = 0;
  xcuf_set_strides(&storage->descriptor);
  return &storage->descriptor;
}

void xcuf_to_fortran_text(char *to, size_t length, const char *text) {
  size_t used = strnlen(text, length);
  memmove(to, text, used);
  memset(to + used, ' ', length - used);
}

void _FortranACUFDescriptorSync(xcuf_descriptor *to, const xcuf_descriptor *from, const char *file,
                                int line) {
  _FortranACUFDataTransferPtrPtr(to, (void *)from, xcuf_descriptor_bytes(from), XCUF_HOST_TO_DEVICE,
                                 file, line);
}

void _FortranACUFSyncGlobalDescriptor(void *shadow, const char *file, int line) {
  xcuf_descriptor *copy = xcuf_device_view(shadow);
  if (copy != shadow) _FortranACUFDescriptorSync(copy, shadow, file, line);
}

void _FortranACUFDescriptorCheckSection(const xcuf_descriptor *descriptor, const char *file,
                                        int line) {
  if (descriptor && !xcuf_is_contiguous(descriptor))
    xcuf_fatal(file, line, "a section that is passed to a kernel is not contiguous");
}

/* Every procedure with a local device allocatable takes a managed descriptor and gives it back,
 * and the driver's allocator is far too slow for that. A kernel may still be reading one that is
 * given back, so it is retired, and the retired ones are reused after one wait for the devices. */
enum { SLAB_SLOTS = 512 };

typedef struct slot {
  _Alignas(xcuf_descriptor) char bytes[XCUF_MAX_DESCRIPTOR_BYTES];
  struct slot *next;
} slot;

static struct {
  pthread_mutex_t lock;
  slot *available, *retired;
  size_t retired_count;
  uint64_t devices; /* those on which a descriptor has been retired */
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void reuse_retired(void) {
  for (int device = 0; device < XCUF_MAX_DEVICES; device++)
    if (pool.devices >> device & 1) xcuf_record(xcuf_synchronize_device(device));
  pool.available = pool.retired;
  pool.retired = NULL;
  pool.retired_count = pool.devices = 0;
}

xcuf_descriptor *_FortranACUFAllocDescriptor(size_t bytes, const char *file, int line) {
  if (bytes > XCUF_MAX_DESCRIPTOR_BYTES)
    xcuf_fatal(file, line, "a descriptor of %zu bytes is too large", bytes);
  pthread_mutex_lock(&pool.lock);
  if (!pool.available && pool.retired_count >= SLAB_SLOTS / 2) reuse_retired();
  if (!pool.available) {
    slot *slab = xcuf_allocate_internal(XCUF_MANAGED, SLAB_SLOTS * sizeof *slab, file, line);
    for (int i = 0; i < SLAB_SLOTS; i++) slab[i].next = i + 1 < SLAB_SLOTS ? &slab[i + 1] : NULL;
    pool.available = slab;
  }
  slot *taken = pool.available;
  pool.available = taken->next;
  pthread_mutex_unlock(&pool.lock);
  return (xcuf_descriptor *)taken;
}

void _FortranACUFFreeDescriptor(xcuf_descriptor *descriptor, const char *file, int line) {
  (void)file, (void)line;
  if (!descriptor) return;
  slot *given = (slot *)descriptor;
  pthread_mutex_lock(&pool.lock);
  given->next = pool.retired;
  pool.retired = given;
  pool.retired_count++;
  pool.devices |= UINT64_C(1) << xcuf_host.device;
  pthread_mutex_unlock(&pool.lock);
}
