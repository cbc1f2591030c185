! Errors, devices, and the attributes of kernels.
  interface
    integer(4) function cudaGetLastError() bind(c, name='xcuf_cudaGetLastError')
    end function
    integer(4) function cudaPeekAtLastError() bind(c, name='xcuf_cudaPeekAtLastError')
    end function
    integer(4) function cudaGetDeviceCount(numdev) bind(c, name='xcuf_cudaGetDeviceCount')
      integer(4) :: numdev
    end function
    integer(4) function cudaGetDevice(devnum) bind(c, name='xcuf_cudaGetDevice')
      integer(4) :: devnum
    end function
    integer(4) function cudaSetDevice(devnum) bind(c, name='xcuf_cudaSetDevice')
      integer(4), value :: devnum
      !dir$ ignore_tkr (k) devnum
    end function
    integer(4) function cudaSetDeviceFlags(flags) bind(c, name='xcuf_cudaSetDeviceFlags')
      integer(4), value :: flags
      !dir$ ignore_tkr (k) flags
    end function
    integer(4) function cudaDeviceSynchronize() bind(c, name='xcuf_cudaDeviceSynchronize')
    end function
    integer(4) function cudaThreadSynchronize() bind(c, name='xcuf_cudaDeviceSynchronize')
    end function
    integer(4) function cudaDeviceReset() bind(c, name='xcuf_cudaDeviceReset')
    end function
    integer(4) function cudaThreadExit() bind(c, name='xcuf_cudaDeviceReset')
    end function
    integer(4) function cudaGetDeviceProperties(prop, devnum) &
        bind(c, name='xcuf_cudaGetDeviceProperties')
      import
      type(cudaDeviceProp) :: prop
      integer(4), value :: devnum
      !dir$ ignore_tkr (k) devnum
    end function
    integer(4) function cudaDeviceGetAttribute(val, attr, devnum) &
        bind(c, name='xcuf_cudaDeviceGetAttribute')
      integer(4) :: val
      integer(4), value :: attr, devnum
      !dir$ ignore_tkr (k) attr, (k) devnum
    end function
    integer(4) function cudaDeviceGetLimit(val, limit) bind(c, name='xcuf_cudaDeviceGetLimit')
      integer(8) :: val
      integer(4), value :: limit
      !dir$ ignore_tkr (k) limit
    end function
    integer(4) function cudaDeviceSetLimit(limit, val) bind(c, name='xcuf_cudaDeviceSetLimit')
      integer(4), value :: limit
      integer(8), value :: val
      !dir$ ignore_tkr (k) limit, (k) val
    end function
    integer(4) function cudaDeviceGetCacheConfig(cacheconfig) &
        bind(c, name='xcuf_cudaDeviceGetCacheConfig')
      integer(4) :: cacheconfig
    end function
    integer(4) function cudaDeviceSetCacheConfig(cacheconfig) &
        bind(c, name='xcuf_cudaDeviceSetCacheConfig')
      integer(4), value :: cacheconfig
      !dir$ ignore_tkr (k) cacheconfig
    end function
    integer(4) function cudaDeviceCanAccessPeer(canAccessPeer, device, peerDevice) &
        bind(c, name='xcuf_cudaDeviceCanAccessPeer')
      integer(4) :: canAccessPeer
      integer(4), value :: device, peerDevice
      !dir$ ignore_tkr (k) device, (k) peerDevice
    end function
    integer(4) function cudaDeviceEnablePeerAccess(peerDevice, flags) &
        bind(c, name='xcuf_cudaDeviceEnablePeerAccess')
      integer(4), value :: peerDevice, flags
      !dir$ ignore_tkr (k) peerDevice, (k) flags
    end function
    integer(4) function cudaDeviceDisablePeerAccess(peerDevice) &
        bind(c, name='xcuf_cudaDeviceDisablePeerAccess')
      integer(4), value :: peerDevice
      !dir$ ignore_tkr (k) peerDevice
    end function
    integer(4) function cudaDriverGetVersion(iversion) bind(c, name='xcuf_cudaDriverGetVersion')
      integer(4) :: iversion
    end function
    integer(4) function cudaRuntimeGetVersion(iversion) bind(c, name='xcuf_cudaDriverGetVersion')
      integer(4) :: iversion
    end function
    integer(4) function cudaProfilerStart() bind(c, name='xcuf_cudaProfilerStart')
    end function
    integer(4) function cudaProfilerStop() bind(c, name='xcuf_cudaProfilerStop')
    end function
  end interface

  ! A character result and a kernel as an argument are not interoperable, so these are not bind(C).
  interface cudaGetErrorString
    character(256) function xcuf_cudaGetErrorString(errcode)
      integer(4), value :: errcode
      !dir$ ignore_tkr (k) errcode
    end function
  end interface
  private :: xcuf_cudaGetErrorString

  interface cudaGetErrorName
    character(256) function xcuf_cudaGetErrorName(errcode)
      integer(4), value :: errcode
      !dir$ ignore_tkr (k) errcode
    end function
  end interface
  private :: xcuf_cudaGetErrorName

  interface cudaFuncGetAttributes
    integer(4) function xcuf_cudaFuncGetAttributes(attr, func)
      import
      type(cudaFuncAttributes) :: attr
      external :: func
    end function
  end interface
  private :: xcuf_cudaFuncGetAttributes

  interface cudaFuncSetAttribute
    integer(4) function xcuf_cudaFuncSetAttribute(func, attribute, value)
      external :: func
      integer(4), value :: attribute, value
      !dir$ ignore_tkr (k) attribute, (k) value
    end function
  end interface
  private :: xcuf_cudaFuncSetAttribute

  interface cudaFuncSetCacheConfig
    integer(4) function xcuf_cudaFuncSetCacheConfig(func, cacheconfig)
      external :: func
      integer(4), value :: cacheconfig
      !dir$ ignore_tkr (k) cacheconfig
    end function
  end interface
  private :: xcuf_cudaFuncSetCacheConfig

  interface cudaOccupancyMaxActiveBlocksPerMultiprocessor
    integer(4) function xcuf_cudaOccupancy(numBlocks, func, blockSize, dynamicSMemSize)
      integer(4) :: numBlocks
      external :: func
      integer(4), value :: blockSize
      integer(8), value :: dynamicSMemSize
      !dir$ ignore_tkr (k) blockSize, (k) dynamicSMemSize
    end function
  end interface
  private :: xcuf_cudaOccupancy
