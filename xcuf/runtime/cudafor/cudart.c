/* The C names of the CUDA runtime API, for programs that declare their own bind(C) interfaces and
 * count on nvfortran to link libcudart. They are weak, and a real libcudart takes their place. */
#include "api.h"

/* Arguments as cudafor's functions take them: a c_ptr, and an optional integer. */
#define RAW(address)                                                                               \
  (&(xcuf_descriptor){(char *)&(const void *){address}, 8, .type = XCUF_CFI_type_cptr})
#define OPTIONAL(integer) (&(xcuf_descriptor){(char *)&(int64_t){integer}, .element_bytes = 8})

#define DEFINE(name, parameters, ...)                                                              \
  __attribute__((weak)) int cuda##name parameters { return xcuf_cuda##name(__VA_ARGS__); }

DEFINE(GetLastError, (void), )
DEFINE(PeekAtLastError, (void), )
DEFINE(GetDeviceCount, (int *count), count)
DEFINE(GetDevice, (int *device), device)
DEFINE(SetDevice, (int device), device)
DEFINE(SetDeviceFlags, (int flags), flags)
DEFINE(GetDeviceFlags, (int *flags), flags)
DEFINE(DeviceGetCacheConfig, (int *config), config)
DEFINE(DeviceSetCacheConfig, (int config), config)
DEFINE(DeviceSetSharedMemConfig, (int config), config)
DEFINE(DeviceSynchronize, (void), )
DEFINE(ThreadSynchronize, (void), )
DEFINE(DeviceReset, (void), )
DEFINE(DeviceGetAttribute, (int *value, int attribute, int device), value, attribute, device)
DEFINE(DeviceGetLimit, (int64_t *value, int limit), value, limit)
DEFINE(DeviceSetLimit, (int limit, int64_t value), limit, value)
DEFINE(DeviceCanAccessPeer, (int *can, int device, int peer), can, device, peer)
DEFINE(DeviceEnablePeerAccess, (int peer, int flags), peer, flags)
DEFINE(DriverGetVersion, (int *version), version)
DEFINE(RuntimeGetVersion, (int *version), version)
DEFINE(ProfilerStart, (void), )
DEFINE(ProfilerStop, (void), )

DEFINE(StreamCreate, (int64_t *stream), stream)
DEFINE(StreamCreateWithFlags, (int64_t *stream, int flags), stream, flags)
DEFINE(StreamCreateWithPriority, (int64_t *stream, int flags, int level), stream, flags, level)
DEFINE(DeviceGetStreamPriorityRange, (int *least, int *greatest), least, greatest)
DEFINE(StreamGetFlags, (int64_t stream, int *flags), stream, flags)
DEFINE(StreamDestroy, (int64_t stream), stream)
DEFINE(StreamQuery, (int64_t stream), stream)
DEFINE(StreamSynchronize, (int64_t stream), OPTIONAL(stream))
DEFINE(StreamWaitEvent, (int64_t stream, void *event, int flags), stream, &event, OPTIONAL(flags))
DEFINE(LaunchHostFunc, (int64_t stream, xcuf_c_funptr call, void *data), stream, &call, RAW(data))
DEFINE(StreamAddCallback, (int64_t stream, xcuf_c_funptr call, void *data, int flags), stream,
       &call, RAW(data), flags)
DEFINE(EventCreate, (void **event), event)
DEFINE(EventCreateWithFlags, (void **event, int flags), event, flags)
DEFINE(EventDestroy, (void *event), &event)
DEFINE(EventRecord, (void *event, int64_t stream), &event, OPTIONAL(stream))
DEFINE(EventQuery, (void *event), &event)
DEFINE(EventSynchronize, (void *event), &event)
DEFINE(EventElapsedTime, (float *time, void *start, void *end), time, &start, &end)

DEFINE(StreamBeginCapture, (int64_t stream, int mode), stream, mode)
DEFINE(StreamEndCapture, (int64_t stream, void **graph), stream, graph)
DEFINE(StreamIsCapturing, (int64_t stream, int *status), stream, status)
DEFINE(GraphCreate, (void **graph, int flags), graph, flags)
DEFINE(GraphDestroy, (void *graph), &graph)
/* What follows these two parameters depends on the version of CUDA that the program expects. */
DEFINE(GraphInstantiate, (void **executable, void *graph), executable, &graph, NULL)
DEFINE(GraphInstantiateWithFlags, (void **made, void *graph, int64_t flags), made, &graph, flags)
DEFINE(GraphLaunch, (void *executable, int64_t stream), &executable, stream)
DEFINE(GraphExecDestroy, (void *executable), &executable)

DEFINE(Malloc, (void **address, int64_t bytes), address, bytes)
DEFINE(MallocAsync, (void **address, int64_t bytes, int64_t stream), address, bytes, stream)
DEFINE(MallocManaged, (void **address, int64_t bytes, int flags), address, bytes, OPTIONAL(flags))
DEFINE(MallocPitch, (void **address, int64_t *pitch, int64_t width, int64_t rows), address,
       &(xcuf_descriptor){(char *)pitch, .element_bytes = 8}, width, rows)
DEFINE(MallocHost, (void **address, int64_t bytes), address, bytes)
DEFINE(HostAlloc, (void **address, int64_t bytes, int flags), address, bytes, flags)
DEFINE(Free, (void *address), &address)
DEFINE(FreeAsync, (void *address, int64_t stream), &address, stream)
DEFINE(FreeHost, (void *address), &address)
DEFINE(HostRegister, (void *address, int64_t bytes, int flags), RAW(address), bytes, flags)
DEFINE(HostUnregister, (void *address), RAW(address))
DEFINE(HostGetDevicePointer, (void **device, void *host, int flags), device, RAW(host), flags)
DEFINE(PointerGetAttributes, (void *attributes, void *address), attributes, RAW(address))
DEFINE(MemGetInfo, (int64_t *available, int64_t *total), available, total)

DEFINE(Memcpy, (void *to, void *from, int64_t bytes, int kind), RAW(to), RAW(from), bytes,
       OPTIONAL(kind))
DEFINE(MemcpyAsync, (void *to, void *from, int64_t bytes, int kind, int64_t stream), RAW(to),
       RAW(from), bytes, OPTIONAL(kind), OPTIONAL(stream))
DEFINE(Memcpy2D,
       (void *to, int64_t to_pitch, void *from, int64_t pitch, int64_t width, int64_t rows,
        int kind),
       RAW(to), to_pitch, RAW(from), pitch, width, rows, OPTIONAL(kind))
DEFINE(Memcpy2DAsync,
       (void *to, int64_t to_pitch, void *from, int64_t pitch, int64_t width, int64_t rows,
        int kind, int64_t stream),
       RAW(to), to_pitch, RAW(from), pitch, width, rows, OPTIONAL(kind), OPTIONAL(stream))
DEFINE(Memcpy3D, (const xcuf_cudaMemcpy3DParms *box), box)
DEFINE(Memcpy3DAsync, (const xcuf_cudaMemcpy3DParms *box, int64_t stream), box, OPTIONAL(stream))
DEFINE(MemcpyPeer, (void *to, int device, void *from, int peer, int64_t bytes), RAW(to), device,
       RAW(from), peer, bytes)
DEFINE(Memset2D, (void *to, int64_t pitch, int value, int64_t width, int64_t rows), RAW(to), pitch,
       OPTIONAL(value), width, rows)
DEFINE(Memset, (void *to, int value, int64_t bytes), RAW(to), OPTIONAL(value), bytes)
DEFINE(MemsetAsync, (void *to, int value, int64_t bytes, int64_t stream), RAW(to), OPTIONAL(value),
       bytes, OPTIONAL(stream))

__attribute__((weak)) const char *cudaGetErrorString(int error) { return xcuf_error_text(error); }
__attribute__((weak)) const char *cudaGetErrorName(int error) { return xcuf_error_name(error); }
