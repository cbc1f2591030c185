// RUN: %roundtrip
// Every op.
module {
  func.func @ops(%arg0: vector<4xi32>, %arg1: vector<2x4xi32>, %arg2: i32, %arg3: index) {
    %0 = vector.extract %arg0[1] : i32 from vector<4xi32>
    %1 = vector.extract %arg1[%arg3] : vector<4xi32> from vector<2x4xi32>
    %2 = vector.insert %arg2, %arg1 [1, %arg3] : i32 into vector<2x4xi32>
    %3 = vector.shuffle %arg0, %arg0 [0, 7, -1] : vector<4xi32>, vector<4xi32>
    %4 = vector.broadcast %arg2 : i32 to vector<4xi32>
    %5 = vector.bitcast %arg0 : vector<4xi32> to vector<16xi8>
    %6 = vector.shape_cast %arg1 : vector<2x4xi32> to vector<8xi32>
    %7 = vector.from_elements %arg2, %arg2 : vector<2xi32>
    return
  }
}

