! Ranges and marks for NVIDIA's profilers. Without a profiler they do nothing.
module nvtx
  implicit none

  interface
    ! `id` chooses a colour in some versions of this module, and is accepted for their sake.
    subroutine nvtxStartRange(label, id) bind(c, name='xcuf_nvtxStartRange')
      character(*), intent(in) :: label
      integer(4), optional, intent(in) :: id
    end subroutine
    subroutine nvtxEndRange() bind(c, name='xcuf_nvtxEndRange')
    end subroutine
    integer(4) function nvtxRangePush(label) bind(c, name='xcuf_nvtxRangePush')
      character(*), intent(in) :: label
    end function
    integer(4) function nvtxRangePop() bind(c, name='nvtxRangePop')
    end function
    subroutine nvtxMark(label) bind(c, name='xcuf_nvtxMark')
      character(*), intent(in) :: label
    end subroutine
  end interface
end module
