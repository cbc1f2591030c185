// RUN: xcuf-opt --fir-to-llvm-ir %s | filecheck %s

module attributes {gpu.container_module} {
  // A kernel stays a gpu.func, and other functions can be called from the llvm dialect.
  gpu.module @cuda_device_mod {
    gpu.func @k(%a: !fir.box<!fir.array<?xf32>> {cuf.data_attr = #cuf.cuda<device>}) kernel {
      %new = fircg.ext_rebox %a : (!fir.box<!fir.array<?xf32>>) -> !fir.box<!fir.array<?xf32>>
      %tile = fir.address_of(@tile) : !fir.ref<i32>
      %scale = fir.address_of(@scale) : !fir.ref<i32>
      %x = fir.load %scale : !fir.ref<i32>
      fir.store %x to %tile : !fir.ref<i32>
      gpu.return
    }
    gpu.func @thread() -> index {
      %i = gpu.thread_id x
      gpu.return %i : index
    }
    fir.global internal @tile {data_attr = #cuf.cuda<shared>} : i32
    fir.global linkonce @scale(1 : i32) {data_attr = #cuf.cuda<constant>} : i32
  }
  // CHECK-LABEL: gpu.func @k(%arg0: !llvm.ptr {{.*}}) kernel
  // CHECK-NOT:  llvm.call
  // CHECK:      %[[TILE:.*]] = llvm.mlir.addressof @tile : !llvm.ptr<3>
  // CHECK-NEXT: llvm.addrspacecast %[[TILE]] : !llvm.ptr<3> to !llvm.ptr
  // CHECK-NEXT: llvm.mlir.addressof @scale : !llvm.ptr<4>
  // CHECK:      gpu.return
  // CHECK:      llvm.func @thread() -> i64
  // CHECK:      llvm.mlir.global internal @tile() {addr_space = 3 : i32}
  // CHECK-NEXT: llvm.mlir.global linkonce @scale(1 : i32) {addr_space = 4 : i32}

  // The caller's descriptor may be on its stack, so the launch gets a copy.
  func.func @launch(%a: !fir.box<!fir.array<?xf32>>, %n: index) {
    gpu.launch_func @cuda_device_mod::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%a : !fir.box<!fir.array<?xf32>>)
    return
  }
  // CHECK-LABEL: llvm.func @launch
  // CHECK:      %[[COPY:.*]] = llvm.call @_FortranACUFAllocDescriptor(%[[BYTES:[0-9]+]],
  // CHECK-NEXT: "llvm.intr.memcpy"(%[[COPY]], %arg0, %[[BYTES]])
  // CHECK:      ^bb2(%[[ARGUMENT:.*]]: !llvm.ptr):
  // CHECK-NEXT: gpu.launch_func {{.*}} : i64 args(%[[ARGUMENT]] : !llvm.ptr)
  // CHECK:      llvm.call @_FortranACUFFreeDescriptor(%[[ARGUMENT]],
}
