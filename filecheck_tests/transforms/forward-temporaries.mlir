// RUN: xcuf-opt --forward-temporaries %s | filecheck %s

// Each load takes the latest store.
// CHECK-LABEL: func.func @temporary(
// CHECK-NEXT: %[[SQUARE:.*]] = arith.muli %arg0, %arg0
// CHECK-NEXT: return %[[SQUARE]]
func.func @temporary(%n: i32) -> i32 {
  %memory = fir.alloca i32
  %t = fir.declare %memory {uniq_name = "t"} : (!fir.ref<i32>) -> !fir.ref<i32>
  fir.store %n to %t : !fir.ref<i32>
  %first = fir.load %t : !fir.ref<i32>
  %square = arith.muli %first, %first : i32
  fir.store %square to %t : !fir.ref<i32>
  %second = fir.load %t : !fir.ref<i32>
  return %second : i32
}

// One that is read first keeps its value from the last iteration. Another's address escapes.
// CHECK-LABEL: func.func @kept(
// CHECK-COUNT-2: fir.alloca
func.func @kept(%n: index, %place: !fir.llvm_ptr<!fir.ref<index>>) {
  %carried = fir.alloca index
  %escapes = fir.alloca index
  fir.store %n to %escapes : !fir.ref<index>
  fir.store %escapes to %place : !fir.llvm_ptr<!fir.ref<index>>
  fir.do_loop %i = %n to %n step %n {
    %last = fir.load %carried : !fir.ref<index>
    fir.store %i to %carried : !fir.ref<index>
  }
  return
}
