// RUN: xcuf-opt --split-input-file --verify-diagnostics %s

func.func @f(%a: i32) {
  // expected-error@+1 {{'fircg.ext_embox' op operand #0 must be any reference}}
  %0 = fircg.ext_embox %a : (i32) -> !fir.box<i32>
  return
}

// -----

func.func @f(%a: !fir.box<i32>) {
  // expected-error@+1 {{'fircg.ext_rebox' op result #0 must be box or class}}
  %0 = fircg.ext_rebox %a : (!fir.box<i32>) -> i32
  return
}
