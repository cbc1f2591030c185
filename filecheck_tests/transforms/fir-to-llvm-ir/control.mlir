// RUN: xcuf-opt --fir-to-llvm-ir %s | filecheck %s

// The selector is not narrowed.
func.func @select(%n: i64, %x: f32) -> f32 {
  fir.select %n : i64 [4294967297, ^done(%x : f32), unit, ^other]
^other:
  fir.unreachable
^done(%y: f32):
  return %y : f32
}
// CHECK-LABEL: llvm.func @select
// CHECK-NEXT: llvm.switch %arg0 : i64, ^bb1 [
// CHECK-NEXT:   4294967297: ^bb2(%arg1 : f32)
// CHECK:      llvm.unreachable

// The cases are tried in order, and an unsigned selector compares as one.
func.func @select_case(%n: ui32, %a: ui32, %b: ui32) {
  fir.select_case %n : ui32 [#fir.point, %a, ^one, #fir.interval, %a, %b, ^two, #fir.lower, %b, ^one, unit, ^two]
^one:
  return
^two:
  return
}
// CHECK-LABEL: llvm.func @select_case
// CHECK-NEXT: %[[SAME:.*]] = llvm.icmp "eq" %arg0, %arg1
// CHECK-NEXT: llvm.cond_br %[[SAME]], ^[[ONE:bb[0-9]+]], ^bb1
// CHECK:      llvm.icmp "uge" %arg0, %arg1
// CHECK-NEXT: llvm.icmp "ule" %arg0, %arg2
// CHECK-NEXT: %[[INSIDE:.*]] = llvm.and
// CHECK-NEXT: llvm.cond_br %[[INSIDE]], ^[[TWO:bb[0-9]+]], ^bb2
// CHECK:      llvm.cond_br %{{.*}}, ^[[ONE]], ^bb3
// CHECK:      llvm.br ^[[TWO]]

// A value may be defined further down than its use. A block that nothing reaches is left out.
func.func @order(%x: i32) -> i32 {
  cf.br ^define
^use:
  return %y : i32
^unreached:
  %z = arith.muli %x, %x : i32
  cf.br ^unreached
^define:
  %y = arith.addi %x, %x : i32
  cf.switch %y : i32, [default: ^use, 3: ^define]
}
// CHECK-LABEL: llvm.func @order
// CHECK:     llvm.return %[[Y:.*]] : i32
// CHECK-NOT: llvm.mul
// CHECK:     %[[Y]] = llvm.add
// CHECK:     llvm.switch %[[Y]]

func.func @assertion(%holds: i1) {
  cf.assert %holds, "it broke"
  return
}
// CHECK-LABEL: llvm.func @assertion
// CHECK:      llvm.call @puts
// CHECK-NEXT: llvm.call @abort
// CHECK:      llvm.mlir.global {{.*}}("it broke\00")
