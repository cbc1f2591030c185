// RUN: xcuf-opt --split-input-file --verify-diagnostics %s

func.func @f() {
  // expected-error@+1 {{branch has 0 operands for successor #0, but target block has 1}}
  cf.br ^next
^next(%x: i32):
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error@+1 {{type mismatch for bb argument #0 of successor #1}}
  cf.cond_br %c, ^a, ^b(%c : i1)
^a:
  return
^b(%x: i32):
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error@+1 {{number of branch weights to match number of successors}}
  cf.cond_br %c weights([1]), ^a, ^a
^a:
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error@+1 {{branch weights cannot all be zero}}
  cf.cond_br %c weights([0, 0]), ^a, ^a
^a:
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error@+1 {{branch has 1 operands for successor #1}}
  cf.switch %i : i32, [default: ^a, 1: ^a(%i : i32)]
^a:
  return
}
