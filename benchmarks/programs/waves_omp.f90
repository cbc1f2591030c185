include 'stopwatch.inc'

module kernels
contains
  subroutine advance(height, time)
    real(8) :: height(:)
    real(8), value :: time
    real(8) :: radius
    integer :: i
    !$omp parallel do private(radius)
    do i = 1, size(height)
      radius = sqrt(1d-4 * i)
      height(i) = height(i) + exp(-0.1d0 * radius) * sin(radius - time)
    end do
  end subroutine
end module

program main
  use kernels
  use stopwatch
  implicit none
  integer, parameter :: n = 1000000
  real(8), allocatable :: height(:)
  integer :: round
  allocate(height(n))
  height = 0
  do round = 0, 20
    call advance(height, 0.1d0 * round)
    call lap(round)
  end do
  call report(sum(height * height))
end program
