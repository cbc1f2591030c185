/* What translated PTX calls on the CPU, beyond the services for Fortran's kernels. */
#include <stdio.h>
#include <stdlib.h>

#include "../../cpu/block.h"
#include "ptx.h"

#define KERNEL (xcuf_own_worker->launch->kernel)

static _Noreturn void end(const char *problem, const char *detail) {
  xcuf_pool_halt();
  xcuf_fatal(NULL, 0, "kernel %s from %s %s%s", xcuf_source_name(KERNEL),
             KERNEL->module->image->source, problem, detail);
}

void xcuf_ptx_unsupported(const char *what) {
  end("needs a GPU, and this program is on the CPU, where xcuf cannot run ", what);
}

void xcuf_ptx_trap(void) { end("stopped the program with a trap", ""); }

bool xcuf_ptx_is_in_kernel(void) { return xcuf_own_worker && xcuf_own_worker->launch; }

/* A thread's variables lie between this frame and the top of its fiber's stack. A kernel that runs
 * as loops has no fiber, and is taken to have as much stack in use as a fiber may. */
bool xcuf_ptx_is_local(u64 address) {
  enum { STACK_BYTES = 512 << 10 };
  const xcuf_fiber *fiber = xcuf_own_worker->on_fibers ? xcuf_own_worker->running : NULL;
  u64 frame = (u64)__builtin_frame_address(0);
  bool has_stack = fiber && fiber != &xcuf_own_worker->home;
  return address >= frame && address < (has_stack ? (u64)fiber : frame + STACK_BYTES);
}

u64 xcuf_ptx_grid_state(void) {
  return xcuf_own_worker->launch->cooperative ? (u64)xcuf_grid_state() : 0;
}

/* Every atomic, fence and volatile access comes here. The checks would not see the order that it
 * gives to the accesses of a Fortran kernel. */
void xcuf_ptx_yield(void) {
  if (XCUF_IS_OBSERVED && !KERNEL->module->fatbin.data)
    end("cannot be checked: ", "it calls a __device__ function that has an atomic, a fence or a "
                               "volatile access. Build without --check");
  xcuf_yield();
}

void ptx_malloc(void **parameters, void *result) { *(void **)result = malloc(ARGUMENT(size_t, 0)); }
void ptx_free(void **parameters, void *result) { (void)result, free(ARGUMENT(void *, 0)); }

void ptx___assertfail(void **parameters, void *result) {
  (void)result;
  xcuf_pool_halt();
  xcuf_fatal(ARGUMENT(char *, 1), ARGUMENT(int, 2), "the assertion '%s' failed in %s",
             ARGUMENT(char *, 0), ARGUMENT(char *, 3));
}

/* The values lie side by side, each aligned to its size. */
#define NEXT(type) (values = xcuf_round_up(values, sizeof(type)) + sizeof(type), ((type *)values)[-1])

void ptx_vprintf(void **parameters, void *result) {
  const char *rest = ARGUMENT(char *, 0);
  uintptr_t values = ARGUMENT(uintptr_t, 1);
  int count = 0;
  flockfile(stdout);
  while (*rest) {
    size_t length = *rest == '%' ? 1 + strspn(rest + 1, "#0- +123456789.*hlztj") : 0;
    char kind = rest[length], format[64] = "", *end = format;
    if (!length || !kind || !strchr("cdiouxXpsaAeEfFgG", kind) || length > 20) {
      putchar(*rest);
      rest += 1 + (length == 1 && kind == '%');
      continue;
    }
    for (length++; length--; rest++)
      end += *rest == '*' && end < format + 24 ? sprintf(end, "%d", NEXT(int)) : (*end = *rest, 1);
    count++;
    if (strchr("aAeEfFgG", kind))
      printf(format, NEXT(double));
    else if (strpbrk(format, "lztjps"))
      printf(format, NEXT(u64));
    else
      printf(format, NEXT(int));
  }
  fflush(stdout);
  funlockfile(stdout);
  *(int *)result = count;
}
