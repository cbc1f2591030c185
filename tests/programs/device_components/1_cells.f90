! Plain Fortran, whose constants and types a kernel of another file uses.
module cells
  implicit none
  integer, parameter :: stencil(-1:1) = [1, 10, 100]
  type :: cell
    integer :: mass = 7
    integer :: flux(2) = [1, 2]
  end type
  type(cell), parameter :: walls(2) = [cell(3, [4, 5]), cell(6, [7, 8])]
end module
