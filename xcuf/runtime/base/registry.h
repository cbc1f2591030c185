/* The records of the kernels and variables that object files register. */
#ifndef XCUF_REGISTRY_H
#define XCUF_REGISTRY_H

#include "base.h"

/* The GPU code of a file that nvcc compiled. Its image has no PTX, and may lack some symbols. */
typedef struct xcuf_fatbin {
  const void *data; /* NULL for a file of xcuf's */
  size_t bytes;
  bool is_linked; /* by the back end, with the PTX of other files; otherwise libcudart loads it */
} xcuf_fatbin;

typedef struct xcuf_module {
  const xcuf_image *image;
  xcuf_fatbin fatbin;
  struct xcuf_module *next;
  struct xcuf_symbol *symbols;
  void *loaded[XCUF_MAX_DEVICES]; /* the back end's linked code, by device */
} xcuf_module;

typedef enum { XCUF_SYMBOL_KERNEL, XCUF_SYMBOL_VARIABLE, XCUF_SYMBOL_MANAGED } xcuf_symbol_kind;

typedef struct xcuf_symbol {
  xcuf_symbol_kind kind;
  const char *name;
  xcuf_module *module;
  struct xcuf_symbol *next;
  void *host; /* the stub, the shadow or the companion pointer */
  size_t size;
  const xcuf_kernel *kernel;
  const xcuf_kernel_sizes *sizes; /* NULL in an image of version 1 */
  struct xcuf_specialization *specialization; /* of a kernel, or NULL */
  void *cpu_copy;
  _Atomic int dynamic_shared_limit;         /* on the CPU; 0 until the program sets it */
  void *_Atomic resolved[XCUF_MAX_DEVICES]; /* the back end's function or address, by device */
  _Atomic uint64_t occupancy[XCUF_MAX_DEVICES]; /* the last question and its answer; see launch.c */
  _Atomic uint64_t located;                     /* the devices whose copy xcuf_locate knows */
  _Atomic uint64_t stale;                       /* those whose copy of a descriptor is old */
} xcuf_symbol;

/* The first of all modules, in the order of registration. */
xcuf_module *xcuf_modules(void);

xcuf_symbol *xcuf_find_kernel(const void *stub);

/* The variable whose shadow holds `address`, or NULL. */
xcuf_symbol *xcuf_find_variable(const void *address);

#endif
