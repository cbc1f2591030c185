include 'stopwatch.inc'

module kernels
  integer, parameter :: length = 256
contains
  subroutine running_sums(pieces, x, sums)
    integer, value :: pieces
    integer :: x(length, pieces), sums(length, pieces), piece, i, total
    !$omp parallel do private(total)
    do piece = 1, pieces
      total = 0
      do i = 1, length
        total = total + x(i, piece)
        sums(i, piece) = total
      end do
    end do
  end subroutine
end module

program main
  use kernels
  use stopwatch
  implicit none
  integer, parameter :: pieces = 30000, n = pieces * length
  integer, allocatable :: x(:), sums(:)
  integer :: i, round
  allocate(x(n), sums(n))
  do i = 1, n
    x(i) = mod(i, 37)
  end do
  do round = 0, 40
    call running_sums(pieces, x, sums)
    call lap(round)
  end do
  call report(sum(real(sums, 8)))
end program
