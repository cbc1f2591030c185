// RUN: %roundtrip
// Every op.
module {
  func.func @branches(%arg0: i1, %arg1: i32) {
    cf.assert %arg0, "must \22hold\22"
    cf.br ^bb1(%arg1 : i32)
  ^bb1(%0: i32):  // 2 preds: ^bb0, ^bb1
    cf.cond_br %arg0, ^bb1(%0 : i32), ^bb2
  ^bb2:  // 2 preds: ^bb1, ^bb2
    cf.cond_br %arg0 weights([1, 99]), ^bb2, ^bb3 {note}
  ^bb3:  // pred: ^bb2
    return
  }
  func.func @switches(%arg0: i32, %arg1: i128) {
    cf.switch %arg0 : i32, [
      default: ^bb1,
      1: ^bb2(%arg0 : i32),
      4294967294: ^bb1
    ]
  ^bb1:  // 3 preds: ^bb0, ^bb0, ^bb2
    cf.switch %arg0 : i32, [
      default: ^bb2(%arg0 : i32)] {note}
  ^bb2(%0: i32):  // 2 preds: ^bb0, ^bb1
    cf.switch %arg1 : i128, [
      default: ^bb3,
      5: ^bb1
    ]
  ^bb3:  // pred: ^bb2
    return
  }
}

