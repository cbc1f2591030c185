// RUN: %roundtrip
// fir-opt knows this dialect only once a vector op has loaded it.
module {
  func.func @poison(%arg0: vector<2xi32>) {
    %0 = vector.extract %arg0[-1] : i32 from vector<2xi32>
    %1 = ub.poison : i32
    return
  }
}

