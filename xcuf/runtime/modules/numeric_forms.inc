! Shuffles and reductions for the type ELEMENT. Lanes count from 1.
  interface __shfl
    attributes(device) ELEMENT function NAMED(xcuf_idx_)(var, srcLane) BOUND('xcuf_shfl_idx_')
      ELEMENT, value :: var
      integer(4), value :: srcLane
      !dir$ ignore_tkr (d) var, (kd) srcLane
    end function
    attributes(device) ELEMENT function NAMED(xcuf_idx_width_)(var, srcLane, width) &
        bind(c, name='xcuf_shfl_idx_' // TEXT_OF(SUFFIX) // '_width')
      ELEMENT, value :: var
      integer(4), value :: srcLane, width
      !dir$ ignore_tkr (d) var, (kd) srcLane, (kd) width
    end function
  end interface
  private :: NAMED(xcuf_idx_), NAMED(xcuf_idx_width_)

  interface __shfl_up
    attributes(device) ELEMENT function NAMED(xcuf_up_)(var, delta) BOUND('xcuf_shfl_up_')
      ELEMENT, value :: var
      integer(4), value :: delta
      !dir$ ignore_tkr (d) var, (kd) delta
    end function
    attributes(device) ELEMENT function NAMED(xcuf_up_width_)(var, delta, width) &
        bind(c, name='xcuf_shfl_up_' // TEXT_OF(SUFFIX) // '_width')
      ELEMENT, value :: var
      integer(4), value :: delta, width
      !dir$ ignore_tkr (d) var, (kd) delta, (kd) width
    end function
  end interface
  private :: NAMED(xcuf_up_), NAMED(xcuf_up_width_)

  interface __shfl_down
    attributes(device) ELEMENT function NAMED(xcuf_down_)(var, delta) BOUND('xcuf_shfl_down_')
      ELEMENT, value :: var
      integer(4), value :: delta
      !dir$ ignore_tkr (d) var, (kd) delta
    end function
    attributes(device) ELEMENT function NAMED(xcuf_down_width_)(var, delta, width) &
        bind(c, name='xcuf_shfl_down_' // TEXT_OF(SUFFIX) // '_width')
      ELEMENT, value :: var
      integer(4), value :: delta, width
      !dir$ ignore_tkr (d) var, (kd) delta, (kd) width
    end function
  end interface
  private :: NAMED(xcuf_down_), NAMED(xcuf_down_width_)

  interface __shfl_xor
    attributes(device) ELEMENT function NAMED(xcuf_xor_)(var, laneMask) BOUND('xcuf_shfl_xor_')
      ELEMENT, value :: var
      integer(4), value :: laneMask
      !dir$ ignore_tkr (d) var, (kd) laneMask
    end function
    attributes(device) ELEMENT function NAMED(xcuf_xor_width_)(var, laneMask, width) &
        bind(c, name='xcuf_shfl_xor_' // TEXT_OF(SUFFIX) // '_width')
      ELEMENT, value :: var
      integer(4), value :: laneMask, width
      !dir$ ignore_tkr (d) var, (kd) laneMask, (kd) width
    end function
  end interface
  private :: NAMED(xcuf_xor_), NAMED(xcuf_xor_width_)

  interface sum
    pure attributes(device) ELEMENT function NAMED(xcuf_sum_)(array) BOUND('xcuf_sum_')
      ELEMENT, device, intent(in) :: array(..)
      !dir$ ignore_tkr (c) array
    end function
  end interface

  interface maxval
    pure attributes(device) ELEMENT function NAMED(xcuf_maxval_)(array) BOUND('xcuf_maxval_')
      ELEMENT, device, intent(in) :: array(..)
      !dir$ ignore_tkr (c) array
    end function
  end interface

  interface minval
    pure attributes(device) ELEMENT function NAMED(xcuf_minval_)(array) BOUND('xcuf_minval_')
      ELEMENT, device, intent(in) :: array(..)
      !dir$ ignore_tkr (c) array
    end function
  end interface
  private :: NAMED(xcuf_sum_), NAMED(xcuf_maxval_), NAMED(xcuf_minval_)
#undef ELEMENT
#undef SUFFIX
