include 'stopwatch.inc'

program main
  use stopwatch
  implicit none
  integer :: round, region
  do round = 0, 100
    do region = 1, 1000
      ! LLVM would remove a region that has no effect at all.
      !$omp parallel
      !$omp flush
      !$omp end parallel
    end do
    call lap(round)
  end do
  call report(0d0)
end program
