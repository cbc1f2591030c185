/* Fibers for x86-64. swapcontext makes a system call for the signal mask, and costs a hundred
 * times as much as saving the six registers that a call must preserve. */
#include <sys/mman.h>

#include "cpu.h"

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define WITH_ADDRESS_SANITIZER
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(WITH_ADDRESS_SANITIZER)
#include <sanitizer/common_interface_defs.h>
#define SANITIZED 1
#else
#define SANITIZED 0
#endif

enum {
  /* CUDA's limit on a thread's local memory, and room for Flang's I/O. Only the pages that a
   * kernel touches cost memory. */
  STACK_BYTES = (512 + 128) << 10,
  GUARD_BYTES = 64 << 10,
  /* A guard costs two of the 65,530 mappings that Linux gives a process by default. */
  MAX_GUARDS = 8192,
  SAVED_REGISTERS = 6,
};

/* Saves the running stack's pointer in *save, and continues on `resume`. */
void xcuf_swap_stack(void **save, void *resume) __attribute__((visibility("hidden")));

/* Where a new fiber first resumes: it calls r12 with r13 as the argument. */
void xcuf_enter_fiber(void) __attribute__((visibility("hidden")));

__asm__(".pushsection .text\n"
        ".globl xcuf_swap_stack, xcuf_enter_fiber\n"
        ".hidden xcuf_swap_stack, xcuf_enter_fiber\n"
        ".type xcuf_swap_stack, @function\n"
        ".p2align 4\n"
        "xcuf_swap_stack:\n"
        "  pushq %rbp; pushq %rbx; pushq %r12; pushq %r13; pushq %r14; pushq %r15\n"
        "  movq %rsp, (%rdi)\n"
        "  movq %rsi, %rsp\n"
        "  popq %r15; popq %r14; popq %r13; popq %r12; popq %rbx; popq %rbp\n"
        "  ret\n"
        ".size xcuf_swap_stack, . - xcuf_swap_stack\n"
        ".type xcuf_enter_fiber, @function\n"
        "xcuf_enter_fiber:\n"
        "  .cfi_startproc\n"
        "  .cfi_undefined rip\n"
        "  movq %r13, %rdi\n"
        "  callq *%r12\n"
        "  ud2\n"
        "  .cfi_endproc\n"
        ".size xcuf_enter_fiber, . - xcuf_enter_fiber\n"
        ".popsection");

#if SANITIZED
static _Thread_local xcuf_fiber *just_left;
#endif

/* The sanitizer tells the bounds of the stack that was left, which for the system thread's own
 * stack are not known in any other way. */
static void arrive(void *fake_stack) {
#if SANITIZED
  __sanitizer_finish_switch_fiber(fake_stack, &just_left->stack, &just_left->stack_bytes);
#else
  (void)fake_stack;
#endif
}

static void begin(void (*body)(void)) {
  arrive(NULL);
  body();
}

void xcuf_fiber_switch(xcuf_fiber *from, xcuf_fiber *to) {
  void *fake_stack = NULL;
#if SANITIZED
  just_left = from;
  __sanitizer_start_switch_fiber(&fake_stack, to->stack, to->stack_bytes);
#endif
  xcuf_swap_stack(&from->stack_pointer, to->stack_pointer);
  arrive(fake_stack);
}

xcuf_fiber *xcuf_fiber_create(void (*body)(void)) {
  static _Atomic unsigned created;
  unsigned number = created++;
  size_t bytes = GUARD_BYTES + STACK_BYTES;
  char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) {
    xcuf_pool_halt();
    xcuf_fatal(NULL, 0, "out of memory for the stacks of a kernel's threads");
  }
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  if (number < MAX_GUARDS) mprotect(memory, GUARD_BYTES, PROT_NONE);

  /* Tops at the same offset in their pages would all compete for the same few cache sets. */
  size_t stagger = number * 5 % 56 * XCUF_CACHE_LINE;
  xcuf_fiber *fiber = (xcuf_fiber *)(memory + bytes - stagger - XCUF_CACHE_LINE);
  /* The frame that xcuf_swap_stack pops: r15, r14, r13, r12, rbx, rbp, and the return address. */
  uintptr_t *frame = (uintptr_t *)fiber - SAVED_REGISTERS - 1;
  frame[2] = (uintptr_t)body;
  frame[3] = (uintptr_t)begin;
  frame[SAVED_REGISTERS] = (uintptr_t)xcuf_enter_fiber;
  *fiber = (xcuf_fiber){frame, memory + GUARD_BYTES, STACK_BYTES, NULL};
  return fiber;
}
