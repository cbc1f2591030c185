// RUN: xcuf-opt --fir-to-llvm-ir %s | filecheck %s

!point = !fir.type<_QTpoint{tag:i8,grid:!fir.array<2x3xf32>}>

// Column-major order, from the lower bounds.
func.func @element(%a: !fir.ref<!fir.array<?x?xf64>>, %n: index, %low: index, %i: index, %j: index) -> !fir.ref<f64> {
  %x = fircg.ext_array_coor %a(%n, %n) origin %low, %low<%i, %j> : (!fir.ref<!fir.array<?x?xf64>>, index, index, index, index, index, index) -> !fir.ref<f64>
  return %x : !fir.ref<f64>
}
// CHECK-LABEL: llvm.func @element
// CHECK-NEXT: %[[I:.*]] = llvm.sub %arg3, %arg2 overflow<nsw>
// CHECK-NEXT: %[[J:.*]] = llvm.sub %arg4, %arg2 overflow<nsw>
// CHECK-NEXT: %[[COLUMN:.*]] = llvm.mul %[[J]], %arg1 overflow<nsw>
// CHECK-NEXT: %[[OFFSET:.*]] = llvm.add %[[COLUMN]], %[[I]] overflow<nsw>
// CHECK-NEXT: llvm.getelementptr %arg0[%[[OFFSET]]] : {{.*}}, f64

// A descriptor's strides are in bytes.
func.func @strided(%a: !fir.box<!fir.array<?xf64>>, %i: index) -> !fir.ref<f64> {
  %x = fir.coordinate_of %a, %i : (!fir.box<!fir.array<?xf64>>, index) -> !fir.ref<f64>
  return %x : !fir.ref<f64>
}
// CHECK-LABEL: llvm.func @strided
// CHECK-NEXT: %[[AT:.*]] = llvm.getelementptr %arg0[0, 7, 0, 2]
// CHECK-NEXT: %[[STRIDE:.*]] = llvm.load %[[AT]]
// CHECK-NEXT: %[[OFFSET:.*]] = llvm.mul %arg1, %[[STRIDE]]
// CHECK-NEXT: %[[BASE:.*]] = llvm.load %arg0
// CHECK-NEXT: llvm.getelementptr %[[BASE]][%[[OFFSET]]] : {{.*}}, i8

// LLVM's subscripts come in the other order.
func.func @component(%p: !fir.ref<!point>, %i: index, %j: index) -> !fir.ref<f32> {
  %x = fir.coordinate_of %p, grid, %i, %j : (!fir.ref<!point>, index, index) -> !fir.ref<f32>
  return %x : !fir.ref<f32>
}
// CHECK-LABEL: llvm.func @component
// CHECK-NEXT: llvm.getelementptr %arg0[0, 1, %arg2, %arg1] : {{.*}}, !llvm.struct<"_QTpoint", (i8, array<3 x array<2 x f32>>)>

// The description of a type that another file defines is declared.
func.func @description() -> !fir.tdesc<!fir.type<_QMmTsizedK4KN2{x:i32}>> {
  %t = fir.type_desc !fir.type<_QMmTsizedK4KN2{x:i32}>
  return %t : !fir.tdesc<!fir.type<_QMmTsizedK4KN2{x:i32}>>
}
// CHECK-LABEL: llvm.func @description
// CHECK-NEXT: llvm.mlir.addressof @"_QMmE.dt.sized.4.-2"
// CHECK: llvm.mlir.global external constant @"_QMmE.dt.sized.4.-2"()
