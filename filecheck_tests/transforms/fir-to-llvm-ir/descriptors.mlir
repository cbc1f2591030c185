// RUN: xcuf-opt --fir-to-llvm-ir %s | filecheck %s

!t = !fir.type<_QTt{x:i32,y:f64}>
fir.global @_QE.dt.t constant : i64

// The addendum holds the description of the type that was put in.
func.func @polymorphic(%x: !fir.ref<!t>) {
  %box = fir.embox %x : (!fir.ref<!t>) -> !fir.class<none>
  return
}
// CHECK-LABEL: llvm.func @polymorphic
// CHECK-DAG: %[[SIZE:.*]] = llvm.mlir.constant(16 : i64)
// CHECK-DAG: %[[STRUCT:.*]] = llvm.mlir.constant(42 : i8)
// CHECK:     %[[TYPE:.*]] = llvm.mlir.addressof @_QE.dt.t
// CHECK:     llvm.insertvalue %arg0, %{{.*}}[0]
// CHECK:     llvm.insertvalue %[[SIZE]], %{{.*}}[1]
// CHECK:     llvm.insertvalue %[[STRUCT]], %{{.*}}[4]
// CHECK:     llvm.insertvalue %[[TYPE]], %{{.*}}[7]

// An empty dimension starts at 1.
func.func @shifted(%a: !fir.ref<!fir.array<?xf32>>, %n: index, %low: index) {
  %box = fircg.ext_embox %a(%n) origin %low : (!fir.ref<!fir.array<?xf32>>, index, index) -> !fir.box<!fir.array<?xf32>>
  return
}
// CHECK-LABEL: llvm.func @shifted
// CHECK:      %[[IS_EMPTY:.*]] = llvm.icmp "eq" %arg1,
// CHECK-NEXT: %[[LOW:.*]] = llvm.select %[[IS_EMPTY]], %{{.*}}, %arg2
// CHECK:      llvm.insertvalue %[[LOW]], %{{.*}}[7, 0, 0]
// CHECK-NEXT: llvm.insertvalue %arg1, %{{.*}}[7, 0, 1]

// A descriptor of no particular type takes any rank.
func.func @untyped(%a: !fir.ref<!fir.array<?xf32>>, %n: index) {
  %box = fircg.ext_embox %a(%n) : (!fir.ref<!fir.array<?xf32>>, index) -> !fir.box<none>
  return
}
// CHECK-LABEL: llvm.func @untyped
// CHECK: llvm.insertvalue %arg1, %{{.*}}[7, 0, 1]

// A component of a polymorphic array keeps the stride, and has its own size.
func.func @component(%a: !fir.class<!fir.array<?x!t>>) {
  %y = fir.field_index y, !t
  %box = fircg.ext_rebox %a path %y : (!fir.class<!fir.array<?x!t>>, !fir.field) -> !fir.box<!fir.array<?xf64>>
  return
}
// CHECK-LABEL: llvm.func @component
// CHECK:      %[[SIZE:.*]] = llvm.mlir.constant(8 : i64)
// CHECK:      %[[BASE:.*]] = llvm.load %arg0
// CHECK-NEXT: %[[Y:.*]] = llvm.getelementptr %[[BASE]][0, 1]
// CHECK:      %[[AT:.*]] = llvm.getelementptr %arg0[0, 7, 0, 2]
// CHECK-NEXT: %[[STRIDE:.*]] = llvm.load %[[AT]]
// CHECK:      llvm.insertvalue %[[Y]], %{{.*}}[0]
// CHECK-NEXT: llvm.insertvalue %[[SIZE]], %{{.*}}[1]
// CHECK:      llvm.insertvalue %[[STRIDE]], %{{.*}}[7, 0, 2]

// Only the parts that are used are read.
func.func @extent(%a: !fir.box<!fir.array<?x?xf32>>, %dim: index) -> index {
  %low, %extent, %stride = fir.box_dims %a, %dim : (!fir.box<!fir.array<?x?xf32>>, index) -> (index, index, index)
  return %extent : index
}
// CHECK-LABEL: llvm.func @extent
// CHECK-NEXT: %[[AT:.*]] = llvm.getelementptr %arg0[0, 7, %arg1, 1]
// CHECK-NEXT: %[[EXTENT:.*]] = llvm.load %[[AT]]
// CHECK-NEXT: llvm.return %[[EXTENT]]

// With an assumed rank, the place of the addendum is found at run time.
func.func @dynamic_type(%a: !fir.class<!fir.array<*:none>>) -> !fir.tdesc<none> {
  %type = fir.box_tdesc %a : (!fir.class<!fir.array<*:none>>) -> !fir.tdesc<none>
  return %type : !fir.tdesc<none>
}
// CHECK-LABEL: llvm.func @dynamic_type
// CHECK-NEXT: llvm.getelementptr %arg0[0, 3]
// CHECK:      %[[RANK:.*]] = llvm.zext
// CHECK-NEXT: %[[AT:.*]] = llvm.getelementptr %arg0[0, 7, %[[RANK]]]
// CHECK-NEXT: llvm.load %[[AT]]

func.func @is_allocatable(%a: !fir.box<f32>) -> i1 {
  %r = fir.box_isalloc %a : (!fir.box<f32>) -> i1
  return %r : i1
}
// CHECK-LABEL: llvm.func @is_allocatable
// CHECK: %[[TWO:.*]] = llvm.mlir.constant(2 : i8)
// CHECK: llvm.getelementptr %arg0[0, 5]
// CHECK: llvm.and %{{.*}}, %[[TWO]]

// A string is a pair of an address and a length. An absent one has no address.
func.func @string(%text: !fir.ref<!fir.char<1,?>>, %n: i32) -> i1 {
  %pair = fir.emboxchar %text, %n : (!fir.ref<!fir.char<1,?>>, i32) -> !fir.boxchar<1>
  %r = fir.is_present %pair : (!fir.boxchar<1>) -> i1
  return %r : i1
}
// CHECK-LABEL: llvm.func @string
// CHECK:      %[[N:.*]] = llvm.sext %arg1
// CHECK:      %[[PAIR:.*]] = llvm.insertvalue %[[N]], %{{.*}}[1] : !llvm.struct<(ptr, i64)>
// CHECK-NEXT: %[[ADDRESS:.*]] = llvm.extractvalue %[[PAIR]][0]
// CHECK-NEXT: llvm.icmp "ne" %[[ADDRESS]],
