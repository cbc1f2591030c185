include 'stopwatch.inc'

module fields
  real(8), allocatable :: old(:, :), new(:, :)
end module

program main
  use fields
  use stopwatch
  implicit none
  integer, parameter :: n = 1000
  real(8) :: largest, total, change
  integer :: i, j, round
  allocate(old(0:n + 1, 0:n + 1), new(n, n))
  !$omp parallel do
  do j = 0, n + 1
    do i = 0, n + 1
      old(i, j) = iand(ieor(i, j), 63)
    end do
  end do
  do round = 0, 200
    !$omp parallel do
    do j = 1, n
      do i = 1, n
        new(i, j) = (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1)) / 4
      end do
    end do
    largest = 0
    total = 0
    !$omp parallel do private(change) reduction(max:largest) reduction(+:total)
    do j = 1, n
      do i = 1, n
        change = abs(new(i, j) - old(i, j))
        largest = max(largest, change)
        total = total + change
        old(i, j) = new(i, j)
      end do
    end do
    call lap(round)
  end do
  call report(total + largest * n**2)
end program
