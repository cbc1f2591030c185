/* What nvcc's constructors call. They run before a back end is chosen, so both xcuf's registry and
 * libcudart are told. */
#include "../../core/core.h"
#include "../../cpu/block.h"
#include "../../gpu/gpu.h"
#include "cuda_c.h"

/* As in CUDA's fatbinary_section.h. The second version is that of `nvcc -dlink`. */
enum { PRELINKED = 2 };
typedef struct wrapper {
  int magic, version;
  const uint64_t *fatbin;
} wrapper;

/* Either part may be NULL. */
typedef struct handle {
  xcuf_module *own;
  void *libcudarts;
} handle;

void *__real___cudaRegisterFatBinary(const wrapper *);
void __real___cudaRegisterFatBinaryEnd(void *), __real___cudaUnregisterFatBinary(void *);
void __real___cudaRegisterFunction(void *, const char *, char *, char *, int, void *, void *,
                                   void *, void *, void *);
typedef void register_variable(void *, void *, char *, const char *, int, size_t, int, int);
register_variable __real___cudaRegisterVar, __real___cudaRegisterManagedVar;
char __real___cudaInitModule(void *);

static xcuf_translation *unclaimed;

void xcuf_add_translations(xcuf_translation *each, size_t count, size_t shared_bytes, bool prints) {
  for (; count--; each++) each->next = unclaimed, unclaimed = each;
  if (shared_bytes > xcuf_shared_margin) xcuf_shared_margin = shared_bytes;
  if (prints) xcuf_gpu_expect_output();
}

/* Two objects with the same fatbin get one translation each. */
static xcuf_translation *claim(const uint64_t *words, size_t count) {
  static xcuf_translation none = {{XCUF_ABI_VERSION, "an object of nvcc's"},
                                  .problem = "xcuf did not find that among the files to link"};
  uint64_t checksum = 0;
  while (count--) checksum = ((unsigned __int128)checksum << 64 | words[count]) % -UINT64_C(59);
  xcuf_translation **link = &unclaimed;
  while (*link && (*link)->checksum != checksum) link = &(*link)->next;
  xcuf_translation *found = *link;
  if (found) *link = found->next;
  return found ? found : &none;
}

static handle *new_handle(const wrapper *code, bool is_linked) {
  handle *made = xcuf_new(1, sizeof *made);
  if (code->version == PRELINKED) return made;
  /* The header has two words, of which the second is the size of the rest. */
  size_t bytes = 2 * sizeof *code->fatbin + code->fatbin[1];
  made->own = _FortranACUFRegisterModule(claim(code->fatbin, bytes / sizeof *code->fatbin));
  made->own->fatbin = (xcuf_fatbin){code->fatbin, bytes, is_linked};
  return made;
}

void xcuf_register_relocatable(void (*names)(void *), const void *code, void *id, void *keep,
                               xcuf_register_linked *linked) {
  names(new_handle(code, !linked));
  if (linked) linked(names, code, id, keep);
}

handle *__wrap___cudaRegisterFatBinary(const wrapper *code) {
  handle *made = new_handle(code, false);
  made->libcudarts = __real___cudaRegisterFatBinary(code);
  return made;
}

void __wrap___cudaRegisterFatBinaryEnd(handle *file) {
  __real___cudaRegisterFatBinaryEnd(file->libcudarts);
}

void __wrap___cudaUnregisterFatBinary(handle *file) {
  __real___cudaUnregisterFatBinary(file->libcudarts);
}

void xcuf_lacks_translation(const xcuf_symbol *symbol) {
  const xcuf_translation *file = (const xcuf_translation *)symbol->module->image;
  xcuf_pool_halt();
  xcuf_fatal(NULL, 0, "%s from %s needs a GPU, and this program is on the CPU: %s", symbol->name,
             file->image.source, file->problem);
}

static void run_untranslated(void **params) {
  (void)params;
  xcuf_lacks_translation(xcuf_own_worker->launch->kernel);
}

void __wrap___cudaRegisterFunction(handle *file, const char *stub, char *function, char *name,
                                   int limit, void *a, void *b, void *c, void *d, void *e) {
  static const xcuf_kernel untranslated = {.thread = run_untranslated};
  static const xcuf_kernel_sizes no_sizes;
  if (file->libcudarts)
    __real___cudaRegisterFunction(file->libcudarts, stub, function, name, limit, a, b, c, d, e);
  if (!file->own) return;
  _FortranACUFRegisterFunction((void **)file->own, stub, name);
  xcuf_symbol *kernel = xcuf_find_kernel(stub);
  if (!kernel->kernel) kernel->kernel = &untranslated, kernel->sizes = &no_sizes;
}

void __wrap___cudaRegisterVar(handle *file, void *shadow, char *variable, const char *name,
                              int is_extern, size_t size, int is_constant, int is_global) {
  if (file->libcudarts)
    __real___cudaRegisterVar(file->libcudarts, shadow, variable, name, is_extern, size, is_constant,
                             is_global);
  if (file->own && !is_extern)
    _FortranACUFRegisterVariable((void **)file->own, shadow, name, (int64_t)size);
}

void __wrap___cudaRegisterManagedVar(handle *file, void *pointer, char *variable, const char *name,
                                     int is_extern, size_t size, int is_constant, int is_global) {
  if (file->libcudarts)
    __real___cudaRegisterManagedVar(file->libcudarts, pointer, variable, name, is_extern, size,
                                    is_constant, is_global);
  if (file->own)
    _FortranACUFRegisterManagedVariable((void **)file->own, pointer, name, (int64_t)size);
}

static void point_to_managed(void) {
  for (xcuf_module *module = xcuf_modules(); module; module = module->next) {
    if (!module->fatbin.data) continue;
    for (xcuf_symbol *each = module->symbols; each; each = each->next) {
      if (each->kind != XCUF_SYMBOL_MANAGED || xcuf_is_libcudarts(each)) continue;
      if (!xcuf_on_gpu() && !each->cpu_copy) xcuf_lacks_translation(each);
      if (xcuf_on_gpu())
        xcuf_require(xcuf_device()->variable_address(each, each->host),
                     "finding a managed variable", NULL, 0);
    }
    if (!xcuf_on_gpu()) _FortranACUFInitModule((void **)module);
  }
}

/* Host code calls this before it first uses a __managed__ variable. */
char __wrap___cudaInitModule(handle *file) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, point_to_managed);
  return file && file->libcudarts && xcuf_on_gpu() ? __real___cudaInitModule(file->libcudarts) : 1;
}
