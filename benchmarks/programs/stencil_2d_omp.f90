include 'stopwatch.inc'

module kernels
contains
  subroutine step(nx, ny, old, new)
    integer, value :: nx, ny
    real(8) :: old(nx, ny), new(nx, ny)
    integer :: i, j
    !$omp parallel do
    do j = 2, ny - 1
      do i = 2, nx - 1
        new(i, j) = 0.5d0 * old(i, j) &
            + 0.125d0 * (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1))
      end do
    end do
  end subroutine
end module

program main
  use kernels
  use stopwatch
  implicit none
  integer, parameter :: nx = 2200, ny = 1900
  real(8), allocatable :: a(:, :), b(:, :)
  integer :: i, j, round
  allocate(a(nx, ny), b(nx, ny))
  !$omp parallel do
  do j = 1, ny
    do i = 1, nx
      a(i, j) = iand(ieor(i, j), 63)
      b(i, j) = a(i, j)
    end do
  end do
  do round = 0, 40
    call step(nx, ny, a, b)
    call step(nx, ny, b, a)
    call lap(round)
  end do
  call report(sum(a * a))
end program
