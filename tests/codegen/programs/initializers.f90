! Every kind of value that a global can start with.
module tables
  implicit none
  type pair
    integer(2) :: key = -1
    character(3) :: name = 'abc'
    logical :: flags(2) = [.true., .false.]
    complex :: z = (1, -2)
  end type
  type holder
    type(pair) :: pairs(2, 2)
    real, pointer :: view(:) => null()
    real, allocatable :: own(:, :)
  end type
  real, target :: line(6) = [real :: 1, 2, 3, 4, 5, -0.0]
  type(pair), target :: pairs(3) = [pair(1, 'x'), pair(), pair(3, 'zzz', .true.)]
  character(4), target :: words(2, 2) = reshape(['abcd', 'abcd', 'ijkl', 'mnop'], [2, 2])
  real, pointer :: backwards(:) => line(5:1:-2), single => line(4)
  integer(2), pointer :: keys(:) => pairs%key
  character(4), pointer :: column(:) => words(1:2, 2)
  class(pair), pointer :: some => pairs(3)
  type(holder) :: holders(3)
  integer :: large(300, 400) = 5
  type(pair) :: many(2000)
  logical(1) :: truths(2, 3) = .true.
  complex(8) :: waves(2, 2) = (0.5d0, -1d0)
  real(10) :: extended(3) = 1 / 3.0_10
  real(2) :: halves(3) = 1.5_2
  integer(16) :: vast(2) = -huge(1_16)
  character(2, 4) :: wide(3) = 4_'a' // char(1000, 4)
  character(1) :: letters(4) = 'q'
  character(3) :: grid(2, 3) = 'a"\'
  character(0) :: empty(2) = ''
  integer :: none(0) = 1
end

block data
  integer :: count
  real(8) :: values(3)
  common /shared/ count, values
  data count/3/, values(2)/2.5d0/
end

program initializers
  use tables
  implicit none
  integer :: count, runs(3, 4, 2), bits, i
  real(8) :: values(3)
  real :: number
  character(2) :: codes(5)
  common /shared/ count, values
  equivalence(bits, number)
  data runs/2*1, 11*2, 3, 10*4/, number/1.0/, codes/3*'ab', 2*'c'/

  print *, backwards, single, keys, column, some%name, line(6)
  print *, pairs, many(1), many(2000)
  print *, holders(3)%pairs(2, 1), associated(holders(2)%view), allocated(holders(3)%own)
  print *, sum(large), truths, waves, extended, halves, vast
  print *, (ichar(wide(i)(2:2)), i=1, 3), letters, grid, empty, none
  print *, count, values(2), runs, bits, codes
end
