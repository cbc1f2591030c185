! The F, E, D, ES, EN and G edits and list-directed reals, with the choices of Flang's runtime.
module xcuf_gpu_reals
  use xcuf_gpu_decimal
  use xcuf_gpu_record
  implicit none
  private
  public :: edit_real

contains

  subroutine edit_real(io, given, value, kind)
    type(statement), intent(inout) :: io
    type(edit), intent(in) :: given
    real(8), value :: value
    integer, value :: kind
    type(edit) :: how
    type(decimal) :: number
    integer :: signed, blanks, shift
    how = given
    signed = sign_code(io, transfer(value, 0_8) < 0)
    if (.not. abs(value) <= huge(value)) then
      call special(io, how, value, signed)
      return
    end if
    blanks = 0
    shift = merge(1, io%scale, how%kind == edit_list)
    if (how%kind == edit_g .or. how%kind == edit_list) then
      call exact(number, value)
      call choose_form(how, number, merge(precision(0.0), precision(value), kind == 4), blanks)
      if (how%kind == edit_f) shift = 0
    end if
    if (how%digits == unspecified) then
      call shortest(number, value, kind)
    else
      call exact(number, value)
    end if
    select case (how%kind)
    case (edit_f)
      number%power = number%power + shift
      call fixed(io, given, how%digits, number, signed, blanks)
    case (edit_e, edit_d, edit_es, edit_en)
      call scientific(io, given, how, number, signed, shift)
    case default
      call reject_edit(io)
    end select
  end subroutine

  ! G and list-directed output become F if the rounded value has a moderate size, and otherwise E.
  subroutine choose_form(how, number, precision, blanks)
    type(edit), intent(inout) :: how
    type(decimal), intent(inout) :: number
    integer, value :: precision
    integer, intent(inout) :: blanks
    integer :: most, before
    most = merge(precision, how%digits, how%digits == unspecified)
    call round(number, point(number) - merge(1, most, how%kind == edit_list))
    before = merge(point(number), 1, number%count > 0)
    if (before < 0 .or. before > most .or. (most == 0 .and. how%width > 0)) then
      if (how%width == 0) how%exponent = max(how%exponent, 0)
      how%kind = edit_e
    else
      if (how%width > 0) blanks = merge(how%exponent + 2, 4, how%exponent > 0)
      if (how%digits /= unspecified) how%digits = how%digits - before
      how%kind = edit_f
    end if
  end subroutine

  subroutine special(io, field, value, signed)
    type(statement), intent(inout) :: io
    type(edit), intent(in) :: field
    real(8), value :: value
    integer, value :: signed
    if (value /= value) then
      if (open_field(io, field, 3)) call emit_text(io, 'NaN')
      return
    end if
    if (.not. open_field(io, field, min(signed, 1) + 3)) return
    call emit(io, signed, min(signed, 1))
    call emit_text(io, 'Inf')
  end subroutine

  subroutine fixed(io, field, decimals, number, signed, blanks)
    type(statement), intent(inout) :: io
    type(edit), intent(in) :: field
    type(decimal), intent(inout) :: number
    integer, value :: decimals, signed, blanks
    if (decimals == unspecified) decimals = max(-number%power, 0)
    call round(number, -decimals)
    if (significand(io, field, number, signed, max(point(number), 0), decimals, blanks)) then
      call emit(io, iachar(' '), blanks)
    end if
  end subroutine

  ! `before` is how many digits precede the point. Below 0, it counts zeros that follow it.
  subroutine scientific(io, field, how, number, signed, before)
    type(statement), intent(inout) :: io
    type(edit), intent(in) :: field, how
    type(decimal), intent(inout) :: number
    integer, value :: signed, before
    integer :: decimals, tens, length, i
    logical :: has_letter
    if (how%kind == edit_es) before = 1
    if (how%kind == edit_en) before = engineering_digits(number)
    decimals = how%digits
    if (decimals == unspecified) then
      decimals = max(digit_count(number) - before, 0)
    else if (how%kind == edit_e .or. how%kind == edit_d) then
      decimals = decimals - max(before - 1, 0)
      if (how%width == 0) decimals = max(decimals, 1 - before)
    end if
    call round(number, point(number) - before - decimals)
    if (how%kind == edit_en) before = engineering_digits(number)
    tens = merge(point(number) - before, 0, number%count > 0)
    number%power = number%power - tens

    length = 1 + merge(1, 0, abs(tens) > 9) + merge(1, 0, abs(tens) > 99)
    has_letter = how%exponent /= unspecified .or. field%kind == edit_list .or. length < 3
    if (how%exponent > 0 .and. length > how%exponent) then
      call emit(io, iachar('*'), field%width)
      return
    end if
    length = max(length, merge(2, how%exponent, how%exponent == unspecified))
    if (.not. significand(io, field, number, signed, max(before, 0), decimals, &
                          length + merge(2, 1, has_letter))) return
    if (has_letter) call emit(io, iachar('E') - merge(1, 0, how%kind == edit_d), 1)
    call emit(io, merge(iachar('-'), iachar('+'), tens < 0), 1)
    do i = length - 1, 0, -1
      call emit(io, iachar('0') + mod(abs(tens)/10**min(i, 3), 10), 1)
    end do
  end subroutine

  integer function engineering_digits(number)
    type(decimal), intent(in) :: number
    engineering_digits = merge(modulo(point(number) - 1, 3) + 1, 1, number%count > 0)
  end function

  ! Writes the digits around the point, and leaves room for `rest` more characters in the field.
  logical function significand(io, field, number, signed, before, decimals, rest) result(fits)
    type(statement), intent(inout) :: io
    type(edit), intent(in) :: field
    type(decimal), intent(in) :: number
    integer, value :: signed, before, decimals, rest
    integer :: length, place
    length = min(signed, 1) + 1 + decimals + rest
    if (before == 0 .and. (decimals == 0 .or. length < field%width)) before = 1
    fits = open_field(io, field, length + before)
    if (.not. fits) return
    call emit(io, signed, min(signed, 1))
    do place = before, -decimals + 1, -1
      if (place == 0) call emit_text(io, '.')
      call emit(io, iachar('0') + digit(number, place - 1), 1)
    end do
    if (decimals == 0) call emit_text(io, '.')
  end function
end module
