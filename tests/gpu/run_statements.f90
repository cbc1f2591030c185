! Runs a file of `statements`: on the device as CUDA Fortran, and otherwise on the host.
module launcher
  use cases
contains
  !@cuf attributes(global) &
  subroutine start(n)
    integer, value :: n
    call run(n)
  end subroutine
end module

program run_statements
  use launcher
  call start &
    !@cuf <<<1, 1>>> &
    (6)
end program
