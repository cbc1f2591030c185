// RUN: %roundtrip
// Every op. The `func.` prefix is dropped only directly inside a function.
module {
  func.func private @declared(i32 {fir.bindc_name = "a"}, f32) -> (i32 {llvm.signext}) attributes {fir.runtime}
  func.func nested @"odd name"() -> (() -> ())
  func.func @two_results(%arg0: i32 {fir.optional}) -> (i32, i32) attributes {no_inline} {
    return %arg0, %arg0 : i32, i32
  }
  func.func @calls(%arg0: i32, %arg1: f32) {
    %0 = call @declared(%arg0, %arg1) {no_inline} : (i32, f32) -> i32
    %1:2 = call @two_results(%arg0) {arg_attrs = [{llvm.noundef}]} : (i32) -> (i32, i32)
    %f = constant @declared : (i32, f32) -> i32
    %2 = call_indirect %f(%arg0, %arg1) : (i32, f32) -> i32
    %true = arith.constant true
    scf.if %true {
      func.call @calls(%arg0, %arg1) : (i32, f32) -> ()
    }
    return
  }
}

