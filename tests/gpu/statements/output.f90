! List-directed and formatted output.
module cases
  implicit none
contains
  !@cuf attributes(device) &
  subroutine run(n)
    integer, value :: n
    real(8) :: zero, x
    integer(8) :: bits
    integer :: i
    zero = n - 6
    call layout(n)
    call integers(n)
    call reals(zero)
    call reals(-zero)
    call reals(1/zero)
    call reals(-1/zero)
    call reals(zero/zero)
    call reals(huge(x))
    call reals(tiny(x))
    call reals(tiny(x)/1024)
    do i = -18, 18
      call reals(10d0**i)
      call reals(-0.9996d0*10d0**i)
      call reals(i/16d0)
      ! Beyond the mantissa's range, Flang's shortest form of a whole number has other digits.
      call reals(2d0**min(3*i, 21))
    end do
    bits = n
    do i = 1, 200
      bits = ieor(bits, shiftl(bits, 13))
      bits = ieor(bits, shiftr(bits, 7))
      bits = ieor(bits, shiftl(bits, 17))
      print '(2es30.20e3)', transfer(bits, x), transfer(int(bits), 0.0)
      call reals(bits/2d0**(41 + mod(i, 50)))
    end do
  end subroutine

  !@cuf attributes(device) &
  subroutine layout(n)
    integer, value :: n
    integer :: i
    print *
    print *, 'a', 'b', n, 'c', '', .true., 'd', (1.5, -2.0), cmplx(n, 0.1d0, 8)
    print *, (i**5, i = 1, 200)
    print *, (cmplx(i, 1.0/i), i = 1, 30)
    print *, n, repeat('long text ', 20), n
    print *, (i > n, i = 1, 20)
    print '(a, 2x, a3, a8, l3, l1, 3x)', 'all', 'cut short', 'wide', .true., .false.
    print '("it''s ", 2(i2, ","), /, 2/, i3, :, " never")', 1, 2, n
    print '("head", (1x, 2i3))', (i, i = 1, 7)
    print '(*(i0, :, ", "))', (i, i = 1, n)
    print '(t10, a, t3, a, tr2, a, tl4, a)', 'ten', 'three', 'r', 'l'
    print '(2f5.1, g0, 1x, g0, g4.1)', (1.0, 2.0), 'text', .true., n
    write (*, 10) n, n
    write (*, '(a)', advance='no') 'one '
    write (6, '(i2)', advance='no') n
    write (*, '(a)') ' line'
10  format (sp, i4, ss, i4)
  end subroutine

  !@cuf attributes(device) &
  subroutine integers(n)
    integer, value :: n
    integer(8) :: values(6), v
    integer :: i
    values = [0_8, 1_8*n, -42_8, 123456_8, huge(v), -huge(v) - 1]
    do i = 1, size(values)
      v = values(i)
      print *, v, int(v, 1), int(v, 2), int(v)
      print '(i0, i5, i8.4, i3.0, i0.0, sp, i7, g12.3)', v, v, v, v, v, v, v
      print '(z0, z9, z10.6, o23, b9, 1x, b0)', v, int(v), int(v, 2), v, int(v, 1), int(v)
    end do
  end subroutine

  !@cuf attributes(device) &
  subroutine reals(x)
    real(8), value :: x
    print *, x, real(x)
    print '(f12.4, f5.2, f4.0, f3.2, 1x, f0.3, f30.20, sp, f9.1)', x, x, x, x, x, x, x
    print '(e12.4, e9.3, d14.5, e13.3e3, e10.2e1, es12.3, es8.0, en14.2)', x, x, x, x, x, x, x, x
    print '(g12.4, g14.3e3, 1x, g0, 1x, g0, 1x, g0.4, 1x, es0.3)', x, x, x, real(x), x, x
    print '(1p, e12.4, g12.4, f12.2, -1p, e12.4, 3pe12.4, z17, z9)', x, x, x, x, x, x, real(x)
  end subroutine
end module
