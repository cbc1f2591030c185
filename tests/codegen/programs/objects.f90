! Polymorphic descriptors, the descriptions of types, and procedures as values.
module shapes
  implicit none
  type :: shape
    integer :: id = 7
  contains
    procedure :: area
  end type
  type, extends(shape) :: box
    real(8) :: sides(2) = [2, 3]
    integer, allocatable :: marks(:)
  contains
    procedure :: area => box_area
    final :: forget
  end type
  type :: sized(k, n)
    integer, kind :: k, n
    integer(k) :: items(abs(n)) = n
  end type
  type :: node
    type(node), pointer :: next => null()
    class(*), allocatable :: load(:)
    procedure(area), pointer, nopass :: measure => area
  end type
  integer :: forgotten = 0
contains
  real(8) function area(self)
    class(shape), intent(in) :: self
    area = -self%id
  end

  real(8) function box_area(self)
    class(box), intent(in) :: self
    box_area = product(self%sides)
  end

  subroutine forget(self)
    type(box), intent(inout) :: self
    forgotten = forgotten + self%id
  end

  subroutine areas(list)
    class(shape) :: list(:)
    integer :: i
    print *, storage_size(list), list%id, (list(i)%area(), i=1, size(list))
  end

  subroutine describe(anything)
    class(*) :: anything(:)
    select type (anything)
    type is (integer(2))
      print *, 'short', anything
    type is (logical)
      print *, 'logical', anything
    type is (complex(8))
      print *, 'complex', anything
    type is (character(*))
      print *, 'text', len(anything), anything
    type is (sized(2, -3))
      print *, 'sized', anything
    class is (shape)
      call areas(anything(size(anything):1:-1))
    class default
      print *, 'unknown'
    end select
  end

  real function twice(f, x)
    real :: x
    interface
      real function f(x)
        real :: x
      end
    end interface
    twice = f(f(x))
  end
end

program objects
  use shapes
  implicit none
  class(shape), allocatable :: many(:), one
  type(box) :: boxes(3)
  type(node), target :: first, second
  type(sized(2, -3)) :: packed(2)
  real :: offset

  boxes%id = [1, 2, 3]
  boxes(2)%sides = [4, 5]
  boxes(3)%marks = [9, 8]
  allocate (many, source=boxes)
  call areas(many(2:))
  call areas(boxes%shape)
  one = many(2)
  print *, one%area(), same_type_as(one, many), extends_type_of(shape(), one)
  deallocate (one)
  print *, forgotten

  call describe([1_2, 2_2])
  call describe([.true.])
  call describe([(1d0, 2d0)])
  call describe(['ab', 'cd'])
  call describe(packed)
  call describe(many)
  call describe([1.0])

  first%next => second
  second%load = ['pay', 'day']
  call describe(first%next%load)
  print *, first%next%measure(boxes(3))

  block
    type local
      integer, allocatable :: values(:)
    end type
    type(local) :: a, b
    a%values = [1, 2]
    b = a
    a%values = 0
    print *, b%values
  end block

  offset = 0.5
  print *, twice(move, 1.0)
contains
  real function move(x)
    real :: x
    move = x + offset
  end
end
