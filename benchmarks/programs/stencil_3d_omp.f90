include 'stopwatch.inc'

module kernels
contains
  subroutine step(old, new, centre, side)
    real, contiguous :: old(0:, 0:, 0:), new(0:, 0:, 0:)
    real, value :: centre, side
    integer :: i, j, k
    !$omp parallel do firstprivate(centre, side)
    do k = 1, ubound(old, 3) - 1
      do j = 1, ubound(old, 2) - 1
        do i = 1, ubound(old, 1) - 1
          new(i, j, k) = centre * old(i, j, k) + side * (old(i - 1, j, k) + old(i + 1, j, k) &
              + old(i, j - 1, k) + old(i, j + 1, k) + old(i, j, k - 1) + old(i, j, k + 1))
        end do
      end do
    end do
  end subroutine
end module

program main
  use kernels
  use stopwatch
  implicit none
  integer, parameter :: n = 200
  real, allocatable :: a(:, :, :), b(:, :, :)
  integer :: i, j, k, round
  allocate(a(n + 2, n + 2, n + 2), b(n + 2, n + 2, n + 2))
  do concurrent (k = 1:n + 2, j = 1:n + 2, i = 1:n + 2)
    a(i, j, k) = iand(ieor(i, j) + k, 15)
  end do
  b = a
  do round = 0, 30
    call step(a, b, 0.25, 0.125)
    call step(b, a, 0.25, 0.125)
    call lap(round)
  end do
  call report(sum(real(a, 8)**2))
end program
