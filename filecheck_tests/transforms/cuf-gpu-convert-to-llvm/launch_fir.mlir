// RUN: xcuf-opt --cuf-gpu-convert-to-llvm %s | filecheck %s

module attributes {gpu.container_module} {
  gpu.binary @cuda_device_mod [#gpu.object<#nvvm.target, "">]
  func.func private @k(!fir.box<f32> {cuf.data_attr = #cuf.cuda<device>}, !fir.ref<!fir.type<t{a:i8}>> {cuf.data_attr = #cuf.cuda<device>}, !fir.ref<!fir.type<t{a:i8}>>)
  func.func private @plain()

  // A descriptor and a VALUE derived type go into the tuple, and device data goes by address.
  func.func @by_value(%n: index, %c: i1, %box: !fir.box<f32>, %t: !fir.ref<!fir.type<t{a:i8}>>) {
    fir.if %c {
      gpu.launch_func @cuda_device_mod::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%box : !fir.box<f32>, %t : !fir.ref<!fir.type<t{a:i8}>>, %t : !fir.ref<!fir.type<t{a:i8}>>) {cuf.proc_attr = #cuf.cuda_proc<global>}
    }
    return
  }
  // CHECK-LABEL: func.func @by_value
  // CHECK-NEXT: fir.alloca !fir.array<3x!fir.llvm_ptr<i8>>
  // CHECK-NEXT: fir.alloca tuple<!fir.box<f32>, !fir.ref<!fir.type<t{a:i8}>>, !fir.type<t{a:i8}>>
  // CHECK-NEXT: fir.if
  // CHECK:      fir.store %arg2 to %{{.*}} : !fir.ref<!fir.box<f32>>
  // CHECK:      fir.store %arg3 to %{{.*}} : !fir.llvm_ptr<!fir.ref<!fir.type<t{a:i8}>>>
  // CHECK:      fir.copy %arg3 to
  // CHECK:      fir.address_of(@k)
  // CHECK:      fir.call @_FortranACUFLaunchKernel

  // A launch without arguments needs no stack. The cast of a stream goes with its last launch.
  func.func @on_stream(%n: index, %stream: !fir.ref<i64>) {
    %token = cuf.stream_cast %stream : !fir.ref<i64>
    gpu.launch_func [%token] @cuda_device_mod::@plain blocks in (%n, %n, %n) threads in (%n, %n, %n) {cuf.proc_attr = #cuf.cuda_proc<global>}
    gpu.launch_func [%token] @cuda_device_mod::@plain blocks in (%n, %n, %n) threads in (%n, %n, %n) {cuf.proc_attr = #cuf.cuda_proc<grid_global>}
    return
  }
  // CHECK-LABEL: func.func @on_stream
  // CHECK-NEXT: fir.zero_bits
  // CHECK:      fir.call @_FortranACUFLaunchKernel({{.*}}, %arg1,
  // CHECK:      fir.call @_FortranACUFLaunchCooperativeKernel({{.*}}, %arg1,
}
