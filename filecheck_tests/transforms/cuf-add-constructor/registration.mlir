// RUN: xcuf-opt --split-input-file --cuf-add-constructor %s | filecheck %s
// A second run changes nothing.
// RUN: xcuf-opt --split-input-file --cuf-add-constructor --cuf-add-constructor %s | filecheck %s

// Only the kernels that this file defines are registered.
module attributes {gpu.container_module, llvm.data_layout = "e-i64:64"} {
  gpu.module @cuda_device_mod {
    gpu.func @helper() {
      gpu.return
    }
    func.func private @elsewhere() attributes {gpu.kernel}
    gpu.func @step() kernel {
      gpu.return
    }
  }
}
// CHECK:      llvm.func internal @__cudaFortranConstructor() {
// CHECK-NEXT:   llvm.call @_FortranACUFRegisterAllocator()
// CHECK-NEXT:   %[[HANDLE:.*]] = cuf.register_module @cuda_device_mod
// CHECK-NEXT:   cuf.register_kernel @cuda_device_mod::@step(%[[HANDLE]] : !llvm.ptr)
// CHECK-NEXT:   llvm.return
// CHECK:      llvm.mlir.global_ctors ctors = [@__cudaFortranConstructor], priorities = [0 : i32]

// -----

// A variable is registered with its name and its padded size.
module attributes {gpu.container_module, llvm.data_layout = "e-i64:64"} {
  fir.global @pairs {data_attr = #cuf.cuda<constant>} : !fir.array<2x!fir.type<pair{a:f64,b:i8}>> {
    %0 = fir.zero_bits !fir.array<2x!fir.type<pair{a:f64,b:i8}>>
    fir.has_value %0 : !fir.array<2x!fir.type<pair{a:f64,b:i8}>>
  }
  gpu.module @cuda_device_mod {
  }
}
// CHECK:      %[[NAME:.*]] = fir.address_of(@[[TEXT:_QQclX[0-9A-F]+]])
// CHECK-NEXT: %[[SIZE:.*]] = arith.constant 32 : index
// CHECK-NEXT: %[[ADDRESS:.*]] = fir.address_of(@pairs)
// CHECK-NEXT: %[[A0:.*]] = fir.convert
// CHECK-NEXT: %[[A1:.*]] = fir.convert %[[ADDRESS]]
// CHECK-NEXT: %[[A2:.*]] = fir.convert %[[NAME]]
// CHECK-NEXT: %[[A3:.*]] = fir.convert %[[SIZE]]
// CHECK-NEXT: fir.call @_FortranACUFRegisterVariable(%[[A0]], %[[A1]], %[[A2]], %[[A3]])
// CHECK-NEXT: llvm.return
// CHECK:      fir.global linkonce @[[TEXT]] constant
// CHECK-NEXT:   fir.string_lit "pairs\00"(6)

// -----

// Named constants, variables of other files, and host or pinned variables are not registered.
module attributes {gpu.container_module, llvm.data_layout = "e-i64:64"} {
  fir.global @named(1 : i32) {data_attr = #cuf.cuda<constant>} constant : i32
  fir.global @declared {data_attr = #cuf.cuda<device>} : i32
  fir.global @declared_managed {data_attr = #cuf.cuda<managed>} : i32
  fir.global @host(1 : i32) : i32
  fir.global @pinned(1 : i32) {data_attr = #cuf.cuda<pinned>} : i32
  gpu.module @cuda_device_mod {
  }
}
// CHECK:      cuf.register_module
// CHECK-NEXT: llvm.return

// -----

// Without a device module the constructor registers the allocators, and joins an existing list.
module attributes {gpu.container_module, llvm.data_layout = "e-i64:64"} {
  llvm.func @first() {
    llvm.return
  }
  llvm.mlir.global_ctors ctors = [@first], priorities = [7 : i32], data = [#llvm.zero]
}
// CHECK:      ctors = [@first, @__cudaFortranConstructor], priorities = [7 : i32, 0 : i32]
// CHECK:      llvm.call @_FortranACUFRegisterAllocator()
// CHECK-NEXT: llvm.return
// CHECK-NOT:  global_ctors
