/* Assignment between host and device data. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../base/observer.h"
#include "../core/core.h"

typedef struct statement {
  unsigned mode;
  xcuf_stream stream;
  const char *file;
  int line;
} statement;

static void check(int error, const statement *at) {
  xcuf_require(error, "a data transfer", at->file, at->line);
}

/* The elements of `from` in order, in host memory and in the type of `to`. The caller frees it. */
static char *stage(const xcuf_descriptor *to, const xcuf_descriptor *from, const statement *at) {
  size_t count = xcuf_elements(from);
  char *packed = xcuf_new(count, from->element_bytes);
  xcuf_descriptor_storage storage;
  check(xcuf_copy_array(xcuf_packed_like(&storage, from, packed), from, at->stream, true), at);
  if (!xcuf_needs_conversion(to, from)) return packed;
  char *converted = xcuf_new(count, to->element_bytes);
  bool possible = xcuf_convert(to, converted, from, packed, count);
  free(packed);
  if (!possible) {
    free(converted);
    xcuf_fatal(at->file, at->line, "a data transfer cannot convert between these two types");
  }
  return converted;
}

static void fill_on_host(const xcuf_descriptor *to, int rank, char *target, const char *value) {
  if (rank == 0) {
    memcpy(target, value, to->element_bytes);
    return;
  }
  for (ptrdiff_t i = 0; i < to->dim[rank - 1].extent; i++)
    fill_on_host(to, rank - 1, target + i * to->dim[rank - 1].stride, value);
}

/* A variable's shadow counts as device memory, but the host reads that of a constant one. */
static bool host_may_touch(const void *address) {
  return xcuf_memory_at(address) != XCUF_DEVICE || xcuf_find_variable(address);
}

static void broadcast(const xcuf_descriptor *to, const xcuf_descriptor *from, const statement *at) {
  /* A value that is already on the host need not wait for the device. */
  bool ready = at->mode == XCUF_HOST_TO_DEVICE && !xcuf_needs_conversion(to, from);
  char *staged = ready ? NULL : stage(to, from, at);
  const char *value = ready ? from->base : staged;
  if (at->mode == XCUF_DEVICE_TO_HOST) {
    fill_on_host(to, to->rank, to->base, value);
  } else {
    check(xcuf_fill_array(to, value, at->stream), at);
    /* A fill is asynchronous, and the host may read managed memory right after the statement. */
    if (host_may_touch(to->base)) check(xcuf_device()->stream_synchronize(at->stream), at);
  }
  free(staged);
}

/* Whether `from` has the shape of the first columns or planes of `to`. */
static bool is_leading_part(const xcuf_descriptor *to, const xcuf_descriptor *from) {
  bool is_part = to->rank > 1 && to->rank == from->rank;
  for (int i = 0; is_part && i < to->rank - 1; i++)
    is_part = to->dim[i].extent == from->dim[i].extent;
  return is_part;
}

static void assign(const xcuf_descriptor *to, const xcuf_descriptor *from, unsigned mode,
                   const char *file, int line) {
  size_t count = xcuf_elements(to);
  if (count == 0) return;
  if (!to->base || (!from->base && from->element_bytes))
    xcuf_fatal(file, line, "a data transfer names a variable that is not allocated");
  statement at = {mode, xcuf_transfer_stream(to->base, from->base), file, line};
  xcuf_descriptor_storage storage;
  if (from->rank == 0 && to->rank > 0) {
    broadcast(to, from, &at);
  } else if (xcuf_elements(from) < count && is_leading_part(to, from) && !XCUF_IS_OBSERVED) {
    /* nvfortran fills that part, and programs count on it. */
    memcpy(&storage, to, xcuf_descriptor_bytes(to));
    storage.descriptor.dim[to->rank - 1].extent = from->dim[to->rank - 1].extent;
    assign(&storage.descriptor, from, mode, file, line);
  } else if (xcuf_elements(from) < count) {
    xcuf_fatal(file, line, "a data transfer assigns %zu elements to an array of %zu",
               xcuf_elements(from), count);
  } else if (xcuf_same_shape(to, from) && !xcuf_needs_conversion(to, from) &&
             !xcuf_may_overlap(to, from)) {
    bool blocking = host_may_touch(to->base) || host_may_touch(from->base);
    check(xcuf_copy_array(to, from, at.stream, blocking), &at);
  } else {
    /* Like Flang's runtime, this accepts a longer right-hand side, and takes its start. */
    char *staged = stage(to, from, &at);
    check(xcuf_copy_array(to, xcuf_packed_like(&storage, to, staged), at.stream, true), &at);
    free(staged);
  }
}

void _FortranACUFDataTransferDescDescNoRealloc(xcuf_descriptor *to, xcuf_descriptor *from,
                                               unsigned mode, const char *file, int line) {
  assign(to, from, mode, file, line);
}

void _FortranACUFDataTransferCstDesc(xcuf_descriptor *to, xcuf_descriptor *from, unsigned mode,
                                     const char *file, int line) {
  assign(to, from, mode, file, line);
}

void _FortranACUFDataTransferDescDesc(xcuf_descriptor *to, xcuf_descriptor *from, unsigned mode,
                                      const char *file, int line) {
  bool are_allocatable =
      to->attribute == XCUF_CFI_attribute_allocatable && from->attribute == to->attribute;
  if (are_allocatable && !from->base && !XCUF_IS_OBSERVED) {
    /* nvfortran goes on, and programs copy arrays that only some of their options allocate. */
    static _Atomic bool has_warned;
    if (to->base && !atomic_exchange(&has_warned, true))
      fprintf(stderr, "%s:%d: warning: nothing is copied from an array that is not allocated\n",
              file, line);
    return;
  }
  bool reallocate = to->attribute == XCUF_CFI_attribute_allocatable && to->rank == from->rank &&
                    (!to->base || !xcuf_same_shape(to, from));
  if (!reallocate) {
    assign(to, from, mode, file, line);
    return;
  }
  if (!from->base && from->attribute)
    xcuf_fatal(file, line, "a data transfer names a variable that is not allocated");
  /* In `a = a(2:)` the right-hand side is about to be freed. */
  char *staged = NULL;
  xcuf_descriptor_storage storage;
  if (to->base && xcuf_may_overlap(to, from)) {
    statement at = {mode, xcuf_transfer_stream(to->base, from->base), file, line};
    staged = stage(from, from, &at);
    from = xcuf_packed_like(&storage, from, staged);
  }
  /* Managed memory is right for any CUDA allocatable that has lost its allocator index. */
  xcuf_reallocate_like(to, from, mode == XCUF_DEVICE_TO_HOST ? XCUF_HOST : XCUF_MANAGED, file,
                       line);
  assign(to, from, mode, file, line);
  free(staged);
}

void _FortranACUFDataTransferGlobalDescDesc(xcuf_descriptor *to, xcuf_descriptor *from,
                                            unsigned mode, const char *file, int line) {
  _FortranACUFDataTransferDescDesc(to, from, mode, file, line);
}

void _FortranACUFDataTransferPtrPtr(void *to, void *from, size_t bytes, unsigned mode,
                                    const char *file, int line) {
  if (bytes == 0 || (to == from && to)) return;
  xcuf_descriptor target = {.base = to, .element_bytes = bytes};
  xcuf_descriptor source = {.base = from, .element_bytes = bytes};
  assign(&target, &source, mode, file, line);
}

void _FortranACUFDataTransferPtrDesc(void *to, xcuf_descriptor *from, size_t bytes, unsigned mode,
                                     const char *file, int line) {
  size_t available = xcuf_elements(from) * from->element_bytes;
  if (bytes > available)
    xcuf_fatal(file, line, "a data transfer takes %zu bytes from an array of %zu", bytes,
               available);
  if (xcuf_is_contiguous(from)) {
    _FortranACUFDataTransferPtrPtr(to, from->base, bytes, mode, file, line);
    return;
  }
  statement at = {mode, xcuf_transfer_stream(to, from->base), file, line};
  char *staged = stage(from, from, &at);
  _FortranACUFDataTransferPtrPtr(to, staged, bytes, mode, file, line);
  free(staged);
}

void _FortranACUFMemsetDescriptor(xcuf_descriptor *to, void *value, const char *file, int line) {
  xcuf_descriptor scalar = {.base = value, .element_bytes = to->element_bytes, .type = to->type};
  assign(to, &scalar, XCUF_HOST_TO_DEVICE, file, line);
}
