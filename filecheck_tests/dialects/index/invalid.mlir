// RUN: xcuf-opt --split-input-file --verify-diagnostics %s

func.func @f(%a: i32) {
  // expected-error@+1 {{cast incompatible}}
  %0 = index.casts %a : i32 to i64
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{integer constant out of range for attribute}}
  %0 = index.constant 99999999999999999999999
  return
}
