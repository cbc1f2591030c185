! PRINT: one call starts the statement, one takes each scalar item, and one ends it.
module xcuf_gpu_output
  use xcuf_gpu_record
  use xcuf_gpu_reals
  implicit none
  private

contains

  subroutine begin_output(io, format, file, line) bind(c, name='xcuf_gpu_begin_output')
    type(statement), intent(inout) :: io
    type(c_ptr), value :: format, file
    integer(4), value :: line
    io%format = format
    io%file = file
    io%line = line
    io%next = 1
    io%uses = 0
    io%column = 0
    io%written = 0
    io%scale = 0
    io%shows_plus = 0
    io%follows_text = 0
    io%used = 0
    io%advances = 1
  end subroutine

  subroutine stay_in_record(io) bind(c, name='xcuf_gpu_stay_in_record')
    type(statement), intent(inout) :: io
    io%advances = 0
  end subroutine

  subroutine end_output(io) bind(c, name='xcuf_gpu_end_output')
    type(statement), intent(inout) :: io
    type(edit) :: how
    call follow_format(io, .false., how)
    if (io%advances /= 0) call end_record(io)
    if (io%column > io%written) then  ! The next statement goes on after the blanks.
      io%column = io%column - 1
      call emit_text(io, ' ')
    end if
    call hand_over(io)
  end subroutine

  subroutine put_logical(io, truth) bind(c, name='xcuf_gpu_put_logical')
    type(statement), intent(inout) :: io
    integer(4), value :: truth
    type(edit) :: how
    call follow_format(io, .true., how)
    if (how%kind /= edit_l .and. how%kind < edit_g) call reject_edit(io)
    if (open_field(io, how, 1)) call emit(io, merge(iachar('T'), iachar('F'), truth /= 0), 1)
  end subroutine

  subroutine put_integer(io, value, kind) bind(c, name='xcuf_gpu_put_integer')
    type(statement), intent(inout) :: io
    integer(8), value :: value
    integer(4), value :: kind
    type(edit) :: how
    call follow_format(io, .true., how)
    select case (how%kind)
    case (edit_b:edit_z)
      call edit_integer(io, how, iand(value, maskr(8*kind, 8)))
    case (edit_i, edit_g, edit_list)
      if (how%kind == edit_g) how%digits = unspecified
      call edit_integer(io, how, value)
    case default
      call reject_edit(io)
    end select
  end subroutine

  subroutine edit_integer(io, how, value)
    type(statement), intent(inout) :: io
    type(edit), intent(in) :: how
    integer(8), value :: value
    integer(1) :: figures(64)
    integer :: bits, count, zeros, signed, i
    bits = sum([1, 3, 4], mask=how%kind == [edit_b, edit_o, edit_z])
    signed = merge(sign_code(io, value < 0), 0, bits == 0)
    count = 0
    do while (value /= 0)
      count = count + 1
      figures(count) = int(merge(abs(mod(value, 10_8)), iand(value, maskr(bits, 8)), bits == 0), 1)
      value = merge(value/10, shiftr(value, bits), bits == 0)
    end do
    zeros = max(merge(1, how%digits, how%digits == unspecified) - count, 0)
    if (zeros + count == 0) signed = iachar(' ')
    if (how%kind /= edit_list .and. how%width == unspecified .and. io%column > 0) then
      call emit_text(io, ' ')
    end if
    if (.not. open_field(io, how, min(signed, 1) + zeros + count)) return
    call emit(io, signed, min(signed, 1))
    call emit(io, iachar('0'), zeros)
    do i = count, 1, -1
      call emit(io, figures(i) + merge(iachar('0'), iachar('A') - 10, figures(i) < 10), 1)
    end do
  end subroutine

  subroutine put_real(io, value, kind) bind(c, name='xcuf_gpu_put_real')
    type(statement), intent(inout) :: io
    real(8), value :: value
    integer(4), value :: kind
    call put_part(io, value, kind, 0)
  end subroutine

  subroutine put_complex(io, re, im, kind) bind(c, name='xcuf_gpu_put_complex')
    type(statement), intent(inout) :: io
    real(8), value :: re, im
    integer(4), value :: kind
    call put_part(io, re, kind, 1)
    call put_part(io, im, kind, 2)
  end subroutine

  subroutine put_part(io, value, kind, part)
    type(statement), intent(inout) :: io
    real(8), value :: value
    integer, value :: kind, part
    type(edit) :: how
    call follow_format(io, .true., how)
    how%count = part
    if (how%kind < edit_b .or. how%kind > edit_z) then
      call edit_real(io, how, value, kind)
    else if (kind == 4) then
      call edit_integer(io, how, iand(int(transfer(real(value), 0), 8), maskr(32, 8)))
    else
      call edit_integer(io, how, transfer(value, 0_8))
    end if
    if (how%kind == edit_list .and. part > 0) call emit_text(io, merge(',', ')', part == 1))
  end subroutine

  subroutine put_text(io, text, length) bind(c, name='xcuf_gpu_put_text')
    type(statement), intent(inout) :: io
    integer(1), intent(in) :: text(*)
    integer(8), value :: length
    type(edit) :: how
    integer :: i
    call follow_format(io, .true., how)
    if (how%kind == edit_list) then
      ! Adjacent texts are not separated, and a long one goes on in the next line.
      if (io%follows_text == 0 .or. io%column == 0) call separate(io, int(min(length, 1_8)), 0)
      io%follows_text = 1
    else if (how%kind /= edit_a .and. how%kind /= edit_g) then
      call reject_edit(io)
    else if (how%width > 0) then
      call emit(io, iachar(' '), how%width - int(length))
      length = min(length, int(how%width, 8))
    end if
    do i = 1, int(length)
      if (how%kind == edit_list .and. io%column >= list_columns) then
        call end_record(io)
        call emit_text(io, ' ')
      end if
      call emit(io, iand(int(text(i)), 255), 1)
    end do
  end subroutine
end module
