// RUN: xcuf-opt --cpu-inline-array-syntax %s | filecheck %s

// An element of a section is found without the section's descriptor.
// CHECK-LABEL: func.func @section(
// CHECK-SAME: %[[WHOLE:[^:]*]]: !fir.ref
// CHECK: arith.muli
// CHECK: fir.array_coor %[[WHOLE]](
func.func @section(%a: !fir.ref<!fir.array<?xf32>>, %n: index, %step: index, %i: index, %value: f32) attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  %shape = fir.shape %n : (index) -> !fir.shape<1>
  %slice = fir.slice %step, %n, %step : (index, index, index) -> !fir.slice<1>
  %box = fir.embox %a(%shape) [%slice] : (!fir.ref<!fir.array<?xf32>>, !fir.shape<1>, !fir.slice<1>) -> !fir.box<!fir.array<?xf32>>
  %element = fir.array_coor %box %i : (!fir.box<!fir.array<?xf32>>, index) -> !fir.ref<f32>
  fir.store %value to %element : !fir.ref<f32>
  return
}

// So is one of a contiguous section, which Flang makes from the address of its first element.
// CHECK-LABEL: func.func @contiguous(
// CHECK-SAME: %[[WHOLE:[^:]*]]: !fir.ref
// CHECK: %[[INDEX:.*]] = arith.addi
// CHECK-NEXT: %[[ELEMENT:.*]] = fir.array_coor %[[WHOLE]](%{{.*}}) %[[INDEX]]
// CHECK-NEXT: fir.store %{{.*}} to %[[ELEMENT]]
func.func @contiguous(%a: !fir.ref<!fir.array<?xf32>>, %n: index, %from: index, %i: index, %value: f32) attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  %shape = fir.shape %n : (index) -> !fir.shape<1>
  %first = fir.array_coor %a(%shape) %from : (!fir.ref<!fir.array<?xf32>>, !fir.shape<1>, index) -> !fir.ref<f32>
  %part = fir.convert %first : (!fir.ref<f32>) -> !fir.ref<!fir.array<?xf32>>
  %element = fir.array_coor %part(%shape) %i : (!fir.ref<!fir.array<?xf32>>, !fir.shape<1>, index) -> !fir.ref<f32>
  fir.store %value to %element : !fir.ref<f32>
  return
}

// A temporary that something else will free stays on the heap.
// CHECK-LABEL: func.func @given_away(
// CHECK: fir.allocmem
func.func @given_away(%slot: !fir.ref<!fir.heap<!fir.array<3xf32>>>) attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  %copy = fir.allocmem !fir.array<3xf32> {bindc_name = ".tmp.copy_in"}
  fir.store %copy to %slot : !fir.ref<!fir.heap<!fir.array<3xf32>>>
  return
}
