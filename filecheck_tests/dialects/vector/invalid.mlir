// RUN: xcuf-opt --split-input-file --verify-diagnostics %s

func.func @f(%v: vector<4xi32>) {
  // expected-error@+1 {{expected position attribute #1 to be a non-negative integer}}
  %0 = vector.extract %v[4] : i32 from vector<4xi32>
  return
}

// -----

func.func @f(%v: vector<4xi32>) {
  // expected-error@+1 {{same element type}}
  %0 = vector.extract %v[0] : f32 from vector<4xi32>
  return
}

// -----

func.func @f(%v: vector<4xi32>) {
  // expected-error@+1 {{mask index #1 out of range}}
  %0 = vector.shuffle %v, %v [8] : vector<4xi32>, vector<4xi32>
  return
}

// -----

func.func @f(%v: vector<4xi32>) {
  // expected-error@+1 {{dimension mismatch (4 vs. 8)}}
  %0 = vector.broadcast %v : vector<4xi32> to vector<8xi32>
  return
}

// -----

func.func @f(%v: vector<4xi32>) {
  // expected-error@+1 {{bitwidth of the minor 1-D vectors must be equal}}
  %0 = vector.bitcast %v : vector<4xi32> to vector<4xi8>
  return
}

// -----

func.func @f(%v: vector<4xi32>) {
  // expected-error@+1 {{different number of elements}}
  %0 = vector.shape_cast %v : vector<4xi32> to vector<2xi32>
  return
}
