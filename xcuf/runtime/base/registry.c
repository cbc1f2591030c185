/* The kernels and variables that object files register, and their lookup by host address. */
#include "registry.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "table.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static xcuf_module *first_module, **module_tail = &first_module;
static xcuf_table kernels;

/* Sorted by address when a lookup needs it, so that an address inside a shadow can be found. */
static struct {
  xcuf_symbol **items;
  size_t count, capacity;
  bool sorted;
} variables;

xcuf_module *xcuf_modules(void) { return first_module; }

void *_FortranACUFRegisterModule(void *data) {
  const xcuf_image *image = data;
  if (image->version < 1 || image->version > XCUF_ABI_VERSION)
    xcuf_fatal(NULL, 0,
               "an object file has device code of format %lld, and this runtime reads up to %d: "
               "link with the xcuf that compiled it, or a later one",
               (long long)image->version, XCUF_ABI_VERSION);
  xcuf_module *module = xcuf_new(1, sizeof *module);
  module->image = image;
  pthread_mutex_lock(&lock);
  *module_tail = module;
  module_tail = &module->next;
  pthread_mutex_unlock(&lock);
  return module;
}

static xcuf_symbol *add_symbol(void **handle, xcuf_symbol_kind kind, const char *name, void *host,
                               int64_t size) {
  xcuf_module *module = (xcuf_module *)handle;
  const xcuf_image *image = module->image;
  xcuf_symbol *symbol = xcuf_new(1, sizeof *symbol);
  symbol->kind = kind;
  symbol->name = name;
  symbol->module = module;
  symbol->host = host;
  symbol->size = (size_t)size;
  if (kind == XCUF_SYMBOL_KERNEL) {
    for (int64_t i = 0; i < image->kernel_count && !symbol->kernel; i++)
      if (strcmp(image->kernels[i].name, name) == 0) symbol->kernel = &image->kernels[i];
    if (symbol->kernel && image->version >= 2 && image->kernel_sizes)
      symbol->sizes = &image->kernel_sizes[symbol->kernel - image->kernels];
  } else {
    for (int64_t i = 0; i < image->variable_count && !symbol->cpu_copy; i++)
      if (strcmp(image->variables[i].name, name) == 0)
        symbol->cpu_copy = image->variables[i].address;
  }
  symbol->next = module->symbols;
  module->symbols = symbol;
  if (!symbol->kernel && !symbol->cpu_copy && !module->fatbin.data)
    xcuf_fatal(NULL, 0, "%s registers '%s', which its device code lacks", image->source, name);
  return symbol;
}

void _FortranACUFRegisterFunction(void **module, const char *stub, char *name) {
  xcuf_symbol *kernel = add_symbol(module, XCUF_SYMBOL_KERNEL, name, (void *)stub, 0);
  pthread_mutex_lock(&lock);
  xcuf_table_put(&kernels, stub, kernel);
  pthread_mutex_unlock(&lock);
}

void _FortranACUFRegisterVariable(void **module, char *shadow, const char *name, int64_t size) {
  xcuf_symbol *variable = add_symbol(module, XCUF_SYMBOL_VARIABLE, name, shadow, size);
  pthread_mutex_lock(&lock);
  if (variables.count == variables.capacity) {
    variables.capacity = 2 * variables.capacity + 16;
    xcuf_symbol **items = xcuf_new(variables.capacity, sizeof *items);
    if (variables.count) memcpy(items, variables.items, variables.count * sizeof *items);
    free(variables.items);
    variables.items = items;
  }
  variables.items[variables.count++] = variable;
  variables.sorted = false;
  pthread_mutex_unlock(&lock);
}

void _FortranACUFRegisterManagedVariable(void **module, void **companion, const char *name,
                                         int64_t size) {
  add_symbol(module, XCUF_SYMBOL_MANAGED, name, companion, size);
}

xcuf_symbol *xcuf_find_kernel(const void *stub) {
  pthread_mutex_lock(&lock);
  xcuf_symbol *kernel = xcuf_table_get(&kernels, stub);
  pthread_mutex_unlock(&lock);
  return kernel;
}

/* A variable of size zero sorts before another at the same address, so the search finds that. */
static int compare_shadows(const void *left, const void *right) {
  const xcuf_symbol *a = *(xcuf_symbol *const *)left, *b = *(xcuf_symbol *const *)right;
  if (a->host != b->host) return (uintptr_t)a->host < (uintptr_t)b->host ? -1 : 1;
  return (a->size > b->size) - (a->size < b->size);
}

xcuf_symbol *xcuf_find_variable(const void *address) {
  pthread_mutex_lock(&lock);
  if (!variables.sorted && variables.count)
    qsort(variables.items, variables.count, sizeof *variables.items, compare_shadows);
  variables.sorted = true;
  size_t low = 0, high = variables.count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if ((uintptr_t)variables.items[middle]->host <= (uintptr_t)address)
      low = middle + 1;
    else
      high = middle;
  }
  xcuf_symbol *variable = low ? variables.items[low - 1] : NULL;
  pthread_mutex_unlock(&lock);
  if (!variable) return NULL;
  size_t offset = (uintptr_t)address - (uintptr_t)variable->host;
  return offset == 0 || offset < variable->size ? variable : NULL;
}
