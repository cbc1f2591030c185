/* The services for device code that do not involve other threads of the block. */
#include <stdatomic.h>
#include <time.h>

#include "cpu.h"

/* Flang's runtime. */
_Noreturn void _FortranAStopStatement(int code, bool is_error, bool quiet);
_Noreturn void _FortranAStopStatementText(const char *text, size_t length, bool is_error,
                                          bool quiet);

void xcuf_threadfence(void) { atomic_thread_fence(memory_order_seq_cst); }

int64_t xcuf_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

void xcuf_stop(int32_t code, bool is_error, bool quiet) {
  xcuf_pool_halt();
  _FortranAStopStatement(code, is_error, quiet);
}

void xcuf_stop_text(const char *text, size_t length, bool is_error, bool quiet) {
  xcuf_pool_halt();
  _FortranAStopStatementText(text, length, is_error, quiet);
}
