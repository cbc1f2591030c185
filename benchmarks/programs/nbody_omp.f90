include 'stopwatch.inc'

module kernels
  integer, parameter :: group = 128
  real(8), parameter :: softening = 1d-3
contains
  ! The inner loop runs over the bodies that are pulled, so it is vectorised as it stands.
  subroutine attract(n, first, position, mass, pull)
    integer, value :: n, first
    real(8) :: position(n, 3), mass(n), pull(n, 3), total(group, 3), dx, dy, dz, square, weight
    integer :: body, other
    total = 0
    do other = 1, n
      do body = 1, group
        dx = position(other, 1) - position(first + body, 1)
        dy = position(other, 2) - position(first + body, 2)
        dz = position(other, 3) - position(first + body, 3)
        square = softening + dx**2 + dy**2 + dz**2
        weight = mass(other) / (square * sqrt(square))
        total(body, 1) = total(body, 1) + dx * weight
        total(body, 2) = total(body, 2) + dy * weight
        total(body, 3) = total(body, 3) + dz * weight
      end do
    end do
    pull(first + 1:first + group, :) = total
  end subroutine
end module

program main
  use kernels
  use stopwatch
  implicit none
  integer, parameter :: n = 56 * group
  real(8), allocatable :: position(:, :), mass(:), pull(:, :)
  integer :: i, round
  allocate(position(n, 3), mass(n), pull(n, 3))
  do i = 1, n
    position(i, :) = [mod(i, 19), mod(i, 23), mod(i, 29)]
  end do
  mass = 0.5d0
  do round = 0, 8
    !$omp parallel do
    do i = 0, n - group, group
      call attract(n, i, position, mass, pull)
    end do
    call lap(round)
  end do
  call report(sum(abs(pull)))
end program
