/* Every function of the driver that the double does not define only logs its name. */
#include "gpu/driver_functions.h"

unsigned note(const char *name, const char *format, ...);

#define DEFAULT(name, ...)                                                                         \
  __attribute__((weak)) unsigned name(void) { return note(#name, ""); }
XCUF_DRIVER_FUNCTIONS(DEFAULT)
