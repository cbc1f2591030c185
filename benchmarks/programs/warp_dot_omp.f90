include 'stopwatch.inc'

module kernels
contains
  subroutine dot(n, x, y, total)
    integer, value :: n
    real(8) :: x(n), y(n), total
    integer :: i
    !$omp parallel do reduction(+:total)
    do i = 1, n
      total = total + x(i) * y(i)
    end do
  end subroutine
end module

program main
  use kernels
  use stopwatch
  implicit none
  integer, parameter :: n = 4000000
  real(8), allocatable :: x(:), y(:)
  real(8) :: total
  integer :: i, round
  allocate(x(n), y(n))
  do i = 1, n
    x(i) = iand(i, 63)
  end do
  y = x
  total = 0
  do round = 0, 80
    call dot(n, x, y, total)
    call lap(round)
  end do
  call report(total)
end program
