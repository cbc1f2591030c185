! The few functions that the driver gives to every module. Texts for them end in a NUL, and have
! an assumed type so that no length goes with them.
module xcuf_gpu_services
  use, intrinsic :: iso_c_binding, only: c_null_char, c_null_ptr, c_ptr
  implicit none
  private
  public :: fail, show, malloc, from_heap, to_heap

  interface
    integer(8) function malloc(bytes) bind(c)
      integer(8), value :: bytes
    end function

    ! With another type than in the compiler's calls, it would be called through a pointer.
    subroutine free(address) bind(c)
      import
      type(c_ptr), value :: address
    end subroutine

    ! Unlike C's, it takes the address of a struct of the arguments.
    integer(4) function vprintf(format, arguments) bind(c)
      type(*), intent(in) :: format(*), arguments(*)
    end function

    subroutine assertfail(message, file, line, procedure, character_bytes) &
        bind(c, name='__assertfail')
      import
      type(*), intent(in) :: message(*), procedure(*)
      type(c_ptr), value :: file
      integer(4), value :: line
      integer(8), value :: character_bytes
    end subroutine
  end interface

contains

  ! The driver prints the message with the thread's position, and ends the kernel.
  subroutine fail(message, file, line) bind(c, name='xcuf_gpu_fail')
    type(*), intent(in) :: message(*)
    type(c_ptr), value :: file
    integer(4), value :: line
    call assertfail(message, file, line, 'device code'//c_null_char, 1_8)
  end subroutine

  integer(8) function from_heap(bytes, file, line) bind(c, name='xcuf_gpu_allocate')
    integer(8), value :: bytes
    type(c_ptr), value :: file
    integer(4), value :: line
    from_heap = malloc(max(bytes, 1_8))
    if (from_heap /= 0) return
    call fail('the device heap is full; raise cudaLimitMallocHeapSize'//c_null_char, file, line)
  end function

  subroutine to_heap(address)
    integer(8), value :: address
    call free(transfer(address, c_null_ptr))
  end subroutine

  subroutine show(text)
    integer(1), intent(in), target :: text(*)
    integer(8) :: arguments(1)
    integer :: status
    arguments(1) = loc(text)
    status = vprintf('%s'//c_null_char, arguments)
  end subroutine
end module
