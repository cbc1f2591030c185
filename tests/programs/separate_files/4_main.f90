program separate_files
  use work
  implicit none
  integer :: results(7)
  call measure(results)
  print '(*(i0, :, 1x))', results
end program
