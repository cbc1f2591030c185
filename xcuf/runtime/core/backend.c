/* The choice of a back end. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core.h"

#pragma weak xcuf_unified_memory

_Atomic int xcuf_open_captures;
static const xcuf_backend *_Atomic chosen;

static const xcuf_image *image_without_ptx(void) {
  for (xcuf_module *module = xcuf_modules(); module; module = module->next) {
    const xcuf_image *image = module->image;
    if (image->ptx || module->fatbin.data) continue;
    if (image->kernel_count || image->variable_count) return image;
  }
  return NULL;
}

static const xcuf_backend *with_unified_memory_checked(const xcuf_backend *gpu) {
  for (int device = 0; &xcuf_unified_memory && device < gpu->device_count; device++) {
    int reaches = 0;
    gpu->attribute(device, XCUF_DevAttrPageableMemoryAccess, &reaches);
    if (!reaches)
      xcuf_fatal(NULL, 0,
                 "the program was built with -gpu=unified, but GPU %d cannot reach the host's "
                 "memory; build it with -gpu=managed, or set XCUF_DEVICE=cpu",
                 device);
  }
  return gpu;
}

static const xcuf_backend *choose(void) {
  if (xcuf_check_open) return xcuf_check_open();
  const char *wish = getenv("XCUF_DEVICE");
  if (!wish) wish = "";
  if (strcmp(wish, "cpu") == 0) return xcuf_cpu_open();
  bool forced = strcmp(wish, "gpu") == 0;
  if (*wish && !forced) xcuf_fatal(NULL, 0, "XCUF_DEVICE is '%s', but must be cpu or gpu", wish);

  const char *absence;
  const xcuf_backend *gpu = xcuf_gpu_open(&absence);
  if (!gpu) {
    if (forced) xcuf_fatal(NULL, 0, "XCUF_DEVICE is gpu, but there is no GPU: %s", absence);
    return xcuf_cpu_open();
  }
  const xcuf_image *image = image_without_ptx();
  if (!image) return with_unified_memory_checked(gpu);
  if (forced)
    xcuf_fatal(NULL, 0, "XCUF_DEVICE is gpu, but %s was built without GPU code", image->source);
  fprintf(stderr, "xcuf: note: running on the CPU, because %s was built without GPU code\n",
          image->source);
  return xcuf_cpu_open();
}

static void choose_once(void) {
  const xcuf_backend *backend = choose();
  chosen = backend->capture_begin ? backend : xcuf_add_graphs(backend);
}

const xcuf_backend *xcuf_device(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!chosen) pthread_once(&once, choose_once);
  return chosen;
}

int xcuf_synchronize_device(int device) {
  int current = xcuf_host.device;
  xcuf_host.device = device;
  int error = xcuf_device()->synchronize();
  xcuf_host.device = current;
  if (device != current && !error) error = xcuf_device()->activate();
  return error;
}

int32_t xcuf_on_gpu(void) { return xcuf_device()->is_gpu; }

bool xcuf_is_capturing(xcuf_stream stream) {
  int status = XCUF_StreamCaptureStatusNone;
  if (xcuf_open_captures) xcuf_device()->capture_status(stream, &status);
  return status != XCUF_StreamCaptureStatusNone;
}
