! Character assignment, comparison and intrinsics.
module cases
  implicit none
contains
  !@cuf attributes(device) &
  subroutine run(n)
    integer, value :: n
    character(n + 4) :: word
    character(4) :: names(3)
    word = '  abcab'
    names = ['one ', 'two ', 'four']
    call inspect(word, 'ab', n)
    call inspect(word(:0), '', n)
    call inspect(word(3:7), 'abc', 2)
    word(2:) = word(:n)
    names(2:) = names(:2)
    names(1) = word(4:5)
    print *, '[', word, ']', names, names == 'one', max(word, names(2))
    select case (names(n - 3))
    case ('a':'n')
      print *, 'early'
    case ('two')
      print *, 'exact'
    case default
      print *, 'other'
    end select
  end subroutine

  !@cuf attributes(device) &
  subroutine inspect(text, part, n)
    character(*) :: text, part
    integer, value :: n
    print *, '[', trim(text), '|', adjustl(text), '|', adjustr(text), '|', repeat(part, n), ']'
    print *, len_trim(text), index(text, part), index(text, part, back=.true.), text//part
    print *, scan(text, part), scan(text, part, .true.), verify(text, part), verify(text, ' ', .true.)
    print *, text < part, text == part, text >= part//achar(200), llt(part, text)
  end subroutine
end module
