include 'stopwatch.inc'

module kernels
contains
  subroutine escape_times(n, times)
    integer, value :: n
    integer :: times(n, n), i, j, time
    real(8) :: x, y, next
    !$omp parallel do schedule(dynamic) private(x, y, next, time)
    do j = 1, n
      do i = 1, n
        x = 0
        y = 0
        do time = 1, 200
          next = x * x - y * y + (3d0 * i / n - 2)
          y = 2 * x * y + (3d0 * j / n - 1.5d0)
          x = next
          if (x * x + y * y > 4) exit
        end do
        times(i, j) = time
      end do
    end do
  end subroutine
end module

program main
  use kernels
  use stopwatch
  implicit none
  integer, parameter :: n = 900
  integer, allocatable :: times(:, :)
  integer :: round
  allocate(times(n, n))
  do round = 0, 4
    call escape_times(n, times)
    call lap(round)
  end do
  call report(sum(real(times, 8)))
end program
