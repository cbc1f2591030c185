/* Stands in for the runtime. Like a device, its launch can read only managed descriptors. */
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  void *base;
  int64_t element_bytes, header, lower_bound, extent, stride;
} descriptor;

enum { MOST_ALIVE = 4 };
static void *alive[MOST_ALIVE];

static void **entry_of(void *address) {
  for (int i = 0; i < MOST_ALIVE; i++)
    if (alive[i] == address) return &alive[i];
  puts(address ? "not a managed descriptor" : "too many managed descriptors");
  exit(1);
}

void *_FortranACUFAllocDescriptor(size_t bytes, const char *file, int line) {
  assert(bytes >= sizeof(descriptor) && file && line);
  return *entry_of(NULL) = malloc(bytes);
}

void _FortranACUFFreeDescriptor(descriptor *box, const char *file, int line) {
  if (!box) return;
  *entry_of(box) = NULL;
  free(box);
}

void _FortranACUFLaunchKernel(void *kernel, int64_t gx, int64_t gy, int64_t gz, int64_t bx,
                              int64_t by, int64_t bz, void *stream, int shared, void **params) {
  descriptor *box = *(descriptor **)params[0];
  printf("%d\n", box ? (int)((descriptor *)*entry_of(box))->extent : -1);
}

void kernel(void) {}

/* Its descriptor is on the host, and has the extent 9. */
void route(descriptor *box, descriptor *variable, void *data, int64_t trips);

int main(void) {
  descriptor box = {.base = &box, .element_bytes = 4, .header = 1L << 32, .extent = 9, .stride = 4};
  route(&box, &box, &box, 50);
  for (int i = 0; i < MOST_ALIVE; i++)
    if (alive[i]) puts("leaked");
}
