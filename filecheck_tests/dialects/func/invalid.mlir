// RUN: xcuf-opt --split-input-file --verify-diagnostics %s

func.func @f() {
  // expected-error@+1 {{'g' does not reference a valid function}}
  call @g() : () -> ()
  return
}

// -----

func.func private @g(i32) -> i32
func.func @f() {
  // expected-error@+1 {{incorrect number of operands for callee}}
  %0 = call @g() : () -> i32
  return
}

// -----

func.func private @g(i32) -> i32
func.func @f(%a: f32) {
  // expected-error@+1 {{operand type mismatch: expected operand type 'i32', but provided 'f32'}}
  %0 = call @g(%a) : (f32) -> i32
  return
}

// -----

func.func private @g(i32) -> i32
func.func @f(%a: i32) {
  // expected-error@+1 {{result type mismatch}}
  %0 = call @g(%a) : (i32) -> f32
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{reference to undefined function 'g'}}
  %0 = constant @g : () -> ()
  return
}

// -----

func.func private @g(i32) -> i32
func.func @f() {
  // expected-error@+1 {{reference to function with mismatched type}}
  %0 = constant @g : () -> ()
  return
}

// -----

func.func @f(%g: (i32) -> ()) {
  // expected-error@+1 {{incorrect number of operands}}
  "func.call_indirect"(%g) : ((i32) -> ()) -> ()
  return
}

// -----

func.func @f() -> i32 {
  // expected-error@+1 {{has 0 operands, but enclosing function (@f) returns 1}}
  return
}

// -----

func.func @f(%a: f32) -> i32 {
  // expected-error@+1 {{type of return operand 0 ('f32') doesn't match function result type ('i32')}}
  return %a : f32
}

// -----

// expected-error@+1 {{expects parent op 'func.func'}}
func.return

// -----

// expected-error@+1 {{symbol declaration cannot have public visibility}}
func.func @f()

// -----

// expected-error@+1 {{'sym_name' is an inferred attribute}}
func.func private @f() attributes {sym_name = "g"}
