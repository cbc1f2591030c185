! What device code needs on a GPU, where neither Flang's runtime nor the C library exists.
!
! The compiler calls the procedures whose binding names start with xcuf_gpu_, and links those that
! a file uses into its PTX. This file goes through the same lowering as the user's kernels.

#include "services.inc"
#include "text.inc"
#include "descriptors.inc"
#include "decimal.inc"
#include "record.inc"
#include "reals.inc"
#include "output.inc"

#define PRECISION_KIND 4
#define NAME_SUFFIX '_4'
module xcuf_gpu_numbers_4
#include "numbers.inc"
end module

#undef PRECISION_KIND
#undef NAME_SUFFIX
#define PRECISION_KIND 8
#define NAME_SUFFIX '_8'
module xcuf_gpu_numbers_8
#include "numbers.inc"
end module
