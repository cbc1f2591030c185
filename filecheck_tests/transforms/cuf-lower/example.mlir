// RUN: xcuf-opt --cuf-lower %S/../../../examples/scale.fir | filecheck %s
// RUN: xdsl-opt -p cuf-lower %S/../../../examples/scale.fir | filecheck %s

// Flang's own output becomes a host module that launches, and a device module that is registered.
// CHECK-LABEL: func.func @_QMscalingPscale_on_device
// CHECK:         fir.call @_FortranACUFMemAlloc
// CHECK:         fir.call @_FortranACUFDataTransferPtrPtr
// CHECK:         gpu.launch_func @cuda_device_mod::@_QMscalingPreverse_and_scale
// CHECK:       gpu.module @cuda_device_mod
// CHECK:         gpu.func @_QMscalingPreverse_and_scale
// CHECK-DAG:       cuf.shared_memory[%c0_i32{{.*}} : i32] !fir.array<8xf32>
// CHECK-DAG:       nvvm.read.ptx.sreg.tid.x
// CHECK:       llvm.func internal @__cudaFortranConstructor
// CHECK:         cuf.register_kernel @cuda_device_mod::@_QMscalingPreverse_and_scale
// CHECK:         fir.call @_FortranACUFRegisterVariable
