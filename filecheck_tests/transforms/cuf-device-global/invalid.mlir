// RUN: xcuf-opt --split-input-file --verify-diagnostics --cuf-device-global %s

fir.global @_QMmEsteps : i32
func.func @reads_host_variable() -> i32 attributes {cuf.proc_attr = #cuf.cuda_proc<device>} {
  %address = fir.address_of(@_QMmEsteps) : !fir.ref<i32>
  %steps = fir.declare %address {uniq_name = "_QMmEsteps"} : (!fir.ref<i32>) -> !fir.ref<i32>
  // expected-error @+1 {{device code cannot use the host variable 'steps'}}
  %value = fir.load %steps : !fir.ref<i32>
  return %value : i32
}

// -----

fir.global common @block_(0 : i32) : i32
func.func @reads_common_block() -> i32 attributes {cuf.proc_attr = #cuf.cuda_proc<device>} {
  %address = fir.address_of(@block_) : !fir.ref<i32>
  // expected-error @+1 {{device code cannot use a COMMON block}}
  %value = fir.load %address : !fir.ref<i32>
  return %value : i32
}

// -----

fir.global @node {data_attr = #cuf.cuda<device>} : i64 {
  // expected-error @+1 {{the initial value of device data points to itself}}
  %address = fir.address_of(@node) : !fir.ref<i64>
  %number = fir.convert %address : (!fir.ref<i64>) -> i64
  fir.has_value %number : i64
}
