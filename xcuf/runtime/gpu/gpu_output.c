/* The driver writes a kernel's output to C's stdout when the host waits, while Fortran's unit 6
 * has a buffer of its own. Flushing each at the right time keeps a redirected output in order. */
#include <stdio.h>

#include "gpu.h"

enum { OUTPUT_UNIT = 6 };

/* Flang's runtime. */
void *_FortranAioBeginFlush(int unit, const char *file, int line);
void _FortranAioEnableHandlers(void *statement, bool has_iostat, bool has_err, bool has_end,
                               bool has_eor, bool has_iomsg);
int _FortranAioEndIoStatement(void *statement);

static _Atomic bool kernels_print;

void xcuf_gpu_expect_output(void) { kernels_print = true; }

void xcuf_gpu_flush_host_output(void) {
  if (!kernels_print) return;
  void *statement = _FortranAioBeginFlush(OUTPUT_UNIT, NULL, 0);
  _FortranAioEnableHandlers(statement, true, false, false, false, false);
  _FortranAioEndIoStatement(statement);
}

int xcuf_gpu_after_wait(int error) {
  if (kernels_print) fflush(stdout);
  return error;
}
