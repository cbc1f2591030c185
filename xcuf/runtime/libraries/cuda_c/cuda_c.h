/* Objects that nvcc compiled. The linker routes their calls of libcudart through this library.
 *
 * Their kernels and variables are registered like Fortran's. On the CPU, what runs is their PTX,
 * which was translated to C at the link. On a GPU libcudart has them, unless they are relocatable
 * code that the back end links with Fortran's PTX. */
#ifndef XCUF_CUDA_C_H
#define XCUF_CUDA_C_H

#include "../../include/xcuf_abi.h"

/* The CPU form of one fatbin. */
typedef struct xcuf_translation {
  xcuf_image image;
  uint64_t checksum;   /* the fatbin as a little-endian number, modulo 2^64 - 59 */
  int target;          /* of its PTX, such as 75 */
  const char *problem; /* why the image lacks a kernel or a variable */
  struct xcuf_translation *next;
} xcuf_translation;

/* ---- registration.c -------------------------------------------------------------------------- */

/* Called before nvcc's constructors. The code has its static shared variables in the
 * `shared_bytes` that come before xcuf_thread.shared. */
void xcuf_add_translations(xcuf_translation *each, size_t count, size_t shared_bytes, bool prints);

/* In place of the function that `nvcc -dlink` writes for a relocatable object. `linked` is that
 * one, or NULL if the back end is to link the object. */
typedef void xcuf_register_linked(void (*names)(void *), const void *wrapper, void *, void *);
void xcuf_register_relocatable(void (*names)(void *), const void *wrapper, void *id, void *keep,
                               xcuf_register_linked *linked);

#define XCUF_RELOCATABLE(name, linked)                                                             \
  xcuf_register_linked __real_##name;                                                              \
  void __wrap_##name(void (*names)(void *), const void *wrapper, void *id, void *keep) {           \
    xcuf_register_relocatable(names, wrapper, id, keep, linked);                                   \
  }

/* Ends the program, which is on the CPU and needs what a translation lacks. */
struct xcuf_symbol;
_Noreturn void xcuf_lacks_translation(const struct xcuf_symbol *symbol);

/* ---- calls.c --------------------------------------------------------------------------------- */

/* Makes the current device's context libcudart's too. On the CPU it ends the program. */
void xcuf_enter_libcudart(const char *what);

/* Stands for any function of libcudart: none takes a real, or more than this on the stack. */
typedef struct xcuf_stack {
  long words[32];
} xcuf_stack;
typedef long xcuf_any_call(long, long, long, long, long, long, xcuf_stack);

/* For a function that xcuf lacks. libcudart's would only return an error on the CPU, which few
 * programs test. There `on_cpu` takes its place, unless that is NULL. */
#define XCUF_GUARD(name, on_cpu)                                                                   \
  xcuf_any_call __real_##name;                                                                     \
  long __wrap_##name(long a, long b, long c, long d, long e, long f, xcuf_stack rest) {            \
    xcuf_any_call *call = (xcuf_any_call *)on_cpu;                                                 \
    if (!call || xcuf_on_gpu()) xcuf_enter_libcudart(#name), call = __real_##name;                 \
    return call(a, b, c, d, e, f, rest);                                                           \
  }

/* The `on_cpu` of a hint. */
int xcuf_ignore_hint(void);

#endif
