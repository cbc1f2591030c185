include 'stopwatch.inc'

module kernels
contains
  subroutine multiply(n, starts, columns, values, x, y)
    integer, value :: n
    integer :: starts(*), columns(*), row, k
    real(8) :: values(*), x(n), y(n), total
    !$omp parallel do private(total)
    do row = 1, n
      total = 0
      do k = starts(row), starts(row + 1) - 1
        total = total + values(k) * x(columns(k))
      end do
      y(row) = total
    end do
  end subroutine
end module

program main
  use kernels
  use stopwatch
  implicit none
  integer, parameter :: n = 400000
  integer, allocatable :: starts(:), columns(:)
  real(8), allocatable :: values(:), x(:), y(:)
  integer :: row, k, round
  allocate(starts(n + 1), columns(12 * n), values(12 * n), x(n), y(n))
  starts(1) = 1
  do row = 1, n
    starts(row + 1) = starts(row) + 5 + mod(row, 7)
    do k = starts(row), starts(row + 1) - 1
      columns(k) = 1 + mod(row + (k - starts(row))**3, n)
      values(k) = iand(k, 7)
    end do
    x(row) = iand(row, 15)
  end do
  do round = 0, 80
    call multiply(n, starts, columns, values, x, y)
    call lap(round)
  end do
  call report(sum(y))
end program
