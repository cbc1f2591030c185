include 'stopwatch.inc'

module kernels
  integer, parameter :: bins = 256
contains
  subroutine tally(n, keys, counts)
    integer, value :: n
    integer :: keys(n), counts(bins), i
    !$omp parallel do reduction(+:counts)
    do i = 1, n
      counts(keys(i)) = counts(keys(i)) + 1
    end do
  end subroutine
end module

program main
  use kernels
  use stopwatch
  implicit none
  integer, parameter :: n = 8000000
  integer, allocatable :: keys(:)
  integer :: counts(bins), i, round
  allocate(keys(n))
  do i = 1, n
    keys(i) = 1 + int(mod(mod(int(i, 8)**2, 1000003_8), int(bins, 8)))
  end do
  counts = 0
  do round = 0, 50
    call tally(n, keys, counts)
    call lap(round)
  end do
  call report(sum(real(counts, 8)**2))
end program
