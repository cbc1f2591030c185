// RUN: xcuf-opt --cpu-permute-axes %s | filecheck %s
// RUN: xcuf-opt --cpu-permute-axes --cpu-thread-form %s | filecheck %s --check-prefix=FIBERS

// The first subscript comes from y, so the two axes change places. On fibers they change back.
// CHECK-LABEL: func.func @across(
// CHECK-SAME: xcuf.row_axis = 1 : i32
// CHECK-DAG: %[[X:.*]] = nvvm.read.ptx.sreg.tid.x
// CHECK-DAG: %[[Y:.*]] = nvvm.read.ptx.sreg.tid.y
// CHECK-DAG: nvvm.read.ptx.sreg.nctaid.y
// CHECK: fir.array_coor %arg0(%{{.*}}) %[[X]], %[[Y]]
// FIBERS-LABEL: func.func @across(
// FIBERS-NOT: xcuf.row_axis
// FIBERS: %[[Y:.*]] = nvvm.read.ptx.sreg.tid.y
// FIBERS: fir.array_coor %arg0(%{{.*}}) %[[Y]],
func.func @across(%a: !fir.ref<!fir.array<?x?xi32>>, %n: index) attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  %shape = fir.shape %n, %n : (index, index) -> !fir.shape<2>
  %x = nvvm.read.ptx.sreg.tid.x : i32
  %y = nvvm.read.ptx.sreg.tid.y : i32
  %blocks = nvvm.read.ptx.sreg.nctaid.x : i32
  %element = fir.array_coor %a(%shape) %y, %x : (!fir.ref<!fir.array<?x?xi32>>, !fir.shape<2>, i32, i32) -> !fir.ref<i32>
  fir.store %blocks to %element : !fir.ref<i32>
  return
}

// A transposition gains nothing.
// CHECK-LABEL: func.func @transposes(
// CHECK-NOT: xcuf.row_axis
func.func @transposes(%a: !fir.ref<!fir.array<?x?xi32>>, %b: !fir.ref<!fir.array<?x?xi32>>, %n: index) attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  %shape = fir.shape %n, %n : (index, index) -> !fir.shape<2>
  %x = nvvm.read.ptx.sreg.tid.x : i32
  %y = nvvm.read.ptx.sreg.tid.y : i32
  %from = fir.array_coor %a(%shape) %y, %x : (!fir.ref<!fir.array<?x?xi32>>, !fir.shape<2>, i32, i32) -> !fir.ref<i32>
  %to = fir.array_coor %b(%shape) %x, %y : (!fir.ref<!fir.array<?x?xi32>>, !fir.shape<2>, i32, i32) -> !fir.ref<i32>
  %value = fir.load %from : !fir.ref<i32>
  fir.store %value to %to : !fir.ref<i32>
  return
}
