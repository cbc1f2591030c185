include 'stopwatch.inc'

module kernels
contains
  real function uniform(state)
    integer :: state
    state = ieor(state, ishft(state, 13))
    state = ieor(state, ishft(state, -17))
    state = ieor(state, ishft(state, 5))
    uniform = iand(state, 1023) / 1024.0
  end function

  subroutine throw(streams, points, hits)
    integer, value :: streams, points
    integer :: hits, stream, state, point
    real :: x, y
    !$omp parallel do private(state, x, y) reduction(+:hits)
    do stream = 1, streams
      state = 7919 * stream
      do point = 1, points
        x = uniform(state)
        y = uniform(state)
        if (x * x + y * y < 1) hits = hits + 1
      end do
    end do
  end subroutine
end module

program main
  use kernels
  use stopwatch
  implicit none
  integer :: hits, round
  hits = 0
  do round = 0, 10
    call throw(1000 * 256, 40, hits)
    call lap(round)
  end do
  call report(real(hits, 8))
end program
