// RUN: xcuf-opt --split-input-file --verify-diagnostics --cuf-allocation-convert %s

func.func @no_layout() {
  // expected-error @+1 {{data layout attribute is required for the size of}}
  %0 = cuf.alloc !fir.type<t{n:i32}> {data_attr = #cuf.cuda<device>} -> !fir.ref<!fir.type<t{n:i32}>>
  return
}

// -----

func.func @no_extent() {
  // expected-error @+1 {{needs one operand for each extent that its type leaves open}}
  %0 = cuf.alloc !fir.array<?xf32> {data_attr = #cuf.cuda<device>} -> !fir.ref<!fir.array<?xf32>>
  return
}

// -----

func.func @no_length() {
  // expected-error @+1 {{needs the length of its characters}}
  %0 = cuf.alloc !fir.char<1,?> {data_attr = #cuf.cuda<device>} -> !fir.ref<!fir.char<1,?>>
  return
}
