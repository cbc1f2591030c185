/* Runs the kernels whose threads are loops, and tells them which instructions they may use. */
#include "block.h"

int32_t xcuf_cpu_level;

/* The features are those that cpu-multiversion compiles for. */
__attribute__((constructor)) static void find_cpu_level(void) {
#define HAS __builtin_cpu_supports
  __builtin_cpu_init();
  bool v3 = HAS("avx2") && HAS("fma") && HAS("bmi") && HAS("bmi2");
  bool v4 = v3 && HAS("avx512f") && HAS("avx512vl") && HAS("avx512dq") && HAS("avx512bw");
  int level = v4 ? 4 : v3 ? 3 : 1, limit = xcuf_setting("XCUF_CPU_LEVEL", 4, level);
  xcuf_cpu_level = limit < level ? limit : level;
}

void xcuf_prefetch(const char *address, int64_t bytes) {
  enum { LINE = 64 };
  for (int64_t offset = -(int64_t)((uintptr_t)address % LINE); offset < bytes; offset += LINE)
    __builtin_prefetch(address + offset);
}

/* The states of a kernel's summary. That of a procedure holds the last search that came by. */
enum { UNKNOWN, WAITS = -1, NEVER_WAITS = -2 };

static bool may_wait(xcuf_callees *procedure, int64_t search) {
  if (!procedure) return true;
  if (procedure->state == search) return false;
  procedure->state = search;
  for (int64_t i = 0; i < procedure->count; i++)
    if (may_wait(procedure->callees[i], search)) return true;
  return false;
}

static bool calls_what_may_wait(xcuf_callees *kernel) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static int64_t searches;
  int64_t state = __atomic_load_n(&kernel->state, __ATOMIC_RELAXED);
  if (state == UNKNOWN) {
    pthread_mutex_lock(&lock);
    state = NEVER_WAITS;
    searches++;
    for (int64_t i = 0; i < kernel->count; i++)
      if (may_wait(kernel->callees[i], searches)) state = WAITS;
    __atomic_store_n(&kernel->state, state, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&lock);
  }
  return state == WAITS;
}

/* Runs the blocks left <= x < right of the line whose y and z are in xcuf_thread. */
static void run_rows(const xcuf_loop_form *form, void **params, int64_t left, int64_t right) {
  const int32_t *block = xcuf_thread.geometry.block;
  int64_t joined = form->row_length / block[0];
  if (!joined || (form->pitch && form->pitch != block[0])) joined = 1;
  int64_t band = form->sweep ? right - left : joined;
  for (int64_t start = left; start < right; start += band) {
    int64_t stop = start + band < right ? start + band : right;
    for (int32_t z = 0; z < block[2]; z++)
      for (int32_t y = 0; y < block[1]; y++)
        for (int64_t x = start; x < stop; x += joined) {
          xcuf_thread.thread[1] = y;
          xcuf_thread.thread[2] = z;
          xcuf_thread.block[0] = (int32_t)x;
          form->run(params, (int32_t)(stop - x < joined ? stop - x : joined) * block[0]);
        }
  }
}

void xcuf_run_loop_form(void **params, const xcuf_geometry *geometry, int64_t first, int64_t end,
                        char *shared, char *scratch) {
  (void)shared, (void)scratch;
  const xcuf_loop_form *form = xcuf_own_worker->launch->kernel->kernel->loop_form;
  if (form->callees && calls_what_may_wait(form->callees)) {
    xcuf_run_on_fibers(xcuf_own_worker, first, end);
    return;
  }
  int axis = form->row_axis;
  if (axis) { /* Each block still gets one number, though another. */
    xcuf_geometry *own = &xcuf_thread.geometry;
    own->grid[0] = geometry->grid[axis], own->grid[axis] = geometry->grid[0];
    own->block[0] = geometry->block[axis], own->block[axis] = geometry->block[0];
    geometry = own;
  }
  while (first < end) {
    xcuf_split_index(first, geometry->grid, xcuf_thread.block);
    int64_t left = xcuf_thread.block[0], right = left + (end - first);
    if (right > geometry->grid[0]) right = geometry->grid[0];
    if (form->row_length) run_rows(form, params, left, right);
    for (int64_t x = left; x < right && !form->row_length; x++) {
      xcuf_thread.block[0] = (int32_t)x;
      form->run(params, geometry->block[0]);
    }
    first += right - left;
  }
}
