// RUN: xcuf-opt --split-input-file --verify-diagnostics %s

func.func @f(%a: i32) {
  // expected-error@+1 {{Unexpected attribute i32}}
  %0 = math.sqrt %a : i32
  return
}

// -----

func.func @f(%a: ui32) {
  // expected-error@+1 {{signless}}
  %0 = math.ctpop %a : ui32
  return
}

// -----

func.func @f(%a: f32, %b: vector<2xi32>) {
  // expected-error@+1 {{requires the same shape}}
  %0 = math.fpowi %a, %b : f32, vector<2xi32>
  return
}

// -----

func.func @f(%a: f32, %b: ui32) {
  // expected-error@+1 {{signless}}
  %0 = math.fpowi %a, %b : f32, ui32
  return
}
