// RUN: xcuf-opt --cfg-conversion %s | filecheck %s

func.func private @work()

// Without an else, the branch goes straight to what follows. The weights are kept.
func.func @one_sided(%c: i1) {
  fir.if %c weights([9, 1]) {
    fir.call @work() : () -> ()
  }
  return
}
// CHECK-LABEL: func.func @one_sided
// CHECK-NEXT:   cf.cond_br %arg0 weights([9, 1]), ^bb1, ^bb2
// CHECK-NEXT: ^bb1:
// CHECK-NEXT:   fir.call @work
// CHECK-NEXT:   cf.br ^bb2

// Results become the arguments of a block, at each level.
func.func @nested(%c: i1, %d: i1, %a: i32, %b: i32) -> i32 {
  %r = fir.if %c -> i32 {
    %inner = scf.if %d -> i32 {
      scf.yield %a : i32
    } else {
      scf.yield %b : i32
    }
    fir.result %inner : i32
  } else {
    fir.result %b : i32
  }
  return %r : i32
}
// CHECK-LABEL: func.func @nested
// CHECK:   cf.br ^[[INNER:bb[0-9]+]](%arg2 : i32)
// CHECK:   cf.br ^[[INNER]](%arg3 : i32)
// CHECK: ^[[INNER]](%[[X:.*]]: i32):
// CHECK:   cf.br ^[[OUTER:bb[0-9]+]](%[[X]] : i32)
// CHECK:   cf.br ^[[OUTER]](%arg3 : i32)
// CHECK: ^[[OUTER]](%[[R:.*]]: i32):
// CHECK:   return %[[R]]
