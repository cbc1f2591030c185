! Descriptors of sections, components and substrings, made from memory and from other descriptors.
module cells
  implicit none
  type cell
    integer(1) :: tag
    real(8) :: weights(2, 0:2)
    character(5) :: label
    complex :: wave
  end type
contains
  subroutine show(a)
    integer, intent(in) :: a(:, :)
    print *, lbound(a), ubound(a), is_contiguous(a), a
  end

  subroutine shifted(a, low)
    integer, intent(in) :: low
    integer, target :: a(low:, -1:)
    integer, pointer :: p(:, :), line(:)
    print *, lbound(a), ubound(a), a(low + 1, 0)
    call show(a(ubound(a, 1):low:-2, 0:))
    line => a(low, :)
    p(2:3, 0:0) => line
    print *, lbound(p), p
    p(7:, 8:) => a(:, 1:0)
    print *, lbound(p), shape(p)
  end

  subroutine parts(c)
    type(cell) :: c(:)
    print *, c%weights(2, 1), c(::2)%tag
    print *, c(size(c):1:-1)%label(2:4), c%wave%im
  end

  subroutine texts(words, n)
    integer :: n
    character(*) :: words(0:n, 2)
    character(:, 4), allocatable :: wide(:)
    print *, words(1:, 2)(2:3), '|', words(n, 1)
    wide = words(:, 1)
    call wide_texts(wide(::2))
  end

  subroutine wide_texts(words)
    character(*, 4) :: words(:)
    print *, len(words), ichar(words(:)(2:2)), len(words(:)(3:2))
  end

  subroutine any_rank(a)
    integer :: a(..)
    print *, rank(a), size(a), shape(a), lbound(a)
    select rank (a)
    rank (0)
      print *, 'scalar', a
    rank (2)
      print *, 'matrix', a(1, :)
    rank (*)
      print *, 'assumed size', a(2)
    rank default
      print *, 'other'
    end select
  end

  subroutine open_ended(a)
    integer :: a(2, *)
    call any_rank(a)
    call show(a(:, 2:3))
  end

  subroutine maybe(a, text)
    integer, optional :: a(:)
    character(*), optional :: text
    print *, present(a), present(text)
  end
end

program sections
  use cells
  implicit none
  integer, target :: grid(-2:2, 4), cube(2, 3, 4)
  integer, allocatable :: heap(:, :), nothing(:)
  type(cell) :: list(3)
  character(4) :: words(3, 2)
  integer :: i

  grid = reshape([(i, i=1, 20)], shape(grid))
  cube = reshape([(i, i=1, 24)], shape(cube))
  call show(grid(2:-2:-3, ::2))
  call show(cube(2, :, 4:2:-1))
  call show(grid(1:0, :))
  call shifted(grid(:, 2:), 5)
  allocate (heap(0:2, 3:6), source=cube(1, :, :))
  call shifted(heap, -3)

  do i = 1, 3
    list(i) = cell(i, reshape([1, 2, 3, 4, 5, 6] * 1d0 * i, [2, 3]), repeat(achar(96 + i), 3) // 'yz', cmplx(i, -i))
  end do
  print *, list(2:)%weights(1, 2), list%label(3:4), list%wave%re
  call parts(list)
  words = reshape(['abcd', 'efgh', 'ijkl', 'mnop', 'qrst', 'uvwx'], [3, 2])
  call texts(words, 2)

  call any_rank(grid(0, 1))
  call any_rank(grid(::2, :))
  call any_rank(cube)
  call open_ended(cube)
  call maybe(nothing)
  call maybe(grid(0, :), 'x')
end
