/* What the files of the CPU back end share. */
#ifndef XCUF_CPU_H
#define XCUF_CPU_H

#include <pthread.h>

#include "../base/backend.h"

enum { XCUF_CACHE_LINE = 64 };

/* ---- pool.c ---------------------------------------------------------------------------------- */

typedef void xcuf_task(const void *argument, int64_t first, int64_t end);

/* The number of system threads that share a job, the caller included. */
int xcuf_pool_size(void);

/* Runs `task` on ranges that cover 0 to `count`, and returns when all are done. */
void xcuf_parallel_for(int64_t count, xcuf_task *task, const void *argument);

/* For a task: has `finish` called once this thread has run its last range of the job. Only the
 * latest function counts. Returns false, and does nothing, outside xcuf_parallel_for. */
bool xcuf_pool_defer(void (*finish)(void));

/* Starts a system thread with a stack that suits kernels. */
bool xcuf_start_thread(pthread_t *thread, void *(*body)(void *), void *argument);

/* For a task that is about to end the program: lets the other threads finish what they are doing,
 * as they may be printing. Returns in the first thread that calls it, and never in the others. */
void xcuf_pool_halt(void);

/* ---- fiber.c --------------------------------------------------------------------------------- */

typedef struct xcuf_fiber {
  void *stack_pointer;
  const void *stack; /* the lowest address and the size, for the address sanitizer */
  size_t stack_bytes;
  struct xcuf_fiber *next;
} xcuf_fiber;

/* A fiber that runs `body` when it is first resumed. The body never returns. */
xcuf_fiber *xcuf_fiber_create(void (*body)(void));

/* Suspends `from`, which is running, and resumes `to`. For the system thread's own stack, `from`
 * may be any zeroed record. */
void xcuf_fiber_switch(xcuf_fiber *from, xcuf_fiber *to);

/* ---- block.c --------------------------------------------------------------------------------- */

/* Runs the blocks first <= n < end of a launch on this system thread. */
void xcuf_run_blocks(const xcuf_launch *launch, int64_t first, int64_t end);

/* ---- fault.c --------------------------------------------------------------------------------- */

/* xcuf_run_blocks, which ends early if a thread faults, and does nothing once one has. */
void xcuf_run_guarded(const xcuf_launch *launch, int64_t first, int64_t end);

/* The error that such a fault leaves for all later work and waits, or success. */
int xcuf_cpu_fault(void);

const char *xcuf_source_name(const xcuf_symbol *kernel);

/* ---- cooperative.c --------------------------------------------------------------------------- */

/* Whether blocks of the launch may wait for each other. */
bool xcuf_is_cooperative(const xcuf_launch *launch);
int xcuf_run_cooperative(const xcuf_launch *launch, int64_t blocks);

/* The calling block's part in a grid barrier. */
void xcuf_wait_for_grid(void);

/* A word for code that makes such a barrier by itself. It is 0 when the launch starts. */
uint64_t *xcuf_grid_state(void);

/* ---- cpu_stream.c ---------------------------------------------------------------------------- */

/* Work is done by the time that it is submitted, so a stream is only a handle to be checked. */
int xcuf_cpu_check_stream(xcuf_stream stream);

/* The same, for work that has to be on the stream's own device. */
int xcuf_cpu_check_own_stream(xcuf_stream stream);

void xcuf_cpu_add_streams(xcuf_backend *backend);

/* ---- cpu_memory.c ---------------------------------------------------------------------------- */

/* Of each device. */
size_t xcuf_cpu_memory_size(void);
void xcuf_cpu_add_memory(xcuf_backend *backend);

/* ---- cpu_variables.c ------------------------------------------------------------------------- */

/* How many devices the CPU appears as. */
int xcuf_cpu_device_count(void);

int xcuf_cpu_variable_address(xcuf_symbol *variable, void **address);

/* Between these two, device code sees the current device's module variables. */
void xcuf_cpu_enter_device(void);
void xcuf_cpu_leave_device(void);

#endif
