// RUN: xcuf-opt --cuf-compute-shared-memory %s | filecheck %s
// A second run changes nothing.
// RUN: xcuf-opt --cuf-compute-shared-memory --cuf-compute-shared-memory %s | filecheck %s

module attributes {gpu.container_module, llvm.data_layout = "e-i64:64"} {
  gpu.module @cuda_device_mod {
    // Each static variable is aligned, in a nested region too.
    // CHECK-LABEL: gpu.func @static
    // CHECK: cuf.shared_memory[%c0_i32 : i32] !fir.char<1,5>
    // CHECK: cuf.shared_memory[%c8_i32 : i32] complex<f64>
    // CHECK: cuf.shared_memory[%c24_i32 : i32] i16
    gpu.func @static(%c: i1) kernel {
      %0 = cuf.shared_memory !fir.char<1,5> -> !fir.ref<!fir.char<1,5>>
      fir.if %c {
        %1 = cuf.shared_memory complex<f64> -> !fir.ref<complex<f64>>
      }
      %2 = cuf.shared_memory i16 -> !fir.ref<i16>
      gpu.return
    }

    // A device procedure has a global of its own.
    // CHECK-LABEL: gpu.func @procedure
    // CHECK: cuf.shared_memory[%c0_i32 : i32] f32
    gpu.func @procedure() {
      %0 = cuf.shared_memory f32 -> !fir.ref<f32>
      gpu.return
    }

    // Assumed-size arrays start at 0 and take no room, in both spellings of `*`.
    // CHECK-LABEL: gpu.func @assumed_size
    // CHECK: cuf.shared_memory[%c0_i32{{.*}} : i32] !fir.array<?xi8>
    // CHECK: cuf.shared_memory[%c0_i32{{.*}} : i32] !fir.array<?xi64>
    // CHECK: cuf.shared_memory[%c0_i32{{.*}} : i32] !fir.array<?xi16>
    gpu.func @assumed_size(%n: index) kernel {
      %star = fir.assumed_size_extent : index
      %old_star = arith.constant -1 : index
      %0 = cuf.shared_memory !fir.array<?xi8>, %star : index -> !fir.ref<!fir.array<?xi8>>
      %1 = cuf.shared_memory !fir.array<?xi64>, %old_star : index -> !fir.ref<!fir.array<?xi64>>
      %2 = cuf.shared_memory !fir.array<?xi16>, %n : index -> !fir.ref<!fir.array<?xi16>>
      gpu.return
    }
  }
}
// CHECK:      fir.global internal @static__shared_mem(dense<0> : vector<26xi8>) {alignment = 8 : i64, data_attr = #cuf.cuda<shared>} : !fir.array<26xi8>
// CHECK-NEXT: fir.global internal @procedure__shared_mem(dense<0> : vector<4xi8>) {alignment = 4 : i64,
// CHECK-NEXT: fir.global internal @assumed_size__shared_mem {alignment = 8 : i64, data_attr = #cuf.cuda<shared>} : !fir.array<0xi8>
// CHECK-NEXT: }
