! The cudaMemcpy and cudaMemset families. Counts are in elements, or in bytes for C pointers.
  interface
    integer(4) function cudaMemcpy(dst, src, count, kdir) bind(c, name='xcuf_cudaMemcpy')
      type(*), dimension(..) :: dst, src
      integer(8), value :: count
      integer(4), dimension(..), optional :: kdir
      !dir$ ignore_tkr (d) dst, (d) src, (k) count, (k) kdir
    end function
    integer(4) function cudaMemcpyAsync(dst, src, count, kdir, stream) &
        bind(c, name='xcuf_cudaMemcpyAsync')
      type(*), dimension(..) :: dst, src
      integer(8), value :: count
      integer(4), dimension(..), optional :: kdir, stream
      !dir$ ignore_tkr (d) dst, (d) src, (k) count, (k) kdir, (k) stream
    end function
    integer(4) function cudaMemcpy2D(dst, dpitch, src, spitch, width, height, kdir) &
        bind(c, name='xcuf_cudaMemcpy2D')
      type(*), dimension(..) :: dst, src
      integer(8), value :: dpitch, spitch, width, height
      integer(4), dimension(..), optional :: kdir
      !dir$ ignore_tkr (d) dst, (d) src, (k) dpitch, (k) spitch, (k) width, (k) height, (k) kdir
    end function
    integer(4) function cudaMemcpy2DAsync(dst, dpitch, src, spitch, width, height, kdir, stream) &
        bind(c, name='xcuf_cudaMemcpy2DAsync')
      type(*), dimension(..) :: dst, src
      integer(8), value :: dpitch, spitch, width, height
      integer(4), dimension(..), optional :: kdir, stream
      !dir$ ignore_tkr (d) dst, (d) src, (k) dpitch, (k) spitch, (k) width, (k) height, (k) kdir
      !dir$ ignore_tkr (k) stream
    end function
    integer(4) function cudaMemcpyPeer(dst, dstdev, src, srcdev, count) &
        bind(c, name='xcuf_cudaMemcpyPeer')
      type(*), dimension(..) :: dst, src
      integer(4), value :: dstdev, srcdev
      integer(8), value :: count
      !dir$ ignore_tkr (d) dst, (d) src, (k) dstdev, (k) srcdev, (k) count
    end function
    integer(4) function cudaMemcpyPeerAsync(dst, dstdev, src, srcdev, count, stream) &
        bind(c, name='xcuf_cudaMemcpyPeerAsync')
      type(*), dimension(..) :: dst, src
      integer(4), value :: dstdev, srcdev
      integer(8), value :: count
      integer(4), dimension(..), optional :: stream
      !dir$ ignore_tkr (d) dst, (d) src, (k) dstdev, (k) srcdev, (k) count, (k) stream
    end function
    integer(4) function cudaMemcpyToSymbol(symbol, src, count, offset, kdir) &
        bind(c, name='xcuf_cudaMemcpyToSymbol')
      type(*), dimension(..) :: symbol, src
      integer(8), value :: count
      integer(4), dimension(..), optional :: offset, kdir
      !dir$ ignore_tkr (d) symbol, (d) src, (k) count, (k) offset, (k) kdir
    end function
    integer(4) function cudaMemcpyFromSymbol(dst, symbol, count, offset, kdir) &
        bind(c, name='xcuf_cudaMemcpyFromSymbol')
      type(*), dimension(..) :: dst, symbol
      integer(8), value :: count
      integer(4), dimension(..), optional :: offset, kdir
      !dir$ ignore_tkr (d) dst, (d) symbol, (k) count, (k) offset, (k) kdir
    end function
    integer(4) function cudaMemset(devptr, value, count) bind(c, name='xcuf_cudaMemset')
      type(*), dimension(..) :: devptr, value
      integer(8), value :: count
      !dir$ ignore_tkr (d) devptr, (d) value, (k) count
    end function
    integer(4) function cudaMemsetAsync(devptr, value, count, stream) &
        bind(c, name='xcuf_cudaMemsetAsync')
      type(*), dimension(..) :: devptr, value
      integer(8), value :: count
      integer(4), dimension(..), optional :: stream
      !dir$ ignore_tkr (d) devptr, (d) value, (k) count, (k) stream
    end function
    integer(4) function cudaMemset2D(devptr, pitch, value, width, height) &
        bind(c, name='xcuf_cudaMemset2D')
      type(*), dimension(..) :: devptr, value
      integer(8), value :: pitch, width, height
      !dir$ ignore_tkr (d) devptr, (d) value, (k) pitch, (k) width, (k) height
    end function
    integer(4) function cudaMemset2DAsync(devptr, pitch, value, width, height, stream) &
        bind(c, name='xcuf_cudaMemset2DAsync')
      type(*), dimension(..) :: devptr, value
      integer(8), value :: pitch, width, height
      integer(4), dimension(..), optional :: stream
      !dir$ ignore_tkr (d) devptr, (d) value, (k) pitch, (k) width, (k) height, (k) stream
    end function
  end interface
