/* Module variables, when the CPU appears as several devices.
 *
 * Each device has its own copy of a variable, but device code is linked against one address. So
 * kernels take turns, and a launch works on that address: the device's bytes are copied there
 * first, and those that the kernel changed are copied back. The other bytes must be left, because
 * the kernel may have changed the device's own copy through an argument. */
#include <string.h>

#include "cpu.h"

enum { CHUNK_BYTES = 256 };

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER, allocating = PTHREAD_MUTEX_INITIALIZER;

int xcuf_cpu_device_count(void) {
  static _Atomic int count;
  if (!count) count = xcuf_setting("XCUF_DEVICES", XCUF_MAX_DEVICES, 1);
  return count;
}

/* A copy for each device, and last one of the bytes with which the running kernel started. */
static char *copy_of(xcuf_symbol *variable, int index) {
  size_t size = xcuf_round_up(variable->size, CHUNK_BYTES);
  if (!variable->resolved[0]) {
    pthread_mutex_lock(&allocating);
    if (!variable->resolved[0]) {
      char *block = xcuf_new(1, ((size_t)xcuf_cpu_device_count() + 1) * size + CHUNK_BYTES);
      char *copies = (char *)xcuf_round_up((uintptr_t)block, CHUNK_BYTES);
      for (int device = 0; device < xcuf_cpu_device_count(); device++)
        memcpy(copies + (size_t)device * size, variable->cpu_copy, variable->size);
      variable->resolved[0] = copies;
    }
    pthread_mutex_unlock(&allocating);
  }
  return (char *)variable->resolved[0] + (size_t)index * size;
}

int xcuf_cpu_variable_address(xcuf_symbol *variable, void **address) {
  *address = xcuf_cpu_device_count() > 1 ? copy_of(variable, xcuf_host.device) : variable->cpu_copy;
  return XCUF_Success;
}

static void for_each_variable(void (*visit)(char *working, char *own, char *start, size_t bytes)) {
  for (xcuf_module *module = xcuf_modules(); module; module = module->next)
    for (xcuf_symbol *symbol = module->symbols; symbol; symbol = symbol->next)
      if (symbol->kind == XCUF_SYMBOL_VARIABLE && symbol->cpu_copy)
        visit(symbol->cpu_copy, copy_of(symbol, xcuf_host.device),
              copy_of(symbol, xcuf_cpu_device_count()), symbol->size);
}

static void copy_in(char *working, char *own, char *start, size_t bytes) {
  memcpy(start, own, bytes);
  memcpy(working, start, bytes);
}

static void copy_out(char *working, char *own, char *start, size_t bytes) {
  for (size_t first = 0; first < bytes; first += CHUNK_BYTES) {
    size_t end = bytes - first < CHUNK_BYTES ? bytes : first + CHUNK_BYTES;
    if (memcmp(working + first, start + first, end - first) == 0) continue;
    for (size_t i = first; i < end; i++)
      if (working[i] != start[i]) own[i] = working[i];
  }
}

void xcuf_cpu_enter_device(void) {
  if (xcuf_cpu_device_count() == 1) return;
  pthread_mutex_lock(&turn);
  for_each_variable(copy_in);
}

void xcuf_cpu_leave_device(void) {
  if (xcuf_cpu_device_count() == 1) return;
  for_each_variable(copy_out);
  pthread_mutex_unlock(&turn);
}
