// RUN: %roundtrip
// Every op, with and without carried values.
module {
  func.func @loops(%arg0: index, %arg1: i32, %arg2: f32) {
    scf.for %arg3 = %arg0 to %arg0 step %arg0 {
    }
    %0 = scf.for unsigned %arg3 = %arg1 to %arg1 step %arg1 iter_args(%arg4 = %arg2) -> (f32)  : i32 {
      scf.yield %arg4 : f32
    } {note}
    scf.parallel (%arg3, %arg4) = (%arg0, %arg0) to (%arg0, %arg0) step (%arg0, %arg0) {
      scf.reduce 
    }
    %1 = scf.parallel (%arg3) = (%arg0) to (%arg0) step (%arg0) init (%arg2) -> f32 {
      scf.reduce(%arg2 : f32) {
      ^bb0(%arg4: f32, %arg5: f32):
        scf.reduce.return %arg4 : f32
      }
    }
    return
  }
  func.func @conditions(%arg0: i1, %arg1: i32, %arg2: f32) {
    scf.if %arg0 {
    }
    scf.if %arg0 {
    } else {
    } {note}
    %0 = scf.if %arg0 -> (i32) {
      scf.yield %arg1 : i32
    } else {
      scf.yield %arg1 : i32
    }
    scf.while : () -> () {
      scf.condition(%arg0)
    } do {
      scf.yield
    } attributes {note}
    %1 = scf.while (%arg3 = %arg1) : (i32) -> f32 {
      scf.condition(%arg0) %arg2 : f32
    } do {
    ^bb0(%arg3: f32):
      scf.yield %arg1 : i32
    }
    return
  }
}

