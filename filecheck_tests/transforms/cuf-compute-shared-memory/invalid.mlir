// RUN: xcuf-opt --split-input-file --verify-diagnostics --cuf-compute-shared-memory %s

// expected-error@+1 {{data layout attribute is required}}
module {
}

// -----

module attributes {gpu.container_module, llvm.data_layout = "e-i64:64"} {
  gpu.module @cuda_device_mod {
    // expected-error@+1 {{static and dynamic shared variables in a single kernel}}
    gpu.func @k(%n: index) kernel {
      %0 = cuf.shared_memory i8 -> !fir.ref<i8>
      %1 = cuf.shared_memory !fir.array<?xi8>, %n : index -> !fir.ref<!fir.array<?xi8>>
      gpu.return
    }
  }
}

// -----

module attributes {gpu.container_module, llvm.data_layout = "e-i64:64"} {
  gpu.module @cuda_device_mod {
    gpu.func @k() kernel {
      // expected-error@+1 {{4000000000 bytes of shared memory are more than a block can address}}
      %0 = cuf.shared_memory !fir.array<1000000000xf32> -> !fir.ref<!fir.array<1000000000xf32>>
      gpu.return
    }
  }
}

// -----

module attributes {gpu.container_module, llvm.data_layout = "e-i64:64"} {
  gpu.module @cuda_device_mod {
    gpu.func @k(%n: index, %c: i1) kernel {
      fir.if %c {
        %twice = arith.addi %n, %n : index
        %0 = cuf.shared_memory !fir.array<?xi8>, %twice : index -> !fir.ref<!fir.array<?xi8>>
      }
      // expected-error@+1 {{the size of the shared variable before this one is not known here}}
      %1 = cuf.shared_memory !fir.array<?xi8>, %n : index -> !fir.ref<!fir.array<?xi8>>
      gpu.return
    }
  }
}

// -----

module attributes {gpu.container_module, llvm.data_layout = "e-i64:64"} {
  gpu.module @cuda_device_mod {
    gpu.func @inner(%n: index) {
      %0 = cuf.shared_memory !fir.array<?xi8>, %n : index -> !fir.ref<!fir.array<?xi8>>
      gpu.return
    }
    gpu.func @middle(%n: index) {
      // expected-error@+1 {{the automatic shared arrays of 'inner' would overlay those of its caller}}
      fir.call @inner(%n) : (index) -> ()
      gpu.return
    }
    gpu.func @k(%n: index) kernel {
      %0 = cuf.shared_memory !fir.array<?xi8>, %n : index -> !fir.ref<!fir.array<?xi8>>
      fir.call @middle(%n) : (index) -> ()
      gpu.return
    }
  }
}
