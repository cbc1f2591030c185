// RUN: xcuf-opt --split-input-file --verify-diagnostics %s

func.func @use_before_definition(%a: i32) {
  // expected-error@+1 {{operand #1 does not dominate this use}}
  %0 = arith.addi %a, %1 : i32
  %1 = arith.addi %a, %a : i32
  return
}

// -----

func.func @defined_on_one_path(%c: i1) -> i32 {
  cf.cond_br %c, ^left, ^join
^left:
  %0 = arith.constant 1 : i32
  cf.br ^join
^join:
  // expected-error@+1 {{operand #0 does not dominate this use}}
  return %0 : i32
}

// -----

// The order of blocks in the text does not matter.
func.func @defined_further_down() -> i32 {
  cf.br ^define
^use:
  return %0 : i32
^define:
  %0 = arith.constant 1 : i32
  cf.br ^use
}

// -----

func.func @own_result(%c: i1) {
  %0 = fir.if %c -> (i1) {
    // expected-error@+1 {{operand #0 does not dominate this use}}
    fir.result %0 : i1
  } else {
    fir.result %c : i1
  }
  return
}

// -----

%outside = arith.constant 1 : i32
func.func @isolated() -> i32 {
  // expected-error@+1 {{'func.return' op using value defined outside the region}}
  return %outside : i32
}

// -----

func.func private @twice()
// expected-error@+1 {{redefinition of symbol named 'twice'}}
func.func private @twice()

// -----

func.func @unterminated() {
  // expected-error@+1 {{block with no terminator}}
  %0 = arith.constant 1 : i32
}

// -----

func.func @terminated_early() {
  // expected-error@+1 {{must be the last operation in}}
  "func.return"() : () -> ()
  return
}

// -----

func.func @unknown_block() {
  // expected-error@+1 {{reference to an undefined block}}
  cf.br ^nowhere
}

// -----

// expected-error@+1 {{entry block of region may not have predecessors}}
func.func @loop_to_entry() {
^entry:
  cf.br ^entry
}

// -----

func.func @wrong_count() {
  // expected-error@+1 {{operation defines 1 results but was provided 2 to bind}}
  %0:2 = arith.constant 1 : i32
  return
}
