include 'stopwatch.inc'

module kernels
  integer, parameter :: side = 32
contains
  subroutine flip(n, from, to)
    integer, value :: n
    real :: from(n, n), to(n, n)
    integer :: x0, y0, i, j
    !$omp parallel do
    do y0 = 0, n - side, side
      do x0 = 0, n - side, side
        do i = x0 + 1, x0 + side
          do j = y0 + 1, y0 + side
            to(j, i) = from(i, j) + 1
          end do
        end do
      end do
    end do
  end subroutine
end module

program main
  use kernels
  use stopwatch
  implicit none
  integer, parameter :: n = 75 * side
  real, allocatable :: a(:, :), b(:, :)
  integer :: i, j, round
  allocate(a(n, n), b(n, n))
  do concurrent (j = 1:n, i = 1:n)
    a(i, j) = iand(i + 3 * j, 255)
  end do
  do round = 0, 15
    call flip(n, a, b)
    call flip(n, b, a)
    call lap(round)
  end do
  call report(sum(real(b(:, ::4), 8)))
end program
