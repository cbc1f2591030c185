include 'stopwatch.inc'

module kernels
  integer, parameter :: strip = 750
contains
  subroutine multiply(n, matrix, x, y)
    integer, value :: n
    real(8) :: matrix(n, n), x(n), y(n)
    integer :: first, row, column
    !$omp parallel do
    do first = 1, n, strip
      y(first:first + strip - 1) = 0
      do column = 1, n
        !$omp simd
        do row = first, first + strip - 1
          y(row) = y(row) + matrix(row, column) * x(column)
        end do
      end do
    end do
  end subroutine
end module

program main
  use kernels
  use stopwatch
  implicit none
  integer, parameter :: n = 4 * strip
  real(8), allocatable :: matrix(:, :), x(:), y(:)
  integer :: i, j, round
  allocate(matrix(n, n), x(n), y(n))
  do concurrent (j = 1:n, i = 1:n)
    matrix(i, j) = iand(ieor(i, j), 15)
  end do
  x = matrix(:, 1)
  do round = 0, 80
    call multiply(n, matrix, x, y)
    call lap(round)
  end do
  call report(sum(y))
end program
