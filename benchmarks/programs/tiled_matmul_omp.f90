include 'stopwatch.inc'

module kernels
  integer, parameter :: tile = 16
contains
  ! A panel of `left` stays in the cache for a panel of columns, and each pass adds four terms.
  subroutine multiply(n, left, right, product)
    integer, value :: n
    real :: left(n, n), right(n, n), product(n, n), factors(4)
    integer :: panel, offset, row, column, k
    !$omp parallel do private(factors)
    do panel = 0, n - tile, tile
      product(:, panel + 1:panel + tile) = 0
      do offset = 0, n - tile, tile
        do column = panel + 1, panel + tile
          do k = offset, offset + tile - 4, 4
            factors = right(k + 1:k + 4, column)
            !$omp simd
            do row = 1, n
              product(row, column) = product(row, column) &
                  + left(row, k + 1) * factors(1) + left(row, k + 2) * factors(2) &
                  + left(row, k + 3) * factors(3) + left(row, k + 4) * factors(4)
            end do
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
  integer, parameter :: n = 62 * tile
  real, allocatable :: a(:, :), b(:, :), c(:, :)
  integer :: i, j, round
  allocate(a(n, n), b(n, n), c(n, n))
  do j = 1, n
    do i = 1, n
      a(i, j) = iand(5 * i + ieor(i, j), 7)
    end do
  end do
  b = a
  do round = 0, 8
    call multiply(n, a, b, c)
    call lap(round)
  end do
  call report(sum(real(c, 8)))
end program
