! Procedures that device code may call.
!
! The reductions are meant for host code, but Flang resolves `sum` of a kernel's array to them too,
! and would reject a host procedure there. It lets host code call a device function. With
! attributes(host, device) they would also capture host arrays and constant expressions.
#define ELEMENT integer(4)
#define SUFFIX i32
#include "numeric_forms.inc"
#define ELEMENT integer(8)
#define SUFFIX i64
#include "numeric_forms.inc"
#define ELEMENT real(4)
#define SUFFIX f32
#include "numeric_forms.inc"
#define ELEMENT real(8)
#define SUFFIX f64
#include "numeric_forms.inc"

  interface sum
    pure attributes(device) complex(4) function xcuf_sum_c32(array) &
        bind(c, name='xcuf_sum_c32')
      complex(4), device, intent(in) :: array(..)
      !dir$ ignore_tkr (c) array
    end function
    pure attributes(device) complex(8) function xcuf_sum_c64(array) &
        bind(c, name='xcuf_sum_c64')
      complex(8), device, intent(in) :: array(..)
      !dir$ ignore_tkr (c) array
    end function
  end interface
  private :: xcuf_sum_c32, xcuf_sum_c64

  interface
    attributes(device) logical(4) function allthreads(predicate) bind(c, name='xcuf_allthreads')
      logical(4), value :: predicate
      !dir$ ignore_tkr (kd) predicate
    end function
    attributes(device) logical(4) function anythread(predicate) bind(c, name='xcuf_anythread')
      logical(4), value :: predicate
      !dir$ ignore_tkr (kd) predicate
    end function
    attributes(device) integer(4) function activemask() bind(c, name='xcuf_activemask')
    end function
  end interface

  interface ballot
    attributes(device) integer(4) function xcuf_ballot(predicate) bind(c, name='xcuf_ballot')
      integer(4), value :: predicate
      !dir$ ignore_tkr (kd) predicate
    end function
    attributes(device) integer(4) function xcuf_ballot_logical(predicate) &
        bind(c, name='xcuf_ballot_logical')
      logical(4), value :: predicate
      !dir$ ignore_tkr (kd) predicate
    end function
  end interface
  private :: xcuf_ballot, xcuf_ballot_logical

  interface syncthreads
    attributes(device) subroutine xcuf_sync_grid_group(group) bind(c)
      import
      type(grid_group) :: group
      !dir$ ignore_tkr (d) group
    end subroutine
    attributes(device) subroutine xcuf_sync_thread_group(group) bind(c)
      import
      type(thread_group) :: group
      !dir$ ignore_tkr (d) group
    end subroutine
    attributes(device) subroutine xcuf_sync_coalesced_group(group) bind(c)
      import
      type(coalesced_group) :: group
      !dir$ ignore_tkr (d) group
    end subroutine
  end interface
  private :: xcuf_sync_grid_group, xcuf_sync_thread_group, xcuf_sync_coalesced_group
