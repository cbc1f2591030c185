! Conversions, arithmetic and intrinsics on values that are known only at run time.
program numbers
  use, intrinsic :: ieee_arithmetic
  use, intrinsic :: iso_c_binding
  implicit none
  real(8), volatile :: inputs(5) = [-2.5d0, -0.25d0, 0.75d0, 3.5d0, 1d12]
  integer, volatile :: counts(5) = [-7, -1, 0, 3, 300]
  integer, target :: place(2) = [4, 5]
  integer, pointer :: found
  integer :: i

  do i = 1, 5
    call convert(inputs(i), counts(i))
    call compute(real(inputs(i)), counts(i))
    call on_complex(cmplx(inputs(i), 1.5, 8), cmplx(counts(i), 2))
  end do
  call c_f_pointer(transfer(transfer(c_loc(place), 1_c_intptr_t) + 4, c_null_ptr), found)
  print *, found
contains
  subroutine convert(x, n)
    real(8), value :: x
    integer, value :: n
    logical(1) :: small
    logical(8) :: large
    print *, int(x), int(x, 1), int(x, 16), nint(x, 8), floor(x, 8), ceiling(x, 8)
    print *, real(x), real(x, 10), real(n, 8), real(real(n, 2), 10), int(n, 1), int(n, 16)
    small = n > 0
    large = small .neqv. x > 1
    print *, small, large, transfer(large, 1_8), logical(large, 2)
  end

  subroutine compute(x, n)
    real :: x
    integer :: n
    print *, mod(n, 4), modulo(n, -4), n / 2, sign(5, n), dim(n, 1), max(n, 2), abs(n)
    print *, ishft(n, 3), ishft(n, -3), shifta(n, 2), popcnt(n), leadz(n), trailz(n), ibits(n, 1, 4)
    print *, 2**min(n, 9), (-1)**n, n**3, 1.5**min(n, 9), 0.5d0**int(n, 8), abs(x)**0.5
    print '(*(es14.5))', sin(x), cos(x), atan2(x, 2.0), tanh(x), erf(x), erfc(x), asinh(x)
    print '(*(es14.5))', log(abs(x)), sqrt(abs(x)), aint(x), anint(x), sign(1.0, x), hypot(x, 1.0)
    print *, ieee_is_nan(sqrt(x)), ieee_is_finite(exp(x)), ieee_is_negative(x), min(x, 1.0)
  end

  subroutine on_complex(a, b)
    complex(8), value :: a
    complex, value :: b
    print '(*(es14.5))', a + b, a - b, a * b, a / b, -a, conjg(b), cmplx(a), abs(a)
    print '(*(es14.5))', b**2, b**(-3), sqrt(a), log(b), square(b), cmplx(a, kind=10) * b
    print *, a == b, a /= b, b == b
  end

  complex function square(z)
    complex, value :: z
    square = z * z
  end
end
