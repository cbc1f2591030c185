! The decimal digits of a real. They are exact, so they do not depend on where a kernel runs.
module xcuf_gpu_decimal
  implicit none
  private
  public :: decimal, exact, shortest, round, digit, digit_count, point, set_integer

  integer(8), parameter :: radix = 10**9

  ! An integer times 10**power. The smallest double has 769 digits. Zero has no limbs.
  type decimal
    integer :: count, power
    integer :: limbs(86)
  end type

contains

  subroutine set_integer(number, magnitude)
    type(decimal), intent(out) :: number
    integer(8), value :: magnitude
    number%count = 0
    number%power = 0
    call multiply_add(number, 1, magnitude)
  end subroutine

  subroutine multiply_add(number, factor, carry)
    type(decimal), intent(inout) :: number
    integer, value :: factor
    integer(8), value :: carry
    integer :: i
    i = 0
    do while (i < number%count .or. carry > 0)
      i = i + 1
      if (i <= number%count) carry = carry + int(number%limbs(i), 8)*factor
      number%limbs(i) = int(mod(carry, radix))
      carry = carry/radix
    end do
    number%count = i
  end subroutine

  ! Removes the last digit, and gives it.
  integer function drop_digit(number) result(rest)
    type(decimal), intent(inout) :: number
    integer :: i, limb
    rest = 0
    do i = number%count, 1, -1
      limb = number%limbs(i)
      number%limbs(i) = rest*int(radix/10) + limb/10
      rest = mod(limb, 10)
      if (i == number%count .and. number%limbs(i) == 0) number%count = i - 1
    end do
    number%power = number%power + 1
  end function

  ! Sets the number to mantissa * 2**twos.
  subroutine expand(number, mantissa, twos)
    type(decimal), intent(out) :: number
    integer(8), value :: mantissa
    integer, value :: twos
    integer :: left
    call set_integer(number, mantissa)
    do left = abs(twos), 1, -13
      call multiply_add(number, merge(2, 5, twos > 0)**min(left, 13), 0_8)
    end do
    number%power = min(twos, 0)
  end subroutine

  ! The magnitude of a finite value of that kind is mantissa * 2**twos.
  subroutine split(value, kind, mantissa, twos)
    real(8), value :: value
    integer, value :: kind
    integer(8), intent(out) :: mantissa
    integer, intent(out) :: twos
    integer :: bits
    bits = merge(digits(0.0), digits(value), kind == 4)
    twos = max(exponent(value), merge(minexponent(0.0), minexponent(value), kind == 4)) - bits
    mantissa = int(scale(abs(value), -twos), 8)
  end subroutine

  subroutine exact(number, value)
    type(decimal), intent(out) :: number
    real(8), value :: value
    integer(8) :: mantissa
    integer :: twos
    call split(value, 8, mantissa, twos)
    call expand(number, mantissa, twos)
  end subroutine

  ! The fewest digits that tell the value from its neighbours. Like Flang's runtime, this takes
  ! the middle one where several last digits would do.
  subroutine shortest(number, value, kind)
    type(decimal), intent(out) :: number
    real(8), value :: value
    integer, value :: kind
    integer(8) :: mantissa, low, high
    integer :: twos, power
    logical :: is_lopsided
    call set_integer(number, 0_8)
    if (value == 0) return
    call split(value, kind, mantissa, twos)
    is_lopsided = popcnt(mantissa) == 1 .and. &
                  abs(value) > merge(real(tiny(0.0), 8), tiny(value), kind == 4)
    call expand(number, 4*mantissa + 2, twos - 2)
    power = point(number) - 18
    high = truncated(number, power)
    call expand(number, 4*mantissa - merge(1, 2, is_lopsided), twos - 2)
    low = truncated(number, power)
    do while (low/10 /= high/10)
      low = low/10
      high = high/10
      power = power + 1
    end do
    call set_integer(number, high - (high - low)/2)
    number%power = power
  end subroutine

  ! How many times 10**power goes into the number.
  integer(8) function truncated(number, power)
    type(decimal), intent(in) :: number
    integer, value :: power
    integer :: place
    truncated = 0
    do place = point(number) - 1, power, -1
      truncated = 10*truncated + digit(number, place)
    end do
  end function

  ! To a multiple of 10**power. A tie goes to the even one.
  subroutine round(number, power)
    type(decimal), intent(inout) :: number
    integer, value :: power
    integer :: last
    logical :: has_more
    last = 0
    has_more = .false.
    do while (number%power < power)
      has_more = has_more .or. last /= 0
      last = drop_digit(number)
    end do
    if (has_more .or. btest(digit(number, power), 0)) last = last + 1
    if (last > 5) call multiply_add(number, 1, 1_8)
  end subroutine

  ! The digit that counts 10**place.
  integer function digit(number, place)
    type(decimal), intent(in) :: number
    integer, value :: place
    integer :: at
    at = place - number%power
    digit = 0
    if (at >= 0 .and. at < 9*number%count) digit = mod(number%limbs(at/9 + 1)/10**mod(at, 9), 10)
  end function

  integer function digit_count(number) result(count)
    type(decimal), intent(in) :: number
    count = 9*number%count
    do while (count > 0 .and. digit(number, number%power + count - 1) == 0)
      count = count - 1
    end do
  end function

  ! The number is 0.ddd * 10**point, where the first digit is not 0. For zero it is 0.
  integer function point(number)
    type(decimal), intent(in) :: number
    point = merge(digit_count(number) + number%power, 0, number%count > 0)
  end function
end module
