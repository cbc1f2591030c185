! Every program does one round untimed, and prints a checksum and the time of the other rounds.
module stopwatch
  implicit none
  integer(8), private :: started, stopped, rate
contains
  subroutine lap(round)
    integer, intent(in) :: round
    call system_clock(stopped, rate)
    if (round == 0) started = stopped
  end subroutine

  subroutine report(checksum)
    real(8), intent(in) :: checksum
    print '(a, es23.15)', 'checksum', checksum
    print '(a, f12.6)', 'seconds', real(stopped - started, 8) / rate
  end subroutine
end module
