/* Runs blocks on one system thread, and implements block barriers.
 *
 * A fiber runs one thread after another, and a further fiber is needed only when a thread waits.
 * So a kernel that never waits costs one call a thread. Threads take turns in a fixed order, which
 * makes a block's behaviour repeatable. */
#include "block.h"

#include <stdlib.h>
#include <string.h>

_Thread_local xcuf_context xcuf_thread;
_Thread_local xcuf_worker *xcuf_own_worker;
size_t xcuf_shared_margin;

enum { MEMORY_ALIGNMENT = 128, SCRATCH_THREADS = 64, MAX_POLLS = 4096 };

/* ---- Workers. Those of ended system threads are kept, with their stacks, for the next ones. -- */

static pthread_mutex_t spare_lock = PTHREAD_MUTEX_INITIALIZER;
static xcuf_worker *spare_workers;
static pthread_key_t worker_key;

static void keep_worker(void *ended) {
  xcuf_worker *worker = ended;
  pthread_mutex_lock(&spare_lock);
  worker->next = spare_workers;
  spare_workers = worker;
  pthread_mutex_unlock(&spare_lock);
  xcuf_own_worker = NULL;
}

static void create_key(void) { pthread_key_create(&worker_key, keep_worker); }

static xcuf_worker *adopt_worker(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_key);
  pthread_mutex_lock(&spare_lock);
  xcuf_worker *worker = spare_workers;
  if (worker) spare_workers = worker->next;
  pthread_mutex_unlock(&spare_lock);
  if (!worker) worker = xcuf_new(1, sizeof *worker);
  pthread_setspecific(worker_key, worker);
  return xcuf_own_worker = worker;
}

static _Noreturn void fail(const xcuf_worker *worker, const char *problem) {
  xcuf_pool_halt();
  const xcuf_symbol *kernel = worker->launch->kernel;
  const int32_t *block = xcuf_thread.block;
  xcuf_fatal(NULL, 0, "in block (%d,%d,%d) of kernel %s from %s: %s", block[0] + 1, block[1] + 1,
             block[2] + 1, kernel->name, kernel->module->image->source, problem);
}

static _Noreturn void stuck(const xcuf_worker *worker, const char *problem) {
  XCUF_NOTIFY(block_is_stuck());
  fail(worker, problem);
}

xcuf_worker *xcuf_fiber_worker(void) {
  xcuf_worker *worker = xcuf_own_worker;
  if (!worker || !worker->launch)
    xcuf_fatal(NULL, 0, "a barrier or warp function was called outside a kernel");
  if (!worker->on_fibers) fail(worker, "a kernel that was compiled to loops tried to wait");
  return worker;
}

/* ---- Scheduling ------------------------------------------------------------------------------ */

static void run_threads(void);

static void select_thread(xcuf_worker *worker, int thread) {
  worker->current = thread;
  memcpy(xcuf_thread.thread, worker->thread[thread].index, sizeof xcuf_thread.thread);
}

static void switch_to(xcuf_worker *worker, xcuf_fiber *next) {
  xcuf_fiber *running = worker->running;
  if (next == running) return;
  worker->running = next;
  xcuf_fiber_switch(running, next);
}

static xcuf_fiber *take_idle_fiber(xcuf_worker *worker) {
  xcuf_fiber *fiber = worker->idle;
  if (!fiber) return xcuf_fiber_create(run_threads);
  worker->idle = fiber->next;
  return fiber;
}

static bool has_ready(const xcuf_worker *worker) {
  return worker->ready_head != worker->ready_tail;
}

/* Selects what runs next, and returns its fiber. */
static xcuf_fiber *next_fiber(xcuf_worker *worker) {
  if (has_ready(worker)) {
    select_thread(worker, worker->ready[worker->ready_head++ % XCUF_MAX_THREADS]);
    return worker->thread[worker->current].fiber;
  }
  if (worker->started < worker->threads) return take_idle_fiber(worker);
  if (worker->returned < worker->threads)
    stuck(worker, "deadlock: a warp function waits for lanes that are at a barrier or at another "
                  "warp function, so it can never complete");
  return &worker->home;
}

void xcuf_suspend(xcuf_worker *worker) {
  worker->thread[worker->current].fiber = worker->running;
  switch_to(worker, next_fiber(worker));
}

/* A warp function without a mask waits until the other lanes can go no further. One that polls for
 * long enough is taken to wait for those very lanes. */
static void give_up_on_polling_lanes(xcuf_worker *worker) {
  int index = worker->current / XCUF_WARP_SIZE;
  xcuf_warp *warp = &worker->warps[index];
  warp->polls = warp->in_warp_function ? warp->polls + 1 : 0;
  if (warp->polls < MAX_POLLS) return;
  uint32_t at_barrier = warp->at_barrier;
  warp->at_barrier = warp->live & ~warp->in_warp_function;
  xcuf_settle_warp(worker, index);
  warp->at_barrier = at_barrier;
  warp->polls = 0;
}

void xcuf_yield(void) {
  xcuf_worker *worker = xcuf_own_worker;
  if (!worker || !worker->on_fibers) return;
  XCUF_NOTIFY(thread_polls());
  give_up_on_polling_lanes(worker);
  xcuf_make_ready(worker, worker->current);
  worker->thread[worker->current].fiber = worker->running;
  /* The thread that is being waited for may not have started. */
  switch_to(worker,
            worker->started < worker->threads ? take_idle_fiber(worker) : next_fiber(worker));
}

/* ---- Barriers -------------------------------------------------------------------------------- */

static void complete_barrier(xcuf_worker *worker) {
  XCUF_NOTIFY(barrier_completes());
  if (worker->grid_arrivals) {
    if (worker->grid_arrivals != worker->arrived)
      stuck(worker, "deadlock: some threads wait for the grid and others for the block, so neither "
                    "barrier can ever complete");
    xcuf_wait_for_grid();
  }
  worker->barrier_votes = worker->votes;
  worker->barrier_size = worker->arrived;
  worker->arrived = worker->votes = worker->grid_arrivals = 0;
  for (int first = 0; first < worker->threads; first += XCUF_WARP_SIZE) {
    xcuf_warp *warp = &worker->warps[first / XCUF_WARP_SIZE];
    for (uint32_t lanes = warp->at_barrier; lanes; lanes &= lanes - 1)
      xcuf_make_ready(worker, first + __builtin_ctz(lanes));
    warp->at_barrier = 0;
  }
}

/* After the current thread has returned or reached the barrier. */
static void release_others(xcuf_worker *worker) {
  int warp = worker->current / XCUF_WARP_SIZE;
  if (worker->warps[warp].in_warp_function) xcuf_settle_warp(worker, warp);
  if (worker->arrived && worker->arrived + worker->returned == worker->threads)
    complete_barrier(worker);
}

static uint32_t own_lane_bit(const xcuf_worker *worker) {
  return UINT32_C(1) << worker->current % XCUF_WARP_SIZE;
}

/* The totals stay valid while the thread runs: no later barrier can complete without it. */
static xcuf_worker *wait_at_barrier(int32_t predicate) {
  xcuf_worker *worker = xcuf_fiber_worker();
  worker->arrived++;
  worker->votes += predicate != 0;
  worker->warps[worker->current / XCUF_WARP_SIZE].at_barrier |= own_lane_bit(worker);
  release_others(worker);
  xcuf_suspend(worker);
  return worker;
}

void xcuf_syncthreads(void) { wait_at_barrier(0); }

int32_t xcuf_syncthreads_count(int32_t predicate) {
  return wait_at_barrier(predicate)->barrier_votes;
}

int32_t xcuf_syncthreads_or(int32_t predicate) { return xcuf_syncthreads_count(predicate) != 0; }

int32_t xcuf_syncthreads_and(int32_t predicate) {
  const xcuf_worker *worker = wait_at_barrier(predicate);
  return worker->barrier_votes == worker->barrier_size;
}

void xcuf_syncgrid(void) {
  xcuf_worker *worker = xcuf_fiber_worker();
  if (!worker->launch->cooperative)
    fail(worker, "a grid barrier needs a kernel with attributes(grid_global)");
  worker->grid_arrivals++;
  wait_at_barrier(0);
}

/* ---- Running --------------------------------------------------------------------------------- */

/* The body of every fiber. It is resumed from the idle list only to start a thread. */
static void run_threads(void) {
  xcuf_worker *worker = xcuf_own_worker;
  for (;;) {
    do {
      select_thread(worker, worker->started++);
      worker->launch->kernel->kernel->thread(worker->launch->params);
      worker->returned++;
      worker->warps[worker->current / XCUF_WARP_SIZE].live &= ~own_lane_bit(worker);
      release_others(worker);
    } while (!has_ready(worker) && worker->started < worker->threads);
    xcuf_fiber *next = next_fiber(worker);
    worker->running->next = worker->idle;
    worker->idle = worker->running;
    switch_to(worker, next);
  }
}

static void run_block_on_fibers(xcuf_worker *worker) {
  worker->started = worker->returned = 0;
  for (int first = 0; first < worker->threads; first += XCUF_WARP_SIZE) {
    int lanes = worker->threads - first;
    worker->warps[first / XCUF_WARP_SIZE].live =
        lanes < XCUF_WARP_SIZE ? (UINT32_C(1) << lanes) - 1 : UINT32_MAX;
  }
  worker->running = &worker->home;
  switch_to(worker, take_idle_fiber(worker));
}

void xcuf_split_index(int64_t number, const int32_t extents[3], int32_t index[3]) {
  index[0] = (int32_t)(number % extents[0]);
  index[1] = (int32_t)(number / extents[0] % extents[1]);
  index[2] = (int32_t)(number / extents[0] / extents[1]);
}

static char *reserve(const xcuf_worker *worker, xcuf_buffer *buffer, size_t bytes) {
  if (bytes > buffer->bytes) {
    free(buffer->start);
    buffer->bytes = xcuf_round_up(bytes, MEMORY_ALIGNMENT);
    buffer->start = aligned_alloc(MEMORY_ALIGNMENT, buffer->bytes);
    if (!buffer->start) fail(worker, "out of memory for the block's variables");
  }
  return buffer->start;
}

static void provide_memory(xcuf_worker *worker) {
  const xcuf_kernel *kernel = worker->launch->kernel->kernel;
  size_t fixed = xcuf_round_up((size_t)kernel->static_shared_bytes, MEMORY_ALIGNMENT);
  size_t dynamic = (size_t)xcuf_thread.geometry.dynamic_shared_bytes;
  size_t shared = fixed + xcuf_round_up(dynamic, MEMORY_ALIGNMENT);
  size_t threads = xcuf_round_up((size_t)worker->threads, SCRATCH_THREADS);
  size_t scratch = kernel->loop == xcuf_run_loop_form ? 0 : (size_t)kernel->scratch_per_thread;
  size_t bytes = shared + threads * scratch;
  /* On a GPU an access a little beyond the requested shared memory goes unnoticed, and programs
   * depend on that by mistake, so the default limit's worth is always there. */
  if (bytes < XCUF_CpuMaxSharedMemoryPerBlock) bytes = XCUF_CpuMaxSharedMemoryPerBlock;
  xcuf_thread.shared = reserve(worker, &worker->memory, xcuf_shared_margin + bytes);
  xcuf_thread.shared += xcuf_shared_margin;
  xcuf_thread.dynamic_shared = xcuf_thread.shared + fixed;
  xcuf_thread.scratch = xcuf_thread.shared + shared;
}

char *xcuf_block_memory(int32_t index, int64_t bytes) {
  xcuf_worker *worker = xcuf_own_worker;
  if (index >= worker->buffer_count) {
    xcuf_buffer *more = xcuf_new((size_t)index + 1, sizeof *more);
    for (int i = 0; i < worker->buffer_count; i++) more[i] = worker->buffers[i];
    free(worker->buffers);
    worker->buffers = more;
    worker->buffer_count = index + 1;
  }
  return reserve(worker, &worker->buffers[index], bytes > 0 ? (size_t)bytes : 1);
}

void xcuf_run_on_fibers(xcuf_worker *worker, int64_t first, int64_t end) {
  const xcuf_geometry *geometry = &worker->launch->geometry;
  worker->on_fibers = true;
  if (memcmp(worker->shape, geometry->block, sizeof worker->shape) != 0) {
    memcpy(worker->shape, geometry->block, sizeof worker->shape);
    for (int i = 0; i < worker->threads; i++)
      xcuf_split_index(i, worker->shape, worker->thread[i].index);
  }
  for (int64_t block = first; block < end; block++) {
    xcuf_split_index(block, geometry->grid, xcuf_thread.block);
    XCUF_NOTIFY(block_starts());
    run_block_on_fibers(worker);
    XCUF_NOTIFY(block_ends());
  }
}

/* Loops over a block of one thread are that thread, and the worker's own stack can be its fiber. */
static void let_only_thread_wait(xcuf_worker *worker) {
  worker->on_fibers = true;
  worker->started = 1;
  worker->returned = 0;
  worker->warps[0].live = 1;
  worker->running = &worker->home;
  select_thread(worker, 0);
}

void xcuf_run_blocks(const xcuf_launch *launch, int64_t first, int64_t end) {
  xcuf_worker *worker = xcuf_own_worker ? xcuf_own_worker : adopt_worker();
  const xcuf_geometry *geometry = &launch->geometry;
  const xcuf_kernel *kernel = launch->kernel->kernel;
  worker->launch = launch;
  worker->threads = geometry->block[0] * geometry->block[1] * geometry->block[2];
  xcuf_thread.geometry = *geometry;
  provide_memory(worker);

  if (kernel->loop) {
    if (worker->threads == 1) let_only_thread_wait(worker);
    kernel->loop(launch->params, geometry, first, end, xcuf_thread.shared, xcuf_thread.scratch);
  } else {
    xcuf_run_on_fibers(worker, first, end);
  }
  worker->launch = NULL;
  worker->on_fibers = false;
}
