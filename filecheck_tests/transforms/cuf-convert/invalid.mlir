// RUN: xcuf-opt --split-input-file --verify-diagnostics --cuf-convert %s

func.func @no_shape(%a: !fir.ref<!fir.array<?xf32>>, %b: !fir.ref<!fir.array<?xf32>>) {
  // expected-error @+1 {{needs the shape of the arrays}}
  cuf.data_transfer %a to %b {transfer_kind = #cuf.cuda_transfer<host_device>} : !fir.ref<!fir.array<?xf32>>, !fir.ref<!fir.array<?xf32>>
  return
}

// -----

func.func @no_length(%a: !fir.ref<!fir.char<1,?>>, %b: !fir.ref<!fir.char<1,?>>) {
  // expected-error @+1 {{needs the length of its characters}}
  cuf.data_transfer %a to %b {transfer_kind = #cuf.cuda_transfer<host_device>} : !fir.ref<!fir.char<1,?>>, !fir.ref<!fir.char<1,?>>
  return
}

// -----

func.func @no_global() {
  // expected-error @+1 {{names '@missing', which is not a 'fir.global'}}
  cuf.sync_descriptor @missing
  return
}

// -----

fir.global @target {data_attr = #cuf.cuda<managed>} : i32
fir.global @pointer : !fir.ref<i32> {
  // expected-error @+1 {{an initial value or a NAMELIST cannot refer to CUDA data}}
  %address = fir.address_of(@target) : !fir.ref<i32>
  fir.has_value %address : !fir.ref<i32>
}

// -----

func.func @parent(%n: i32) attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  // expected-error @+1 {{launching a kernel from device code is not supported}}
  cuf.kernel_launch @child<<<%n, %n, %n, %n, %n, %n>>>()
  return
}
