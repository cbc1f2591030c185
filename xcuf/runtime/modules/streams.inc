! Streams and events.
  interface
    integer(4) function cudaStreamCreate(stream) bind(c, name='xcuf_cudaStreamCreate')
      integer(8) :: stream
    end function
    integer(4) function cudaStreamCreateWithFlags(stream, flags) &
        bind(c, name='xcuf_cudaStreamCreateWithFlags')
      integer(8) :: stream
      integer(4), value :: flags
      !dir$ ignore_tkr (k) flags
    end function
    integer(4) function cudaStreamCreateWithPriority(stream, flags, priority) &
        bind(c, name='xcuf_cudaStreamCreateWithPriority')
      integer(8) :: stream
      integer(4), value :: flags, priority
      !dir$ ignore_tkr (k) flags, (k) priority
    end function
    integer(4) function cudaDeviceGetStreamPriorityRange(leastPriority, greatestPriority) &
        bind(c, name='xcuf_cudaDeviceGetStreamPriorityRange')
      integer(4) :: leastPriority, greatestPriority
    end function
    integer(4) function cudaStreamDestroy(stream) bind(c, name='xcuf_cudaStreamDestroy')
      integer(8), value :: stream
      !dir$ ignore_tkr (k) stream
    end function
    integer(4) function cudaStreamQuery(stream) bind(c, name='xcuf_cudaStreamQuery')
      integer(8), value :: stream
      !dir$ ignore_tkr (k) stream
    end function
    integer(4) function cudaStreamSynchronize(stream) bind(c, name='xcuf_cudaStreamSynchronize')
      integer(4), dimension(..), optional :: stream
      !dir$ ignore_tkr (k) stream
    end function
    integer(4) function cudaStreamWaitEvent(stream, event, flags) &
        bind(c, name='xcuf_cudaStreamWaitEvent')
      import
      integer(8), value :: stream
      type(cudaEvent) :: event
      integer(4), dimension(..), optional :: flags
      !dir$ ignore_tkr (k) stream, (k) flags
    end function
    integer(8) function cudaforGetDefaultStream(devptr) bind(c, name='xcuf_cudaforGetDefaultStream')
      type(*), dimension(..), optional :: devptr
      !dir$ ignore_tkr (d) devptr
    end function
    integer(4) function cudaEventCreate(event) bind(c, name='xcuf_cudaEventCreate')
      import
      type(cudaEvent) :: event
    end function
    integer(4) function cudaEventCreateWithFlags(event, flags) &
        bind(c, name='xcuf_cudaEventCreateWithFlags')
      import
      type(cudaEvent) :: event
      integer(4), value :: flags
      !dir$ ignore_tkr (k) flags
    end function
    integer(4) function cudaEventDestroy(event) bind(c, name='xcuf_cudaEventDestroy')
      import
      type(cudaEvent) :: event
    end function
    integer(4) function cudaEventRecord(event, stream) bind(c, name='xcuf_cudaEventRecord')
      import
      type(cudaEvent) :: event
      integer(4), dimension(..), optional :: stream
      !dir$ ignore_tkr (k) stream
    end function
    integer(4) function cudaEventQuery(event) bind(c, name='xcuf_cudaEventQuery')
      import
      type(cudaEvent) :: event
    end function
    integer(4) function cudaEventSynchronize(event) bind(c, name='xcuf_cudaEventSynchronize')
      import
      type(cudaEvent) :: event
    end function
  end interface

  interface cudaforSetDefaultStream
    integer(4) function xcuf_set_thread_stream(stream) bind(c, name='xcuf_cudaforSetDefaultStream')
      integer(8), value :: stream
      !dir$ ignore_tkr (k) stream
    end function
    integer(4) function xcuf_set_array_stream(devptr, stream) &
        bind(c, name='xcuf_cudaforSetArrayStream')
      type(*), dimension(..) :: devptr
      integer(8), value :: stream
      !dir$ ignore_tkr (d) devptr, (k) stream
    end function
  end interface
  private :: xcuf_set_thread_stream, xcuf_set_array_stream

  ! The second form serves programs whose default real has 8 bytes.
  interface cudaEventElapsedTime
    integer(4) function xcuf_elapsed_r4(time, start, end) bind(c, name='xcuf_cudaEventElapsedTime')
      import
      real(4) :: time
      type(cudaEvent) :: start, end
    end function
    integer(4) function xcuf_elapsed_r8(time, start, end) &
        bind(c, name='xcuf_cudaEventElapsedTime_double')
      import
      real(8) :: time
      type(cudaEvent) :: start, end
    end function
  end interface
  private :: xcuf_elapsed_r4, xcuf_elapsed_r8
