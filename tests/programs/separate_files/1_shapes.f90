! Plain Fortran, whose type and table the device code of other files uses.
module shapes
  implicit none
  type :: box
    integer :: sides(2) = 1
  end type
  integer, parameter :: primes(4) = [2, 3, 5, 7]
end module
