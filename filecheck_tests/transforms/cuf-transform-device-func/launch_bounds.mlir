// RUN: xcuf-opt --cuf-transform-device-func %s | filecheck %s
// RUN: xcuf-opt --cuf-transform-device-func=compute-capability=90 %s | filecheck %s --check-prefix=HOPPER

// Only a device with clusters takes the third bound.
// CHECK: kernel attributes {nvvm.maxntid = array<i32: 64, 1, 1>, nvvm.minctasm = 4 : i64}
// HOPPER: kernel attributes {nvvm.cluster_max_blocks = 8 : i64, nvvm.maxntid
func.func @bounded() attributes {
    cuf.launch_bounds = #cuf.launch_bounds<maxTPB = 64 : i64, minBPM = 4 : i64, upperBoundClusterSize = 8 : i64>,
    cuf.proc_attr = #cuf.cuda_proc<global>} {
  return
}
