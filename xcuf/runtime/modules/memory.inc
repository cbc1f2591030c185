! Allocation, pinning, and hints for managed memory.
  interface
    integer(4) function cudaMallocHost(hostptr, size) bind(c, name='xcuf_cudaMallocHost')
      import
      type(c_ptr) :: hostptr
      integer(8), value :: size
      !dir$ ignore_tkr (k) size
    end function
    integer(4) function cudaHostAlloc(hostptr, size, flags) bind(c, name='xcuf_cudaHostAlloc')
      import
      type(c_ptr) :: hostptr
      integer(8), value :: size
      integer(4), value :: flags
      !dir$ ignore_tkr (k) size, (k) flags
    end function
    integer(4) function cudaFreeHost(hostptr) bind(c, name='xcuf_cudaFreeHost')
      import
      type(c_ptr) :: hostptr
    end function
    integer(4) function cudaHostRegister(hostptr, count, flags) &
        bind(c, name='xcuf_cudaHostRegister')
      type(*), dimension(..) :: hostptr
      integer(8), value :: count
      integer(4), value :: flags
      !dir$ ignore_tkr (d) hostptr, (k) count, (k) flags
    end function
    integer(4) function cudaHostUnregister(hostptr) bind(c, name='xcuf_cudaHostUnregister')
      type(*), dimension(..) :: hostptr
      !dir$ ignore_tkr (d) hostptr
    end function
    integer(4) function cudaHostGetDevicePointer(devptr, hostptr, flags) &
        bind(c, name='xcuf_cudaHostGetDevicePointer')
      import
      type(c_devptr) :: devptr
      type(*), dimension(..) :: hostptr
      integer(4), value :: flags
      !dir$ ignore_tkr (d) hostptr, (k) flags
    end function
    integer(4) function cudaPointerGetAttributes(attr, ptr) &
        bind(c, name='xcuf_cudaPointerGetAttributes')
      import
      type(cudaPointerAttributes) :: attr
      type(*), dimension(..) :: ptr
      !dir$ ignore_tkr (d) ptr
    end function
    integer(4) function cudaMemGetInfo(free, total) bind(c, name='xcuf_cudaMemGetInfo')
      integer(8) :: free, total
    end function
    integer(4) function cudaMemPrefetchAsync(devptr, count, device, stream) &
        bind(c, name='xcuf_cudaMemPrefetchAsync')
      type(*), dimension(..) :: devptr
      integer(8), value :: count
      integer(4), value :: device
      integer(4), dimension(..), optional :: stream
      !dir$ ignore_tkr (d) devptr, (k) count, (k) device, (k) stream
    end function
    integer(4) function cudaMemAdvise(devptr, count, advice, device) &
        bind(c, name='xcuf_cudaMemAdvise')
      type(*), dimension(..) :: devptr
      integer(8), value :: count
      integer(4), value :: advice, device
      !dir$ ignore_tkr (d) devptr, (k) count, (k) advice, (k) device
    end function
  end interface

  interface cudaMalloc
    integer(4) function xcuf_malloc(devptr, count) bind(c, name='xcuf_cudaMalloc')
      import
      type(c_devptr) :: devptr
      integer(8), value :: count
      !dir$ ignore_tkr (k) count
    end function
  end interface
  private :: xcuf_malloc

  interface cudaMallocManaged
    integer(4) function xcuf_malloc_managed(devptr, count, flags) &
        bind(c, name='xcuf_cudaMallocManaged')
      import
      type(c_devptr) :: devptr
      integer(8), value :: count
      integer(4), dimension(..), optional :: flags
      !dir$ ignore_tkr (k) count, (k) flags
    end function
  end interface
  private :: xcuf_malloc_managed

  interface cudaMallocPitch
    integer(4) function xcuf_malloc_pitch(devptr, pitch, width, height) &
        bind(c, name='xcuf_cudaMallocPitch')
      import
      type(c_devptr) :: devptr
      integer(4), dimension(..) :: pitch
      integer(8), value :: width, height
      !dir$ ignore_tkr (k) pitch, (k) width, (k) height
    end function
  end interface
  private :: xcuf_malloc_pitch

  interface cudaFree
    integer(4) function xcuf_free(devptr) bind(c, name='xcuf_cudaFree')
      import
      type(c_devptr) :: devptr
    end function
  end interface
  private :: xcuf_free

! An allocatable argument must have the type of its dummy, so each type has its own forms.
#define ELEMENT integer(1)
#define SUFFIX i1
#include "allocatable_forms.inc"
#define ELEMENT integer(2)
#define SUFFIX i2
#include "allocatable_forms.inc"
#define ELEMENT integer(4)
#define SUFFIX i4
#include "allocatable_forms.inc"
#define ELEMENT integer(8)
#define SUFFIX i8
#include "allocatable_forms.inc"
#define ELEMENT logical(1)
#define SUFFIX l1
#include "allocatable_forms.inc"
#define ELEMENT logical(4)
#define SUFFIX l4
#include "allocatable_forms.inc"
#define ELEMENT real(4)
#define SUFFIX r4
#include "allocatable_forms.inc"
#define ELEMENT real(8)
#define SUFFIX r8
#include "allocatable_forms.inc"
#define ELEMENT complex(4)
#define SUFFIX c4
#include "allocatable_forms.inc"
#define ELEMENT complex(8)
#define SUFFIX c8
#include "allocatable_forms.inc"
