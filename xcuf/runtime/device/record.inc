! The state of an output statement: its text so far, and its place in the format.
module xcuf_gpu_record
  use, intrinsic :: iso_c_binding, only: c_associated, c_f_pointer, c_null_char, c_ptr
  use xcuf_gpu_services
  implicit none

  ! formats.py has the same list. Those from `edit_a` on take an item.
  enum, bind(c)
    enumerator :: edit_end, edit_text, edit_x, edit_t, edit_tl, edit_slash, edit_colon, edit_p, &
      edit_sp, edit_ss, edit_a, edit_l, edit_i, edit_b, edit_o, edit_z, edit_f, edit_e, edit_d, &
      edit_es, edit_en, edit_g, edit_list
  end enum

  integer, parameter :: unspecified = -1, list_columns = 79
  integer, parameter, private :: capacity = 511

  type edit
    integer :: kind, count, width, digits, exponent
  end type

  ! The caller provides 576 bytes for this. The text goes to the driver in one piece if it fits,
  ! so that it is not mixed with that of other threads.
  type, bind(c) :: statement
    type(c_ptr) :: format  ! A table of edits, or null for list-directed output.
    type(c_ptr) :: file
    integer(4) :: line
    integer(4) :: next, uses  ! The current edit, and how many items it has had.
    integer(4) :: column, written  ! The position in the record, and the record's length.
    integer(4) :: scale, shows_plus, follows_text, advances, used
    integer(1) :: text(capacity + 1)
  end type

contains

  subroutine append(io, code)
    type(statement), intent(inout) :: io
    integer, value :: code
    if (io%used == capacity) call hand_over(io)
    io%used = io%used + 1
    io%text(io%used) = int(code, 1)
  end subroutine

  subroutine hand_over(io)
    type(statement), intent(inout) :: io
    io%text(io%used + 1) = 0
    call show(io%text)
    io%used = 0
  end subroutine

  ! Writes `count` times the character of that code. The driver cannot print a NUL.
  subroutine emit(io, code, count)
    type(statement), intent(inout) :: io
    integer, value :: code, count
    integer :: at
    if (count <= 0) return
    io%column = io%column + count
    do while (io%written < io%column)
      io%written = io%written + 1
      call append(io, merge(code, iachar(' '), code > 0 .and. io%written > io%column - count))
    end do
    ! A tab to the left lets a field replace an earlier one.
    at = io%used - (io%written - io%column)
    if (code > 0) io%text(max(at - count, 0) + 1:at) = int(code, 1)
  end subroutine

  subroutine emit_text(io, text)
    type(statement), intent(inout) :: io
    character(*), intent(in) :: text
    integer :: i
    do i = 1, len(text)
      call emit(io, iachar(text(i:i)), 1)
    end do
  end subroutine

  subroutine end_record(io)
    type(statement), intent(inout) :: io
    call append(io, iachar(new_line(' ')))
    io%column = 0
    io%written = 0
  end subroutine

  subroutine reject(io, message)
    type(statement), intent(inout) :: io
    type(*), intent(in) :: message(*)
    call fail(message, io%file, io%line)
  end subroutine

  subroutine reject_edit(io)
    type(statement), intent(inout) :: io
    call reject(io, 'an item does not suit its edit descriptor'//c_null_char)
  end subroutine

  ! Makes room for a field of `length` characters. If it is too narrow, fills it with asterisks.
  logical function open_field(io, how, length)
    type(statement), intent(inout) :: io
    type(edit), intent(in) :: how
    integer, value :: length
    open_field = how%width <= 0 .or. length <= how%width
    if (how%kind == edit_list) then
      call separate(io, length, how%count)
    else if (open_field) then
      call emit(io, iachar(' '), how%width - length)
    else
      call emit(io, iachar('*'), how%width)
    end if
  end function

  ! Starts a list-directed item, on a new line if it does not fit. The parts of a complex number
  ! are 1 and 2, and anything else is 0.
  subroutine separate(io, length, part)
    type(statement), intent(inout) :: io
    integer, value :: length, part
    if (io%column > 0 .and. io%column + length + merge(3, 1, part == 1) > list_columns) then
      call end_record(io)
    end if
    if (part < 2) call emit_text(io, ' ')
    if (part == 1) call emit_text(io, '(')
    io%follows_text = 0
  end subroutine

  ! Follows the format up to the edit for the next item or, without one, as far as it goes.
  subroutine follow_format(io, has_item, how)
    type(statement), intent(inout) :: io
    logical, value :: has_item
    type(edit), intent(out) :: how
    integer, pointer, contiguous :: table(:, :)
    integer :: row(5), i
    how = edit(edit_list, 0, unspecified, unspecified, unspecified)
    if (.not. c_associated(io%format)) return
    do
      call c_f_pointer(io%format, table, [5, io%next])
      row = table(:, io%next)
      how = edit(row(1), row(2), row(3), row(4), row(5))
      select case (how%kind)
      case (edit_a:)
        io%uses = mod(io%uses + 1, how%count)
        if (io%uses == 0) io%next = io%next + 1
        return
      case (edit_end)
        if (.not. has_item) return
        if (how%width == unspecified) then
          call reject(io, 'the format has no edit descriptor for an item'//c_null_char)
          return
        end if
        if (how%count == 1) call end_record(io)
        io%next = how%width
      case (edit_colon)
        if (.not. has_item) return
      case (edit_text)
        call emit(io, how%width, 1)
      case (edit_slash)
        do i = 1, how%count
          call end_record(io)
        end do
      case (edit_x)
        io%column = io%column + how%count
      case (edit_t)
        io%column = max(how%count - 1, 0)
      case (edit_tl)
        io%column = max(io%column - how%count, 0)
      case (edit_p)
        io%scale = how%count
      case (edit_sp, edit_ss)
        io%shows_plus = merge(1, 0, how%kind == edit_sp)
      end select
      io%next = io%next + 1
    end do
  end subroutine

  ! The code of the sign to write, or 0.
  integer function sign_code(io, is_negative)
    type(statement), intent(in) :: io
    logical, value :: is_negative
    sign_code = merge(iachar('-'), io%shows_plus*iachar('+'), is_negative)
  end function
end module
