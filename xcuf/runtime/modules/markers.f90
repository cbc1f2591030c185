! What the front end writes in place of CUDA's syntax. The raising passes remove the calls.
module xcuf_markers
  implicit none

  ! Under other names, where a name of the user's cannot hide them.
  intrinsic :: btest, iand, ieor, int, ior, kind, lbound, len, loc, max, mod, not, transfer, ubound
  intrinsic :: abs, cmplx, dim, ibclr, ibits, ibset, ishft, ishftc, merge, nint, real, sign
  intrinsic :: acosd, asind, atan2d, atand, cosd, sind, tand

  ! Variables, so that an expression with one of them in it is not a constant that Flang checks.
  integer(4), protected :: xcuf_zero = 0
  character(0), protected :: xcuf_nothing = ''

  ! Stands for an index of DO CONCURRENT, which is declared only inside the body.
  integer(8) :: xcuf_index

  interface
    pure subroutine xcuf_launch(grid, block, bytes, stream)
      type(*), optional, intent(in) :: grid, block, bytes, stream
    end subroutine
    ! The launch goes through a pointer or a dummy, with the side table's interface of this number.
    pure subroutine xcuf_through(interface)
      integer(4), value :: interface
      !dir$ ignore_tkr (k) interface
    end subroutine
    pure subroutine xcuf_kernel_do(grid_x, grid_y, grid_z, block_x, block_y, block_z, stream)
      type(*), optional, intent(in) :: grid_x, grid_y, grid_z, block_x, block_y, block_z, stream
    end subroutine
    pure subroutine xcuf_reduce(operation, variable)
      integer(4), value :: operation
      type(*), intent(in) :: variable(*)
      !dir$ ignore_tkr (k) operation, (r) variable
    end subroutine
    pure subroutine xcuf_loop(variable, first, last, step)
      type(*), optional, intent(in) :: variable, first, last, step
    end subroutine
    pure subroutine xcuf_begin_body()
    end subroutine
    pure subroutine xcuf_take_index(loop, variable)
      integer(4), value :: loop
      type(*), intent(in) :: variable
      !dir$ ignore_tkr (k) loop
    end subroutine
    pure subroutine xcuf_end_body()
    end subroutine
    pure subroutine xcuf_allocate_with(pinned, stream)
      type(*), optional, intent(in) :: pinned, stream
    end subroutine
    pure subroutine xcuf_c_f_pointer(cptr, fptr, shape)
      type(*), intent(in) :: cptr, fptr(..)
      integer(8), optional, intent(in) :: shape(*)
    end subroutine
    ! This one may stay. It then waits for the stream.
    pure logical(4) function xcuf_on_stream(stream) bind(c)
      integer(8), value :: stream
    end function
  end interface

  ! A scalar variable as an array of one element.
  interface xcuf_array
    pure function xcuf_array_i1(x) result(array)
      integer(1), intent(in) :: x
      integer(1), pointer, contiguous :: array(:)
    end function
    pure function xcuf_array_i2(x) result(array)
      integer(2), intent(in) :: x
      integer(2), pointer, contiguous :: array(:)
    end function
    pure function xcuf_array_i4(x) result(array)
      integer(4), intent(in) :: x
      integer(4), pointer, contiguous :: array(:)
    end function
    pure function xcuf_array_i8(x) result(array)
      integer(8), intent(in) :: x
      integer(8), pointer, contiguous :: array(:)
    end function
    pure function xcuf_array_l1(x) result(array)
      logical(1), intent(in) :: x
      logical(1), pointer, contiguous :: array(:)
    end function
    pure function xcuf_array_l4(x) result(array)
      logical(4), intent(in) :: x
      logical(4), pointer, contiguous :: array(:)
    end function
    pure function xcuf_array_l8(x) result(array)
      logical(8), intent(in) :: x
      logical(8), pointer, contiguous :: array(:)
    end function
    pure function xcuf_array_r4(x) result(array)
      real(4), intent(in) :: x
      real(4), pointer, contiguous :: array(:)
    end function
    pure function xcuf_array_r8(x) result(array)
      real(8), intent(in) :: x
      real(8), pointer, contiguous :: array(:)
    end function
    pure function xcuf_array_c4(x) result(array)
      complex(4), intent(in) :: x
      complex(4), pointer, contiguous :: array(:)
    end function
    pure function xcuf_array_c8(x) result(array)
      complex(8), intent(in) :: x
      complex(8), pointer, contiguous :: array(:)
    end function
  end interface
contains
  ! For a format, in which blanks mean nothing. An I/O statement could not be nested in the user's.
  pure character(20) function xcuf_digits(number) result(text)
    integer(8), value :: number
    integer :: place
    text = merge('-', ' ', number < 0)
    do place = len(text), 2, -1
      text(place:place) = achar(iachar('0') + abs(mod(number, 10_8)))
      number = number / 10
      if (number == 0) exit
    end do
  end function
end module
