// RUN: xcuf-opt --cuf-compute-shared-memory --cuf-gpu-convert-to-llvm %s | filecheck %s --check-prefixes=CHECK,PACKED
// RUN: xcuf-opt --cuf-compute-shared-memory=layout=per-variable --cuf-gpu-convert-to-llvm %s | filecheck %s --check-prefixes=CHECK,SEPARATE

module attributes {gpu.container_module, llvm.data_layout = "e-i64:64"} {
  gpu.module @cuda_device_mod {
    gpu.func @static() -> f32 {
      %0 = cuf.shared_memory i8 {bindc_name = "a"} -> !fir.ref<i8>
      %1 = cuf.shared_memory f32 {bindc_name = "b"} -> !fir.ref<f32>
      %2 = fir.load %1 : !fir.ref<f32>
      gpu.return %2 : f32
    }
    // CHECK-LABEL: gpu.func @static
    // CHECK:    fir.coordinate_of
    // PACKED:   %[[OFFSET:.*]] = arith.constant 4 : i32
    // PACKED:   fir.address_of(@static__shared_mem)
    // SEPARATE: %[[OFFSET:.*]] = arith.constant 0 : i32
    // SEPARATE: fir.address_of(@static__shared_mem__b)
    // CHECK:      %[[BYTE:.*]] = fir.coordinate_of %{{.*}}, %[[OFFSET]] :
    // CHECK-NEXT: %[[B:.*]] = fir.convert %[[BYTE]] : (!fir.ref<i8>) -> !fir.ref<f32>
    // CHECK-NEXT: fir.load %[[B]]

    gpu.func @dynamic(%n: index) kernel {
      %0 = cuf.shared_memory !fir.array<?xi8>, %n : index {bindc_name = "a"} -> !fir.ref<!fir.array<?xi8>>
      gpu.return
    }
    // CHECK-LABEL: gpu.func @dynamic
    // PACKED:   fir.address_of(@dynamic__shared_mem)
    // SEPARATE: fir.address_of(@dynamic__shared_mem__)

    // Among LLVM's ops, the address is cast out of its space, and replaces the cast that was left.
    llvm.mlir.global internal @lowered__shared_mem() {addr_space = 3 : i32} : !llvm.array<8 x i8>
    llvm.func @lowered(%offset: i32) -> !llvm.ptr {
      %0 = cuf.shared_memory[%offset : i32] f32 -> !fir.ref<f32>
      %1 = builtin.unrealized_conversion_cast %0 : !fir.ref<f32> to !llvm.ptr
      llvm.return %1 : !llvm.ptr
    }
    // CHECK-LABEL: llvm.func @lowered
    // CHECK-NEXT: %[[SHARED:.*]] = llvm.mlir.addressof @lowered__shared_mem : !llvm.ptr<3>
    // CHECK-NEXT: %[[GENERIC:.*]] = llvm.addrspacecast %[[SHARED]] : !llvm.ptr<3> to !llvm.ptr
    // CHECK-NEXT: %[[ADDRESS:.*]] = llvm.getelementptr %[[GENERIC]][%arg0] : (!llvm.ptr, i32) -> !llvm.ptr, i8
    // CHECK-NEXT: llvm.return %[[ADDRESS]]
  }
}
