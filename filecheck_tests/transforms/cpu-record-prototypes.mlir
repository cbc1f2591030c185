// RUN: xcuf-opt --cpu-record-prototypes %s | filecheck %s

!mixed = !fir.type<mixed{x:f32,y:f32,n:i32}>
!large = !fir.type<large{x:!fir.array<3xf64>}>

// Each word of a small record goes by what it holds. A large one goes through memory.
// CHECK: fir.global weak @xcuf.prototype.f8_i8_fi12_24.bound
func.func private @bound(!fir.ref<f32>, !mixed, !large) -> f64
    attributes {cuf.proc_attr = #cuf.cuda_proc<device>, fir.bindc_name = "bound"}

// An external subroutine has no result, and C knows it with an underscore.
// CHECK: fir.global weak @xcuf.prototype.0_i4.plain_
func.func private @_QPplain(i32) attributes {cuf.proc_attr = #cuf.cuda_proc<device>}

// C has no name for a module's procedure.
// CHECK-NOT: xcuf.prototype
func.func private @_QMmPinner(i32) attributes {cuf.proc_attr = #cuf.cuda_proc<device>}
