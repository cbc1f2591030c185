// RUN: xcuf-opt --split-input-file --cuf-device-global %s | filecheck %s

// Each device variable is copied once, in order. Constant memory comes before its uses.
// CHECK-LABEL: gpu.module @cuda_device_mod
// CHECK-NEXT:    fir.global @limit
// CHECK-NEXT:    fir.global @present
// CHECK-NEXT:    fir.global @total
// CHECK-NEXT:    fir.global @shared
// CHECK-NEXT:  }
module attributes {gpu.container_module} {
  fir.global @present {data_attr = #cuf.cuda<device>} : i32
  fir.global @total {data_attr = #cuf.cuda<device>} : i32
  fir.global @on_host : i32
  fir.global @locked {data_attr = #cuf.cuda<pinned>} : i32
  fir.global @shared {data_attr = #cuf.cuda<managed>} : i32
  fir.global @limit {data_attr = #cuf.cuda<constant>} : i32
  gpu.module @cuda_device_mod {
    fir.global @present {data_attr = #cuf.cuda<device>} : i32
  }
}

// -----

// Device code needs what its callees and their initializers use, wherever it stands by now.
// CHECK-LABEL: gpu.func @kernel
// CHECK:         fir.global @target
// CHECK-NEXT:    fir.global @pointer
// CHECK-NOT:     @unused
module attributes {gpu.container_module} {
  fir.global @target(1 : i32) constant : i32
  fir.global @pointer constant : i64 {
    %address = fir.address_of(@target) : !fir.ref<i32>
    %number = fir.convert %address : (!fir.ref<i32>) -> i64
    fir.has_value %number : i64
  }
  fir.global @unused(1 : i32) constant : i32
  func.func @helper() {
    %address = fir.address_of(@pointer) : !fir.ref<i64>
    return
  }
  gpu.module @cuda_device_mod {
    gpu.func @kernel() kernel {
      fir.call @helper() : () -> ()
      gpu.return
    }
  }
}

// -----

// A host variable that device code only declares is dropped from it.
// CHECK-LABEL: func.func @declares_only
// CHECK-NEXT:    return
// CHECK:       gpu.module @cuda_device_mod {
// CHECK-NEXT:  }
fir.global @_QMmEsteps : i32
func.func @declares_only() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  %address = fir.address_of(@_QMmEsteps) : !fir.ref<i32>
  %steps = fir.declare %address {uniq_name = "_QMmEsteps"} : (!fir.ref<i32>) -> !fir.ref<i32>
  return
}

// -----

// A descriptor needs the description of its type, without the procedures that the device lacks.
// CHECK-LABEL: func.func @describes
// CHECK:       gpu.module @cuda_device_mod
// CHECK-NEXT:    fir.global @_QMmE.dt.cell.4
// CHECK-NEXT:      fir.zero_bits () -> ()
func.func private @host_binding()
fir.global @_QMmE.dt.cell.4 constant : () -> () {
  %procedure = fir.address_of(@host_binding) : () -> ()
  fir.has_value %procedure : () -> ()
}
func.func @describes(%cells: !fir.ref<!fir.array<2x!fir.type<_QMmTcellK4{n:i32}>>>)
    attributes {cuf.proc_attr = #cuf.cuda_proc<device>} {
  %box = fir.embox %cells : (!fir.ref<!fir.array<2x!fir.type<_QMmTcellK4{n:i32}>>>) -> !fir.box<!fir.array<2x!fir.type<_QMmTcellK4{n:i32}>>>
  return
}

// -----

// Another file's device code may read a module's constants, unless they are plain numbers.
// CHECK-LABEL: fir.global @_QMmECcount
// CHECK:       gpu.module @cuda_device_mod
// CHECK-NEXT:    fir.global @_QMmECflags
// CHECK-NOT:     fir.global
fir.global @_QMmECcount(2 : i32) constant : i32
fir.global @_QMmECflags constant : !fir.array<2x!fir.logical<4>> {
  %flags = fir.zero_bits !fir.array<2x!fir.logical<4>>
  fir.has_value %flags : !fir.array<2x!fir.logical<4>>
}
