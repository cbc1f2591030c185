// RUN: xcuf-opt --split-input-file --verify-diagnostics %s

func.func @f() {
  // expected-error@+1 {{array of two values}}
  %0 = complex.constant [1.0 : f32] : complex<f32>
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{match the element type}}
  %0 = complex.constant [1.0 : f32, 1.0 : f64] : complex<f32>
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error@+1 {{must be complex type with floating-point elements}}
  %0 = complex.abs %a : f32
  return
}

// -----

func.func @f(%a: complex<f32>, %b: f32) {
  // expected-error@+1 {{operand #1 must be signless integer}}
  %0 = complex.powi %a, %b : complex<f32>, f32
  return
}
