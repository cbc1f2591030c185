// RUN: xcuf-opt --split-input-file --verify-diagnostics %s

func.func @f(%a: i32) {
  // expected-error@+1 {{cast incompatible}}
  %0 = index.casts %a : i32 to i64
  return
}
