// RUN: xcuf-opt --split-input-file --cuf-transform-device-func %s | filecheck %s
// RUN: xcuf-opt --split-input-file --cuf-transform-device-func --cuf-transform-device-func %s | filecheck %s

// A device procedure leaves the host. A kernel leaves a stub with its attributes.
// CHECK-LABEL: module attributes {gpu.container_module}
// CHECK-NEXT:    gpu.module @cuda_device_mod
// CHECK-NEXT:      gpu.func @twice(%[[N:.*]]: i32) -> i32 {
// CHECK-NEXT:        %[[SUM:.*]] = arith.addi %[[N]], %[[N]]
// CHECK-NEXT:        gpu.return %[[SUM]]
// CHECK:           gpu.func @kernel(%{{.*}}: i32) kernel {
// CHECK-NEXT:        fir.call @twice
// CHECK:         func.func @kernel(%{{.*}}: i32 {fir.bindc_name = "n"}) attributes {cuf.proc_attr
// CHECK-NEXT:      return
func.func @twice(%n: i32) -> i32 attributes {cuf.proc_attr = #cuf.cuda_proc<device>} {
  %sum = arith.addi %n, %n : i32
  return %sum : i32
}
func.func @kernel(%n: i32 {fir.bindc_name = "n"}) attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  %unused = fir.call @twice(%n) : (i32) -> i32
  return
}

// -----

// Whatever device code reaches is copied once, through cycles and addresses too.
// CHECK-LABEL: func.func private @unreached()
// CHECK:       gpu.module @cuda_device_mod
// CHECK-NEXT:    func.func @even()
// CHECK:         func.func @odd()
// CHECK:         func.func private @passed()
// CHECK-NEXT:    gpu.func @start()
func.func private @passed()
func.func private @unreached()
func.func @odd() {
  fir.call @even() : () -> ()
  %procedure = fir.address_of(@passed) : () -> ()
  return
}
func.func @even() {
  fir.call @odd() : () -> ()
  return
}
func.func @start() attributes {cuf.proc_attr = #cuf.cuda_proc<device>} {
  fir.call @even() : () -> ()
  fir.call @even() : () -> ()
  return
}

// -----

// The host's form of a host_device procedure reads no register, and what it names stays defined.
// CHECK-LABEL: func.func @both()
// CHECK-NEXT:    arith.constant 0 : i32
// CHECK-NEXT:    arith.constant 1 : i32
// CHECK:       gpu.func @both()
// CHECK-NEXT:    nvvm.read.ptx.sreg.tid.x
// CHECK:       gpu.func @only_device() -> i32
// CHECK:       func.func @only_device() -> i32
// CHECK:         fir.call @_FortranAReportFatalUserError
func.func @both() attributes {cuf.proc_attr = #cuf.cuda_proc<host_device>} {
  %thread = nvvm.read.ptx.sreg.tid.x : i32
  %threads = nvvm.read.ptx.sreg.ntid.x : i32
  %unused = fir.call @only_device() : () -> i32
  return
}
func.func @only_device() -> i32 attributes {cuf.proc_attr = #cuf.cuda_proc<device>} {
  %one = arith.constant 1 : i32
  return %one : i32
}

// -----

// A kernel of another file is declared on both sides.
// CHECK-LABEL: func.func private @elsewhere(i32) attributes {cuf.proc_attr
// CHECK-NEXT:  gpu.module
// CHECK-NEXT:    func.func private @elsewhere(i32) attributes {gpu.kernel}
func.func private @elsewhere(i32) attributes {cuf.proc_attr = #cuf.cuda_proc<global>}
