// RUN: xcuf-opt --cpu-loop-form %s | filecheck %s

// A barrier ends one loop over the threads and starts another. The loaded value crosses in a slot.
// CHECK-LABEL: func.func @reverse(
// CHECK: %[[SLOT:.*]] = fir.alloca !fir.array<{{[0-9]+}}xf32>
// CHECK: fir.do_loop
// CHECK: fir.coordinate_of %[[SLOT]]
// CHECK-NOT: nvvm.barrier0
// CHECK: llvm.fence
// CHECK: fir.do_loop
// CHECK: fir.coordinate_of %[[SLOT]]
func.func @reverse(%a: !fir.ref<!fir.array<64xf32>> {cuf.data_attr = #cuf.cuda<device>}) attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  %last = arith.constant 63 : i32
  %x = nvvm.read.ptx.sreg.tid.x : i32
  %own = fir.coordinate_of %a, %x : (!fir.ref<!fir.array<64xf32>>, i32) -> !fir.ref<f32>
  %value = fir.load %own : !fir.ref<f32>
  nvvm.barrier0
  %mirrored = arith.subi %last, %x : i32
  %other = fir.coordinate_of %a, %mirrored : (!fir.ref<!fir.array<64xf32>>, i32) -> !fir.ref<f32>
  fir.store %value to %other : !fir.ref<f32>
  return
}

// The threads add to a variable of the block, and the one atomic update follows their loop.
// CHECK-LABEL: func.func @count(
// CHECK: fir.do_loop
// CHECK-NOT: llvm.atomicrmw
// CHECK: arith.cmpi ne
// CHECK-NEXT: fir.if
// CHECK-NEXT: llvm.atomicrmw add
func.func @count(%total: !fir.ref<i32> {cuf.data_attr = #cuf.cuda<device>}) attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  %x = nvvm.read.ptx.sreg.tid.x : i32
  %address = fir.convert %total : (!fir.ref<i32>) -> !llvm.ptr
  %old = llvm.atomicrmw add %address, %x seq_cst : !llvm.ptr, i32
  return
}

// A kernel that cannot become loops stays as it is, with the reason.
// CHECK-LABEL: func.func @calls_out(
// CHECK-SAME: xcuf.fibers = "it calls 'elsewhere', which is in another file
// CHECK-NEXT: fir.call @elsewhere
func.func @calls_out() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  fir.call @elsewhere() : () -> ()
  return
}
func.func private @elsewhere() attributes {cuf.proc_attr = #cuf.cuda_proc<device>}
