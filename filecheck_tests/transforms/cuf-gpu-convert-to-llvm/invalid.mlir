// RUN: xcuf-opt --split-input-file --verify-diagnostics --cuf-gpu-convert-to-llvm %s

module attributes {gpu.container_module} {
  gpu.binary @cuda_device_mod [#gpu.object<#nvvm.target, "">]
  func.func @host(%n: index) {
    // expected-error@+1 {{needs a host function '@k' to stand for its kernel}}
    gpu.launch_func @cuda_device_mod::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) {cuf.proc_attr = #cuf.cuda_proc<global>}
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.binary @cuda_device_mod [#gpu.object<#nvvm.target, "">]
  func.func private @k()
  func.func @host(%n: index) {
    // expected-error@+1 {{has other argument types than '@k'}}
    gpu.launch_func @cuda_device_mod::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%n : index) {cuf.proc_attr = #cuf.cuda_proc<global>}
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.binary @cuda_device_mod [#gpu.object<#nvvm.target, "">]
  func.func private @k()
  func.func @host(%n: index, %token: !gpu.async.token) {
    // expected-error@+1 {{can depend only on one stream}}
    gpu.launch_func [%token] @cuda_device_mod::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) {cuf.proc_attr = #cuf.cuda_proc<global>}
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.binary @cuda_device_mod [#gpu.object<#nvvm.target, "">]
  func.func private @k()
  func.func @host(%n: index) {
    // expected-error@+1 {{cannot be cooperative and have clusters too}}
    gpu.launch_func @cuda_device_mod::@k clusters in (%n, %n, %n) blocks in (%n, %n, %n) threads in (%n, %n, %n) {cuf.proc_attr = #cuf.cuda_proc<grid_global>}
    return
  }
}

// -----

func.func @f() {
  // expected-error@+1 {{run 'cuf-compute-shared-memory' first}}
  %0 = cuf.shared_memory i8 -> !fir.ref<i8>
  return
}
