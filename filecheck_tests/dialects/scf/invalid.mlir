// RUN: xcuf-opt --split-input-file --verify-diagnostics %s

func.func @f(%n: index) {
  // expected-error@+1 {{yielded values must have types (index), but got ()}}
  %0 = scf.for %i = %n to %n step %n iter_args(%s = %n) -> (index) {
  }
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error@+1 {{must have an else block if defining values}}
  %0 = scf.if %c -> (i1) {
    scf.yield %c : i1
  }
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error@+1 {{expects the region to terminate with 'scf.condition'}}
  scf.while : () -> () {
    scf.yield
  } do {
    scf.yield
  }
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error@+1 {{values passed by the condition must have types (), but got (i1)}}
  scf.while : () -> () {
    scf.condition(%c) %c : i1
  } do {
    scf.yield
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error@+1 {{Expected 1 reductions but 0 provided}}
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index {
  }
  return
}
