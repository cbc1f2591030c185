include 'stopwatch.inc'

module kernels
contains
  subroutine triad(n, z, x, alpha, y)
    integer, value :: n
    real(8), value :: alpha
    real(8) :: z(n), x(n), y(n)
    integer :: i
    !$omp parallel do firstprivate(alpha)
    do i = 1, n
      z(i) = x(i) + alpha * y(i)
    end do
  end subroutine
end module

program main
  use kernels
  use stopwatch
  implicit none
  integer, parameter :: n = 6000011
  real(8), allocatable :: x(:), y(:), z(:)
  integer :: i, round
  allocate(x(n), y(n), z(n))
  !$omp parallel do
  do i = 1, n
    x(i) = iand(i, 31)
    y(i) = x(i)
  end do
  do round = 0, 30
    call triad(n, z, x, 1.5d0, y)
    call triad(n, x, z, -0.5d0, y)
    call lap(round)
  end do
  call report(sum(x))
end program
