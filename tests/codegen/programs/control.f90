! Loops, selects and jumps, and the memory that lives inside them.
program control
  implicit none
  integer, volatile :: bounds(3, 5) = reshape([1, 6, 2, 5, 1, -2, 3, 2, 1, 2, 2, 7, 1, 2, -1], [3, 5])
  integer :: i, j, total, table(3, 4)
  character(:), allocatable :: text

  do i = 1, 5
    total = 0
    do j = bounds(1, i), bounds(2, i), bounds(3, i)
      total = total + j
    end do
    print *, total, j
    print *, (j, j=bounds(1, i), bounds(2, i), bounds(3, i))
    write (*, *, iostat=total) (j, j=bounds(1, i), bounds(2, i), bounds(3, i))
  end do

  do concurrent(i=1:3, j=1:4, i /= j) local(total)
    total = i * j
    table(i, j) = total
  end do
  forall (i=1:3) table(i, i) = -table(i, 4)
  where (table > 4) table = 0
  print *, table, any(table < -8), maxloc(table)

  text = ''
  do i = -2, 9
    select case (int(i, 8) * 2_8**32)
    case (:-1)
      text = text // 'n'
    case (0, 2_8**33)
      text = text // 'p'
    case (3 * 2_8**32:5 * 2_8**32)
      text = text // 'r'
    case (8 * 2_8**32:)
      text = text // 'l'
    case default
      text = text // '.'
    end select
    select case (text(len(text):))
    case ('a':'m')
      cycle
    case ('r')
      text = text // '+'
    end select
    select case (i > 5)
    case (.true.)
      text = text // '!'
    end select
  end do
  print *, text

  do i = 0, 3
    go to(10, 20), i
    call choose(i, *20)
10  print *, 'first', i
20  print *, 'second', i
  end do

  ! The stack would overflow if a trip's memory outlived it.
  total = 0
  do i = 1, 20000
    block
      integer, volatile :: scratch(bounds(2, 1) * 1000), fixed(1000)
      character(bounds(2, 1)), volatile :: names(2, bounds(1, 2))
      scratch(i / 10 + 1) = i
      fixed(7) = 1
      names(2, 5) = 'abcdefgh'
      total = total + scratch(i / 10 + 1) - fixed(7) + len_trim(names(2, 5))
    end block
  end do
  print *, total
  stop 3
contains
  subroutine choose(n, *)
    integer :: n
    if (n > 1) return 1
  end
end
