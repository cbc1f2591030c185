// RUN: xcuf-opt --verify-diagnostics --cuf-transform-device-func %s

func.func @dispatch(%object: !fir.class<!fir.type<shape>>) attributes {cuf.proc_attr = #cuf.cuda_proc<device>} {
  // expected-error @+1 {{device code cannot call a procedure of a polymorphic object}}
  fir.dispatch "area"(%object : !fir.class<!fir.type<shape>>)
  return
}
