! The runtime together with Flang's own: a kernel that prints and stops, and the allocator registry.
! flang_runtime.c stands in for the code that xcuf generates.
program flang_runtime
  implicit none
  interface
    subroutine allocate_through_flang() bind(c)
    end subroutine
    subroutine launch_chatter() bind(c)
    end subroutine
  end interface
  call allocate_through_flang()
  call launch_chatter()
end program

subroutine chatter(number) bind(c)
  integer, value :: number
  print '(a,i0,a,f0.1,a)', 'thread ', number, ' says ', real(number), ' in one line'
end subroutine
