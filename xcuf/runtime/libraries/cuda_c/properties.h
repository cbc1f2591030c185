/* cudaGetDeviceProperties on the CPU. Each release of CUDA lays the record out anew, so this is
 * compiled at the link, with the toolkit's header. It fills what all releases have. */
#include <driver_types.h>
#include <string.h>

#include "../../cudafor/api.h"

#define IN_EVERY_RELEASE(X)                                                                        \
  X(totalGlobalMem) X(sharedMemPerBlock) X(memPitch) X(totalConstMem) X(textureAlignment)          \
  X(sharedMemPerMultiprocessor) X(sharedMemPerBlockOptin) X(regsPerBlock) X(warpSize)              \
  X(regsPerMultiprocessor) X(maxThreadsPerBlock) X(maxThreadsPerMultiProcessor)                    \
  X(maxBlocksPerMultiProcessor) X(major) X(minor) X(multiProcessorCount) X(memoryBusWidth)         \
  X(l2CacheSize) X(canMapHostMemory) X(pciBusID) X(unifiedAddressing) X(managedMemory)             \
  X(concurrentManagedAccess) X(cooperativeLaunch)

static int xcuf_get_properties(struct cudaDeviceProp *to, int device) {
  xcuf_cudaDeviceProp from;
  xcuf_identity identity;
  int error = xcuf_cudaGetDeviceProperties(&from, device);
  if (error) return error;
  xcuf_device()->identify(device, &identity);
#define FIELD(name) .name = from.name,
  *to = (struct cudaDeviceProp){
      .maxThreadsDim = {from.maxThreadsDim1, from.maxThreadsDim2, from.maxThreadsDim3},
      .maxGridSize = {from.maxGridSize1, from.maxGridSize2, from.maxGridSize3},
      IN_EVERY_RELEASE(FIELD)};
  strcpy(to->name, identity.name);
  memcpy(&to->uuid, identity.uuid, sizeof to->uuid);
  return XCUF_Success;
}
