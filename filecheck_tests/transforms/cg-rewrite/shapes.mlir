// RUN: xcuf-opt --cg-rewrite %s | filecheck %s
// RUN: xcuf-opt --cg-rewrite=preserve-declare=true %s | filecheck %s --check-prefix=KEPT

!box = !fir.box<!fir.array<?xf32>>
!data = !fir.ref<!fir.array<?xf32>>

// The numbers become operands, and the ops that held them go.
func.func @sections(%a: !data, %low: index, %n: index, %step: index) -> !fir.ref<f32> {
  %shape = fir.shape_shift %low, %n : (index, index) -> !fir.shapeshift<1>
  %shift = fir.shift %low : (index) -> !fir.shift<1>
  %slice = fir.slice %low, %n, %step : (index, index, index) -> !fir.slice<1>
  %box = fir.embox %a(%shape) [%slice] {allocator_idx = 2 : i32} : (!data, !fir.shapeshift<1>, !fir.slice<1>) -> !box
  %new = fir.rebox %box(%shift) : (!box, !fir.shift<1>) -> !box
  %item = fir.array_coor %new(%shift) %n : (!box, !fir.shift<1>, index) -> !fir.ref<f32>
  return %item : !fir.ref<f32>
}
// CHECK-LABEL: func.func @sections
// CHECK-NEXT: %[[BOX:.*]] = fircg.ext_embox %arg0(%arg2) origin %arg1[%arg1, %arg2, %arg3] {allocator_idx = 2 : i32}
// CHECK-NEXT: %[[NEW:.*]] = fircg.ext_rebox %[[BOX]] origin %arg1 :
// CHECK-NEXT: fircg.ext_array_coor %[[NEW]] origin %arg1<%arg2>

// Constant extents come from the type. A scalar needs none.
func.func @no_shape(%a: !fir.ref<!fir.array<7xf32>>, %x: !fir.ref<f32>) -> (!fir.box<!fir.array<7xf32>>, !fir.box<f32>) {
  %array = fir.embox %a : (!fir.ref<!fir.array<7xf32>>) -> !fir.box<!fir.array<7xf32>>
  %scalar = fir.embox %x : (!fir.ref<f32>) -> !fir.box<f32>
  return %array, %scalar : !fir.box<!fir.array<7xf32>>, !fir.box<f32>
}
// CHECK-LABEL: func.func @no_shape
// CHECK-NEXT: %[[SEVEN:.*]] = arith.constant 7 : index
// CHECK-NEXT: fircg.ext_embox %arg0(%[[SEVEN]])
// CHECK-NEXT: fir.embox %arg1

// A declaration goes. If it is preserved, it stays even without a use.
func.func @declared(%a: !data, %n: index) {
  %scope = fir.dummy_scope : !fir.dscope
  %shape = fir.shape %n : (index) -> !fir.shape<1>
  %d = fir.declare %a(%shape) dummy_scope %scope {uniq_name = "a"} : (!data, !fir.shape<1>, !fir.dscope) -> !data
  return
}
// CHECK-LABEL: func.func @declared
// CHECK-NEXT: return
// KEPT-LABEL: func.func @declared
// KEPT-NEXT: %[[SCOPE:.*]] = fir.undefined !fir.dscope
// KEPT-NEXT: fircg.ext_declare %arg0(%arg1) dummy_scope %[[SCOPE]] {uniq_name = "a"}
