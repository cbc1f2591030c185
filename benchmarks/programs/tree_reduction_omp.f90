include 'stopwatch.inc'

module kernels
  integer, parameter :: lanes = 16, length = 500
contains
  ! A sum for each lane lets the loop be vectorised without -ffast-math.
  subroutine add_squares(pieces, x, total)
    integer, value :: pieces
    real(8) :: x(lanes, length, pieces), total, partial(lanes)
    integer :: piece, i
    !$omp parallel do private(partial) reduction(+:total)
    do piece = 1, pieces
      partial = 0
      do i = 1, length
        partial = partial + x(:, i, piece)**2
      end do
      total = total + sum(partial)
    end do
  end subroutine
end module

program main
  use kernels
  use stopwatch
  implicit none
  integer, parameter :: n = 7200000
  real(8), allocatable :: x(:)
  real(8) :: total
  integer :: i, round
  allocate(x(n))
  !$omp parallel do
  do i = 1, n
    x(i) = iand(i, 127)
  end do
  total = 0
  do round = 0, 100
    call add_squares(n / (lanes * length), x, total)
    call lap(round)
  end do
  call report(total)
end program
