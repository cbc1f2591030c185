! Array assignment and the array intrinsics. The extents come from `n`, so nothing is folded.
module cases
  implicit none
  type point
    integer :: id = 7
    real :: x(2) = [1.5, 2.5]
  end type
  type pair
    type(point) :: ends(2)
    logical :: closed = .true.
  end type
contains
  !@cuf attributes(device) &
  subroutine run(n)
    integer, value :: n
    integer :: a(n), m(n - 3, n - 2), i, j
    real(8) :: r(n - 3, n - 2)
    a = [(mod(i*i, 7), i = 1, n)]
    m = reshape([((mod(3*i + j*j, 5), i = 1, n - 3), j = 1, n - 2)], shape(m))
    r = m/4d0
    call assignments(a, m)
    call reductions(a, m, r)
    call locations(a, m, r)
    call transformations(a, m, r, n - 4)
    call inquiries(m(::2, :))
    call dynamic(n)
    call records(n)
  end subroutine

  !@cuf attributes(device) &
  function doubled(v)
    integer, intent(in) :: v(:)
    integer :: doubled(size(v))
    doubled = 2*v
  end function

  !@cuf attributes(device) &
  subroutine bump(v, n)
    integer, value :: n
    integer :: v(n)
    v = v + 1
  end subroutine

  !@cuf attributes(device) &
  subroutine assignments(a, m)
    integer :: a(:), m(:, :)
    integer :: long(100*size(a))
    a(2:) = a(:size(a) - 1)
    print *, a
    a = a(size(a):1:-1)
    print *, a, doubled(a(::2))
    m(2:, 2:) = m(:2, :3)
    call bump(m(2, :), size(m, 2))
    print *, m
    long = 1
    long(::7) = 3
    long(2:) = long(:size(long) - 1) + long(2:)
    print *, sum(long), a(a(1:3) + 1)
  end subroutine

  !@cuf attributes(device) &
  subroutine reductions(a, m, r)
    integer :: a(:), m(:, :)
    real(8) :: r(:, :)
    print *, sum(m), sum(m, 1), sum(r, 2), sum(m, mask=m > 1), product(a + 1), product(r + 1, 2)
    print *, maxval(m), minval(r), maxval(m, 2), minval(r, 1, r > 0), maxval(r(:0, :))
    print *, any(m > 3), all(m > 0, 1), any(m > 3, 2), count(m > 1), count(m > 1, 2)
    print *, iall(a + 8), iany(a), iparity(a), iany(a, mask=a > 1), parity(m > 1), parity(m > 1, 2)
    print *, iall(m, 1), iparity(m, 2, m > 1), dot_product(a, a), dot_product(r(1, :), m(2, :))
    print '(*(f9.5))', norm2(r), norm2(r, 2)
  end subroutine

  !@cuf attributes(device) &
  subroutine locations(a, m, r)
    integer :: a(:), m(:, :)
    real(8) :: r(:, :)
    print *, maxloc(a), minloc(m), maxloc(r, 1), minloc(m, 2, m > 0), maxloc(a, 1)
    print *, maxloc(m, back=.true.), minloc(r, 1, back=.true.), maxloc(a, mask=a > 99, back=.true.)
    print *, findloc(a, 2), findloc(m, 3, back=.true.), findloc(a, 2, 1), findloc(r, 0.5, 2)
    print *, findloc(m > 1, .true., mask=m < 4), findloc(a, 99)
  end subroutine

  !@cuf attributes(device) &
  subroutine transformations(a, m, r, two)
    integer :: a(:), m(:, :), two
    real(8) :: r(:, :)
    print *, matmul(m, transpose(m)), matmul(r, a(:4)), matmul(a(:3), m)
    print *, cshift(a, two), cshift(m, -1, 2), eoshift(a, -two), eoshift(m, 1, 9, 2)
    print *, cshift(m, a(:4)), eoshift(m, a(:3) - 2, a(4:), 2)
    print *, spread(a(:2), 1, two), spread(two, 1, 3), pack(m, m > 2), pack(a, a > 3, a)
    print *, unpack(a, m > 3, -m), reshape(a, [two, 3]), reshape(a, [two, 4], [-1], [2, 1])
    print *, transfer(r(1, :2), a), transfer(a, 0_8), transfer(a, 0_2, 3), merge(a, -a, a > 1)
  end subroutine

  !@cuf attributes(device) &
  subroutine inquiries(m)
    integer :: m(0:, 2:), d
    do d = 1, 2
      print *, size(m, d), lbound(m, d), ubound(m, d)
    end do
    print *, size(m), shape(m), lbound(m), ubound(m), is_contiguous(m), is_contiguous(m(:0, :2))
  end subroutine

  !@cuf attributes(device) &
  subroutine dynamic(n)
    integer, value :: n
    integer, allocatable :: v(:), w(:)
    integer :: status, i
    allocate(v(0:n))
    v = 4
    w = v(2:)
    w = [w, n, doubled(w(:2))]
    print *, lbound(v), w, allocated(w)
    deallocate(v)
    allocate(v(2:n), source=n, stat=status)
    print *, status, lbound(v), v
    call move_alloc(w, v)
    print *, allocated(w), v
    allocate(w, mold=v)
    allocate(w(3), stat=status)
    print *, size(w), status /= 0
    deallocate(w, stat=status)
    print *, [((i*n, status = 1, i), i = 1, n - 3)]
  end subroutine

  !@cuf attributes(device) &
  subroutine records(n)
    integer, value :: n
    type(point) :: one, many(n)
    type(pair) :: pairs(2)
    type(point), allocatable :: more(:)
    one%id = n
    many(2) = one
    many(2:) = many(:n - 1)
    pairs(1)%ends = many(2:3)
    pairs(2:1:-1) = pairs
    allocate(more(2))
    print *, many%id, pairs, more
  end subroutine
end module
