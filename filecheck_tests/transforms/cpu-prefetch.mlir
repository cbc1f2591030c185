// RUN: xcuf-opt --cpu-prefetch %s | filecheck %s

// The address is that of the row's first thread in the next block. Neighbours share a prefetch.
// CHECK-LABEL: func.func @next_block(
// CHECK: %[[BLOCK:.*]] = nvvm.read.ptx.sreg.ctaid.x
// CHECK: %[[NEXT:.*]] = arith.addi %[[BLOCK]], %c1_i32
// CHECK: arith.muli %[[NEXT]], %arg3
// CHECK: fir.call @xcuf_prefetch(
// CHECK-NOT: fir.call @xcuf_prefetch(
// CHECK: xcuf.thread_loop}
func.func @next_block(%a: !fir.ref<!fir.array<?xf32>>, %shape: !fir.shape<1>, %last: index, %width: i32) attributes {cuf.proc_attr = #cuf.cuda_proc<global>, xcuf.thread_loops} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %block = nvvm.read.ptx.sreg.ctaid.x : i32
  %start = arith.muli %block, %width : i32
  %end = fir.do_loop %place = %c0 to %last step %c1 iter_args(%x = %zero) -> (i32) attributes {xcuf.thread_loop} {
    %i = arith.addi %start, %x : i32
    %element = fir.array_coor %a(%shape) %i : (!fir.ref<!fir.array<?xf32>>, !fir.shape<1>, i32) -> !fir.ref<f32>
    %value = fir.load %element : !fir.ref<f32>
    %j = arith.addi %i, %one : i32
    %neighbour = fir.array_coor %a(%shape) %j : (!fir.ref<!fir.array<?xf32>>, !fir.shape<1>, i32) -> !fir.ref<f32>
    %other = fir.load %neighbour : !fir.ref<f32>
    %next = arith.addi %x, %one : i32
    fir.result %next : i32
  }
  return
}

// A division that might trap is not evaluated for a block that may not exist.
// CHECK-LABEL: func.func @divides(
// CHECK-NOT: fir.call
// CHECK: return
func.func @divides(%a: !fir.ref<!fir.array<?xf32>>, %shape: !fir.shape<1>, %last: index, %width: i32) attributes {cuf.proc_attr = #cuf.cuda_proc<global>, xcuf.thread_loops} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %block = nvvm.read.ptx.sreg.ctaid.x : i32
  %start = arith.divsi %width, %block : i32
  %end = fir.do_loop %place = %c0 to %last step %c1 iter_args(%x = %zero) -> (i32) attributes {xcuf.thread_loop} {
    %i = arith.addi %start, %x : i32
    %element = fir.array_coor %a(%shape) %i : (!fir.ref<!fir.array<?xf32>>, !fir.shape<1>, i32) -> !fir.ref<f32>
    %value = fir.load %element : !fir.ref<f32>
    %next = arith.addi %x, %one : i32
    fir.result %next : i32
  }
  return
}

// In a loop with a barrier, the block's own next plane is asked for, and not what others load too.
// CHECK-LABEL: func.func @marches(
// CHECK: iter_args(%[[K:.*]] = %{{.*}}) -> (i32) {
// CHECK-NOT: fir.array_coor
// CHECK: %[[NEXT:.*]] = arith.addi %[[K]], %c1_i32
// CHECK: fir.array_coor %arg1(%arg2) %{{.*}}, %{{.*}}, %[[NEXT]]
// CHECK: fir.call @xcuf_prefetch(
// CHECK-NOT: fir.call @xcuf_prefetch(
// CHECK: xcuf.thread_loop}
func.func @marches(%common: !fir.ref<!fir.array<?x?x?xf32>>, %own: !fir.ref<!fir.array<?x?x?xf32>>, %shape: !fir.shape<3>, %last: index, %width: i32) attributes {cuf.proc_attr = #cuf.cuda_proc<global>, xcuf.thread_loops} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %block = nvvm.read.ptx.sreg.ctaid.x : i32
  %planes = fir.do_loop %count = %c0 to %last step %c1 iter_args(%k = %one) -> (i32) {
    %end = fir.do_loop %place = %c0 to %last step %c1 iter_args(%x = %zero) -> (i32) attributes {xcuf.thread_loop} {
      %from = fir.array_coor %common(%shape) %x, %one, %k : (!fir.ref<!fir.array<?x?x?xf32>>, !fir.shape<3>, i32, i32, i32) -> !fir.ref<f32>
      %value = fir.load %from : !fir.ref<f32>
      %to = fir.array_coor %own(%shape) %x, %block, %k : (!fir.ref<!fir.array<?x?x?xf32>>, !fir.shape<3>, i32, i32, i32) -> !fir.ref<f32>
      fir.store %value to %to : !fir.ref<f32>
      %next = arith.addi %x, %one : i32
      fir.result %next : i32
    }
    cuf.fence block
    %following = arith.addi %k, %one : i32
    fir.result %following : i32
  }
  return
}
