// RUN: xcuf-opt --fir-to-llvm-ir %s | filecheck %s
// RUN: xcuf-opt --cfg-conversion --fir-to-llvm-ir --mlir-print-debuginfo %s | filecheck %s --check-prefix=LOCATED

!pair = !fir.type<_QTpair{a:i64,b:i64}>

func.func private @by_value(!fir.ref<!pair> {llvm.byval = !pair})
// CHECK: llvm.func @by_value(!llvm.ptr {llvm.byval = !llvm.struct<"_QTpair", (i64, i64)>})

func.func private @printf(!fir.ref<i8>) -> i32 attributes {func.varargs = true}
// CHECK: llvm.func @printf(!llvm.ptr, ...) -> i32

// Several results are a struct. The linker keeps one copy of such a function.
func.func @two(%x: i32, %y: index) -> (i32, index) attributes {llvm.linkage = #llvm.linkage<linkonce_odr>} {
  return %x, %y : i32, index
}
// CHECK: llvm.func linkonce_odr @two({{.*}}) -> !llvm.struct<(i32, i64)> comdat(@__llvm_comdat::@two)

func.func @calls(%x: i32, %y: index, %p: !fir.ref<!pair>, %f: (i32) -> ()) -> index {
  %r:2 = fir.call @two(%x, %y) {inline_attr = #fir.inline_attrs<no_inline>} : (i32, index) -> (i32, index)
  fir.call @by_value(%p) : (!fir.ref<!pair> {llvm.byval = !pair}) -> ()
  fir.call %f(%x) fastmath<contract> : (i32) -> () loc("calls.f90":12:3)
  return %r#1 : index
}
// CHECK-LABEL: llvm.func @calls
// CHECK-NEXT: %[[BOTH:.*]] = llvm.call @two(%arg0, %arg1) {no_inline}
// CHECK:      %[[SECOND:.*]] = llvm.extractvalue %[[BOTH]][1]
// CHECK-NEXT: llvm.call @by_value(%arg2) : (!llvm.ptr {llvm.byval = !llvm.struct<"_QTpair"
// CHECK-NEXT: llvm.call %arg3(%arg0) {fastmathFlags = #llvm.fastmath<contract>}
// CHECK-NEXT: llvm.return %[[SECOND]]
// LOCATED: llvm.call %arg3({{.*}} loc(#[[PLACE:loc[0-9]*]])
// LOCATED: #[[PLACE]] = loc("calls.f90":12:3)

// A program may give `free` another interface.
func.func private @free(i64) -> i32
func.func @release(%a: !fir.heap<f32>) {
  fir.freemem %a : !fir.heap<f32>
  return
}
// CHECK-LABEL: llvm.func @release
// CHECK-NEXT: %[[FREE:.*]] = llvm.mlir.addressof @free
// CHECK-NEXT: llvm.call %[[FREE]](%arg0)
// CHECK: llvm.comdat_selector @two any
