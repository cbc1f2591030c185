// RUN: xcuf-opt --split-input-file --verify-diagnostics %s

func.func @f(%a: ui32) {
  // expected-error@+1 {{operand #0 must be signless-}}
  %0 = arith.addi %a, %a : ui32
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error@+1 {{operand #0 must be signless-}}
  %0 = arith.divsi %a, %a : f32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error@+1 {{Unexpected attribute i32}}
  %0 = arith.addf %a, %a : i32
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error@+1 {{Unexpected attribute f32}}
  %0 = arith.muli %a, %a : f32
  return
}

// -----

func.func @f(%a: i32, %b: i64) {
  // expected-error@+1 {{but got i64}}
  %0 = "arith.addi"(%a, %b) : (i32, i64) -> i32
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{integer return type must be signless}}
  %0 = arith.constant 1 : ui8
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{all of {value, result} have same type}}
  %0 = "arith.constant"() <{value = 1 : i32}> : () -> i64
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error@+1 {{cast incompatible}}
  %0 = arith.extsi %a : i32 to i32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error@+1 {{cast incompatible}}
  %0 = arith.trunci %a : i32 to i64
  return
}

// -----

func.func @f(%a: f16) {
  // expected-error@+1 {{cast incompatible}}
  %0 = arith.extf %a : f16 to bf16
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error@+1 {{cast incompatible}}
  %0 = arith.index_cast %a : i32 to i64
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error@+1 {{cast incompatible}}
  %0 = arith.bitcast %a : i32 to f64
  return
}

// -----

func.func @f(%a: vector<2xi8>) {
  // expected-error@+1 {{requires the same shape}}
  %0 = arith.extui %a : vector<2xi8> to vector<4xi32>
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error@+1 {{attribute 'predicate' failed to satisfy constraint}}
  %0 = "arith.cmpi"(%a, %a) <{predicate = 10}> : (i32, i32) -> i1
  return
}

// -----

func.func @f(%m: vector<2xi1>, %a: vector<4xi8>) {
  // expected-error@+1 {{condition is signless i1 or has matching shape}}
  %0 = arith.select %m, %a, %a : vector<2xi1>, vector<4xi8>
  return
}
