/* Allocation, transfers and the host API. These run on the CPU and on the driver's double. */
#include "harness.h"
#include "base/table.h"

enum { NX = 7, NY = 5, NZ = 4, CELLS = NX * NY * NZ, WIDEST = 24 };
static const int extents[3] = {NX, NY, NZ};

static void release(void *address) { _FortranACUFMemFree(address, XCUF_MEMORY_DEVICE, HERE); }

static int allocate(xcuf_descriptor *array, ptrdiff_t extent, const xcuf_descriptor *errmsg) {
  array->dim[0] = (xcuf_dimension){-2, extent, 0};
  return _FortranACUFAllocatableAllocate(array, NULL, NULL, true, errmsg, HERE, false);
}

static int deallocate(xcuf_descriptor *array) {
  return _FortranACUFAllocatableDeallocate(array, true, NULL, HERE);
}

static xcuf_descriptor *random_section(char *base, size_t bytes, const int counts[3]) {
  xcuf_descriptor *array = array_of(base, XCUF_CFI_type_struct, bytes, 3, NX, NY, NZ);
  for (int i = 0; i < 3; i++) {
    int step = counts[i] > 1 ? 1 + random_below((extents[i] - 1) / (counts[i] - 1)) : 1;
    int reach = (counts[i] - 1) * step, first = random_below(extents[i] - reach);
    bool backward = random_below(4) == 0;
    section(array, i, backward ? first + reach : first, counts[i], backward ? -step : step);
  }
  return array;
}

static ptrdiff_t offset_of(const xcuf_descriptor *array, const char *origin, size_t element) {
  ptrdiff_t offset = array->base - origin;
  for (int i = 0; i < array->rank; i++) {
    offset += (ptrdiff_t)(element % (size_t)array->dim[i].extent) * array->dim[i].stride;
    element /= (size_t)array->dim[i].extent;
  }
  return offset;
}

/* Host to device, device to host, within one device array, and a scalar to the device. */
CASE(random_sections_agree_with_element_by_element_assignment) {
  static const size_t sizes[] = {1, 2, 3, 4, 8, 16, WIDEST};
  char host[CELLS * WIDEST], model[sizeof host], source[sizeof host], got[sizeof host];
  char *device = device_memory(sizeof host);
  for (int round = 0; round < 1200; round++) {
    int form = round % 4, counts[3];
    size_t bytes = sizes[random_below(XCUF_COUNT(sizes))];
    for (int i = 0; i < 3; i++)
      counts[i] = random_below(2) ? extents[i] : 1 + random_below(extents[i]);
    int variety = form == 3 && random_below(2) ? 1 : 256;
    for (size_t i = 0; i < sizeof host; i++) {
      host[i] = (char)(77 + random_below(variety));
      got[i] = (char)random_below(256);
    }
    to_device(device, got, sizeof got);
    char *to_origin = form == 1 ? host : device, *from_origin = form % 3 ? device : host;
    memcpy(model, form == 1 ? host : got, sizeof model);
    memcpy(source, form % 3 ? got : host, sizeof source);
    xcuf_descriptor *to = random_section(to_origin, bytes, counts);
    xcuf_descriptor *from = random_section(from_origin, bytes, counts);
    if (form == 3) from->rank = 0;
    for (size_t i = 0; i < xcuf_elements(to); i++)
      memcpy(model + offset_of(to, to_origin, i), source + offset_of(from, from_origin, i), bytes);
    _FortranACUFDataTransferDescDesc(to, from, (unsigned)form % 3, HERE);
    to_host(got, to_origin, sizeof got);
    OK(memcmp(got, model, sizeof got));
  }
  release(device);
}

CASE(long_copies_and_fills_reach_every_element) {
  enum { COUNT = 700001 };
  double *host = calloc(COUNT, sizeof *host), *device = device_memory(COUNT * sizeof *host);
  xcuf_descriptor *all = array_of(device, XCUF_CFI_type_double, 8, 1, COUNT);
  for (int round = 0; round < 2; round++) {
    double value = round ? 0 : 1.25;
    _FortranACUFMemsetDescriptor(all, &value, HERE);
    to_host(host, device, COUNT * sizeof *host);
    for (int i = 0; i < COUNT; i++) CHECK(host[i] == value);
  }
  release(device);
  free(host);
}

CASE(transfers_convert_numbers_and_pad_text) {
  void *device = device_memory(64);
  xcuf_descriptor *complexes = array_of(device, XCUF_CFI_type_double_Complex, 16, 1, 2);
  _FortranACUFDataTransferCstDesc(complexes, INTEGER(int32_t, -3), XCUF_HOST_TO_DEVICE, HERE);
  double parts[4];
  to_host(parts, device, sizeof parts);
  CHECK(parts[0] == -3 && parts[1] == 0 && parts[2] == -3 && parts[3] == 0);
  float singles[2];
  _FortranACUFDataTransferDescDesc(array_of(singles, XCUF_CFI_type_float, 4, 1, 2), complexes,
                                   XCUF_DEVICE_TO_HOST, HERE);
  CHECK(singles[0] == -3 && singles[1] == -3);

  _FortranACUFDataTransferDescDesc(array_of(device, XCUF_CFI_type_char, 4, 1, 2),
                                   array_of("ab", XCUF_CFI_type_char, 2, 0), 0, HERE);
  char text[8];
  to_host(text, device, 8);
  OK(memcmp(text, "ab  ab  ", 8));
  release(device);
}

CASE(assignment_reallocates_and_takes_the_bounds) {
  int values[5] = {1, 2, 3, 4, 5};
  xcuf_descriptor *device = allocatable(XCUF_DEVICE, INT32, 4, 1);
  xcuf_descriptor *host = allocatable(XCUF_HOST, INT32, 4, 1);
  xcuf_descriptor *source = array_of(values, INT32, 4, 1, 2);
  _FortranACUFDataTransferDescDesc(device, source, XCUF_HOST_TO_DEVICE, HERE);
  source->dim[0] = (xcuf_dimension){-1, 5, 4};
  _FortranACUFDataTransferDescDesc(device, source, XCUF_HOST_TO_DEVICE, HERE);
  EQUAL(device->dim[0].lower, -1);
  xcuf_descriptor *tail = section(array_of(device->base, INT32, 4, 1, 5), 0, 2, 3, 1);
  _FortranACUFDataTransferDescDesc(device, tail, XCUF_DEVICE_TO_DEVICE, HERE);
  _FortranACUFDataTransferGlobalDescDesc(host, device, XCUF_DEVICE_TO_HOST, HERE);
  EQUAL(host->dim[0].extent, 3);
  OK(memcmp(host->base, values + 2, 12));
  free(host->base);
  OK(deallocate(device));
}

CASE(allocate_sets_stat_and_errmsg) {
  char message[200];
  xcuf_descriptor *errmsg = array_of(message, XCUF_CFI_type_char, sizeof message, 0);
  xcuf_descriptor *array = allocatable(XCUF_DEVICE, INT64, 8, 1);
  EQUAL(allocate(array, INT64_C(1) << 50, errmsg), XCUF_CFI_ERROR_MEM_ALLOCATION);
  const char *start = "cannot allocate 9007199254740992 bytes of device memory: out of memory (";
  OK(memcmp(message, start, strlen(start)));
  EQUAL(message[199], ' ');
  EQUAL(xcuf_cudaGetLastError(), XCUF_ErrorMemoryAllocation);
  EQUAL(allocate(array, INT64_C(1) << 61, NULL), XCUF_CFI_ERROR_MEM_ALLOCATION); /* wraps to 0 */
  EQUAL(deallocate(array), XCUF_CFI_ERROR_BASE_ADDR_NULL);
  OK(allocate(array, -4, NULL));
  CHECK(array->base && array->dim[0].extent == 0);
  EQUAL(allocate(array, 1, NULL), XCUF_CFI_ERROR_BASE_ADDR_NOT_NULL);
  OK(deallocate(array));
}

CASE(a_pointer_is_deallocated_only_whole) {
  xcuf_descriptor *pointer = allocatable(XCUF_HOST, INT32, 4, 1);
  pointer->attribute = XCUF_CFI_attribute_pointer;
  OK(allocate(pointer, 4, NULL));
  pointer->extra = 0; /* as after pointer assignment */
  pointer->base += 4;
  EQUAL(deallocate(pointer), XCUF_CFI_INVALID_DESCRIPTOR);
  pointer->base -= 4;
  OK(deallocate(pointer));
  CHECK(!pointer->base);
}

CASE(source_and_default_values_reach_every_kind_of_memory) {
  for (xcuf_memory kind = XCUF_PINNED; kind <= XCUF_MANAGED; kind++) {
    int got[6];
    bool pinned;
    xcuf_descriptor *array = allocatable(kind, INT32, 4, 1);
    array->dim[0].extent = 6;
    OK(_FortranACUFAllocatableAllocateSource(array, INTEGER(int32_t, 9), NULL, &pinned, false, NULL,
                                             HERE, false));
    EQUAL(pinned, kind == XCUF_PINNED);
    if (kind != XCUF_DEVICE) EQUAL(((int *)array->base)[5], 9);
    OK(deallocate(array));

    array = allocatable(kind, XCUF_CFI_type_struct, 8, 1);
    array->extra |= 1;
    array->dim[1].lower = 1; /* the addendum's type */
    OK(allocate(array, 3, NULL));
    to_host(got, array->base, sizeof got);
    CHECK(got[0] == 7 && got[2] == 7 && got[4] == 7);
    OK(deallocate(array));
  }
}

CASE(the_device_sees_each_change_to_a_module_descriptor) {
  static xcuf_descriptor_storage cpu_copy, seen;
  xcuf_descriptor *shadow = allocatable(XCUF_DEVICE, INT32, 4, 1);
  add_variable("cells", shadow, &cpu_copy, 48);
  void *copy = _FortranACUFGetDeviceAddress(shadow, HERE);
  EQUAL(_FortranACUFGetDeviceAddress(&shadow->dim, HERE), (char *)copy + 24);
  OK(allocate(shadow, 12, NULL));
  to_host(&seen, copy, 48);
  OK(memcmp(&seen, shadow, 48));
  OK(deallocate(shadow));
  to_host(&seen, copy, 48);
  CHECK(!seen.descriptor.base);
}

CASE(symbol_copies_go_to_the_device_and_stay_in_bounds) {
  static int shadow[4], cpu_copy[4];
  add_variable("table", shadow, cpu_copy, sizeof shadow);
  int values[2] = {5, 6}, got[4];
  xcuf_descriptor *symbol = array_of(shadow, INT32, 4, 1, 4);
  xcuf_descriptor *source = array_of(values, INT32, 4, 1, 2);
  OK(xcuf_cudaMemcpyToSymbol(symbol, source, 2, INTEGER(int32_t, 2), NULL));
  EQUAL(xcuf_cudaMemcpyToSymbol(symbol, source, 2, INTEGER(int32_t, 3), NULL), 1);
  OK(xcuf_cudaMemcpyFromSymbol(array_of(got, INT32, 4, 1, 4), symbol, 4, NULL, NULL));
  CHECK(got[1] == 0 && got[2] == 5 && got[3] == 6 && shadow[3] == 0);
}

CASE(the_copy_functions_count_elements) {
  int64_t host[12], got[12] = {0}, stream;
  for (int i = 0; i < 12; i++) host[i] = i;
  void *memory = device_memory(sizeof host);
  xcuf_descriptor *device = array_of(memory, INT64, 8, 0), *back = array_of(got, INT64, 8, 0);
  xcuf_descriptor *source = array_of(host + 1, INT64, 8, 0);
  OK(xcuf_cudaStreamCreate(&stream));
  OK(xcuf_cudaMemset(device, INTEGER(int32_t, -5), 12));
  OK(xcuf_cudaMemcpy2DAsync(device, 3, source, 4, 2, 3, INTEGER(int64_t, stream), NULL));
  OK(xcuf_cudaMemcpyAsync(back, device, 9, INTEGER(int32_t, 2), INTEGER(int64_t, stream)));
  OK(xcuf_cudaStreamSynchronize(INTEGER(int64_t, stream)));
  OK(memcmp(got, (int64_t[]){1, 2, -5, 5, 6, -5, 9, 10, -5, 0}, 80));
  EQUAL(xcuf_cudaMemcpy(back, device, 13, NULL), XCUF_ErrorInvalidValue);
  EQUAL(xcuf_cudaMemcpy(back, device, -1, NULL), XCUF_ErrorInvalidValue);
  EQUAL(xcuf_cudaMemcpy(back, device, 1, INTEGER(int32_t, 9)), XCUF_ErrorInvalidMemcpyDirection);
  EQUAL(xcuf_cudaMemcpy2D(back, 1, device, 4, 2, 2, NULL), XCUF_ErrorInvalidPitchValue);
  OK(xcuf_cudaStreamDestroy(stream));
  OK(xcuf_cudaFree(&memory));
  EQUAL(xcuf_cudaFree(&memory), XCUF_ErrorInvalidValue);
}

CASE(reductions_follow_strides_and_fortran_on_empty_arrays) {
  float values[6] = {1, -8, __builtin_nanf(""), 4, 2, 0.5f};
  void *device = device_memory(sizeof values);
  to_device(device, values, sizeof values);
  xcuf_descriptor *matrix = array_of(device, XCUF_CFI_type_float, 4, 2, 2, 3);
  CHECK(xcuf_maxval_f32(matrix) == 4 && xcuf_minval_f32(matrix) == -8);
  CHECK(xcuf_sum_f32(section(matrix, 0, 1, 1, 1)) == -3.5f);
  section(matrix, 1, 0, 0, 1);
  CHECK(xcuf_sum_f32(matrix) == 0 && xcuf_maxval_f32(matrix) == -__FLT_MAX__);
  release(device);
}

CASE(partial_results_reuse_one_buffer) {
  void *first = xcuf_partials(800, HERE);
  EQUAL(xcuf_partials(16, HERE), first);
  to_device(first, (double[]){1.5, 2.5}, 16);
  CHECK(((const double *)xcuf_read_partials(16, NULL, HERE))[1] == 2.5);
  OK(xcuf_cudaDeviceReset());
  to_device(xcuf_partials(16, HERE), (double[]){3.5}, 8);
  CHECK(*(const double *)xcuf_read_partials(8, NULL, HERE) == 3.5);
  OK(xcuf_cudaDeviceReset());
}

CASE(deallocation_after_a_reset_is_harmless) {
  xcuf_descriptor *array = allocatable(XCUF_DEVICE, INT32, 4, 1);
  int64_t before, during, after, total;
  OK(xcuf_cudaMemGetInfo(&before, &total));
  OK(allocate(array, 1000, NULL));
  void *local = device_memory(96);
  OK(xcuf_cudaMemGetInfo(&during, &total));
  OK(xcuf_cudaDeviceReset());
  OK(xcuf_cudaMemGetInfo(&after, &total));
  CHECK(before - during == 4096 && after == before);
  OK(deallocate(array));
  release(local);
}

CASE(the_hash_table_agrees_with_an_array) {
  static char keys[300];
  void *model[sizeof keys] = {0};
  xcuf_table table = {0};
  for (int round = 0; round < 50000; round++) {
    int i = random_below(sizeof keys);
    void *value = random_below(2) ? &keys[random_below(sizeof keys)] : NULL;
    EQUAL(value ? xcuf_table_put(&table, &keys[i], value) : xcuf_table_remove(&table, &keys[i]),
          model[i]);
    model[i] = value;
  }
  CHECK(table.capacity <= 1024);
  free(table.slots);
}

SCENARIO(allocation_fails_without_stat) {
  _FortranACUFMemAlloc((size_t)1 << 55, XCUF_MEMORY_DEVICE, "user.cuf", 12);
}

SCENARIO(transfer_from_a_shorter_array) {
  int two[2] = {0};
  _FortranACUFDataTransferDescDesc(array_of(device_memory(12), INT32, 4, 1, 3),
                                   array_of(two, INT32, 4, 1, 2), 0, "user.cuf", 7);
}

SCENARIO(transfer_from_a_null_pointer) {
  xcuf_descriptor *from = allocatable(XCUF_DEVICE, INT32, 4, 1);
  from->attribute = XCUF_CFI_attribute_pointer;
  _FortranACUFDataTransferDescDesc(allocatable(XCUF_HOST, INT32, 4, 1), from, 1, "user.cuf", 8);
}

SCENARIO(image_from_a_later_release) {
  _FortranACUFRegisterModule(&(xcuf_image){.version = XCUF_ABI_VERSION + 1});
}

SCENARIO(report_the_back_end) { puts(xcuf_on_gpu() ? "gpu" : "cpu"); }
