! Intrinsics on characters. They are handled as bytes, since comparing two would come back here.
module xcuf_gpu_text
  implicit none
  private
  public :: assign_text

  integer(1), parameter :: blank = iachar(' ')

contains

  ! The two may overlap.
  subroutine assign_text(to, length, from, given) bind(c, name='xcuf_gpu_assign_text')
    integer(8), value :: length, given
    integer(1), target :: to(*), from(*)
    integer(8) :: count, i, at
    count = min(length, given)
    do i = 1, count
      at = merge(i, count + 1 - i, loc(to) <= loc(from))
      to(at) = from(at)
    end do
    to(count + 1:length) = blank
  end subroutine

  integer(4) function compare_text(left, right, left_length, right_length) result(order) &
      bind(c, name='xcuf_gpu_compare_text')
    integer(1), intent(in) :: left(*), right(*)
    integer(8), value :: left_length, right_length
    integer(8) :: i
    order = 0
    do i = 1, max(left_length, right_length)
      order = code_at(left, left_length, i) - code_at(right, right_length, i)
      if (order /= 0) exit
    end do
    order = max(-1, min(order, 1))
  end function

  integer function code_at(text, length, position)
    integer(1), intent(in) :: text(*)
    integer(8), value :: length, position
    code_at = blank
    if (position <= length) code_at = iand(int(text(position)), 255)
  end function

  integer(8) function trimmed_length(text, length) result(last) bind(c, name='xcuf_gpu_len_trim')
    integer(1), intent(in) :: text(*)
    integer(8), value :: length
    do last = length, 1, -1
      if (text(last) /= blank) exit
    end do
  end function

  subroutine adjust_left(to, length, from, given) bind(c, name='xcuf_gpu_adjustl')
    integer(8), value :: length, given
    integer(1) :: to(*), from(*)
    integer(8) :: first
    do first = 1, given
      if (from(first) /= blank) exit
    end do
    call assign_text(to, length, from(first), given - first + 1)
  end subroutine

  subroutine adjust_right(to, length, from, given) bind(c, name='xcuf_gpu_adjustr')
    integer(8), value :: length, given
    integer(1) :: to(*), from(*)
    integer(8) :: count
    count = trimmed_length(from, given)
    to(:length - count) = blank
    to(length - count + 1:length) = from(:count)
  end subroutine

  subroutine repeat_text(to, length, from, given) bind(c, name='xcuf_gpu_repeat')
    integer(8), value :: length, given
    integer(1) :: to(*), from(*)
    integer(8) :: i
    do i = 1, length
      to(i) = from(mod(i - 1, given) + 1)
    end do
  end subroutine

  integer(8) function index_of(text, length, wanted, count, back) result(at) &
      bind(c, name='xcuf_gpu_index')
    integer(1), intent(in) :: text(*), wanted(*)
    integer(8), value :: length, count
    integer(4), value :: back
    integer(8) :: i
    do i = 1, length - count + 1
      at = merge(length - count + 2 - i, i, back /= 0)
      if (compare_text(text(at), wanted, count, count) == 0) return
    end do
    at = 0
  end function

  integer(8) function scan_text(text, length, set, count, back) bind(c, name='xcuf_gpu_scan')
    integer(1), intent(in) :: text(*), set(*)
    integer(8), value :: length, count
    integer(4), value :: back
    scan_text = search(text, length, set, count, back, .true.)
  end function

  integer(8) function verify_text(text, length, set, count, back) bind(c, name='xcuf_gpu_verify')
    integer(1), intent(in) :: text(*), set(*)
    integer(8), value :: length, count
    integer(4), value :: back
    verify_text = search(text, length, set, count, back, .false.)
  end function

  integer(8) function search(text, length, set, count, back, is_member) result(at)
    integer(1), intent(in) :: text(*), set(*)
    integer(8), value :: length, count
    integer(4), value :: back
    logical, value :: is_member
    integer(8) :: i
    do i = 1, length
      at = merge(length + 1 - i, i, back /= 0)
      if (index_of(set, count, text(at), 1_8, 0) > 0 .eqv. is_member) return
    end do
    at = 0
  end function
end module
