// RUN: xcuf-opt --cuf-launch-attach-attr %s | filecheck %s

// Only a kernel loop's launch is marked, and a mark that is there stays.
// CHECK:      @sweep_cufk_1 {{.*}} {cuf.proc_attr = #cuf.cuda_proc<global>}
// CHECK-NEXT: @written_by_hand {{.*}}) {{ *$}}
// CHECK-NEXT: @sweep_cufk_1 {{.*}} {cuf.proc_attr = #cuf.cuda_proc<grid_global>}
module attributes {gpu.container_module} {
  func.func @launches(%n: index) {
    gpu.launch_func @kernels::@sweep_cufk_1 blocks in (%n, %n, %n) threads in (%n, %n, %n)
    gpu.launch_func @kernels::@written_by_hand blocks in (%n, %n, %n) threads in (%n, %n, %n)
    gpu.launch_func @kernels::@sweep_cufk_1 blocks in (%n, %n, %n) threads in (%n, %n, %n) {cuf.proc_attr = #cuf.cuda_proc<grid_global>}
    return
  }
  gpu.binary @kernels [#gpu.object<#nvvm.target, "">]
}
