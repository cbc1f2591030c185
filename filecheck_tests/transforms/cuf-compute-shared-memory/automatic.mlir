// RUN: xcuf-opt --cuf-compute-shared-memory %s | filecheck %s
// RUN: xcuf-opt --cuf-compute-shared-memory=layout=per-variable %s | filecheck %s

module attributes {gpu.container_module, llvm.data_layout = "e-i64:64"} {
  gpu.module @cuda_device_mod {
    // Constant extents and character lengths count, and an offset is rounded up only if need be.
    gpu.func @sizes(%n: index, %length: i32) kernel {
      %0 = cuf.shared_memory !fir.array<3x!fir.char<2,?>>(%length : i32) -> !fir.ref<!fir.array<3x!fir.char<2,?>>>
      %1 = cuf.shared_memory !fir.array<5x?xf64>, %n : index -> !fir.ref<!fir.array<5x?xf64>>
      %2 = cuf.shared_memory !fir.array<?xf32>, %n : index -> !fir.ref<!fir.array<?xf32>>
      gpu.return
    }
    // CHECK-LABEL: gpu.func @sizes
    // CHECK:      %[[LENGTH:.*]] = fir.convert %arg1 : (i32) -> index
    // CHECK-NEXT: %[[END0:.*]] = arith.muli %c6, %[[LENGTH]]
    // CHECK-NEXT: cuf.shared_memory[%c0_i32 : i32]
    // CHECK:      %[[PADDED:.*]] = arith.addi %[[END0]], %c7
    // CHECK:      %[[START1:.*]] = arith.andi %[[PADDED]], %c-8
    // CHECK-NEXT: %[[OFFSET1:.*]] = fir.convert %[[START1]]
    // CHECK:      %[[SIZE1:.*]] = arith.muli %c40, %arg0
    // CHECK-NEXT: %[[END1:.*]] = arith.addi %[[START1]], %[[SIZE1]]
    // CHECK-NEXT: cuf.shared_memory[%[[OFFSET1]] : i32]
    // CHECK-NEXT: %[[OFFSET2:.*]] = fir.convert %[[END1]]
    // CHECK:      cuf.shared_memory[%[[OFFSET2]] : i32]

    // The size of a variable in a region or a later block is computed where the next can use it.
    gpu.func @nested(%n: index, %c: i1) kernel {
      fir.if %c {
        %two = arith.constant 2 : index
        %0 = cuf.shared_memory !fir.array<?x?xi8>, %n, %two : index, index -> !fir.ref<!fir.array<?x?xi8>>
      }
      cf.cond_br %c, ^left, ^right
    ^left:
      %1 = cuf.shared_memory !fir.array<?xi8>, %n : index -> !fir.ref<!fir.array<?xi8>>
      gpu.return
    ^right:
      %2 = cuf.shared_memory !fir.array<?xi8>, %n : index -> !fir.ref<!fir.array<?xi8>>
      gpu.return
    }
    // CHECK-LABEL: gpu.func @nested
    // CHECK:      %[[FIRST:.*]] = arith.muli %{{.*}}, %c2 :
    // CHECK-NEXT: fir.if
    // CHECK:      %[[LEFT:.*]] = fir.convert %[[FIRST]]
    // CHECK:      %[[SECOND:.*]] = arith.addi %[[FIRST]],
    // CHECK-NEXT: %[[RIGHT:.*]] = fir.convert %[[SECOND]]
    // CHECK:      cf.cond_br
    // CHECK:      cuf.shared_memory[%[[LEFT]] : i32]
    // CHECK:      cuf.shared_memory[%[[RIGHT]] : i32]
  }
}
