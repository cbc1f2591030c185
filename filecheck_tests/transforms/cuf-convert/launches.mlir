// RUN: xcuf-opt --cuf-convert %s | filecheck %s

!pointer = !fir.box<!fir.ptr<f32>>

module attributes {gpu.container_module} {
  gpu.module @cuda_device_mod {
    gpu.func @step(%field: !fir.ref<!pointer>) kernel {
      gpu.return
    }
  }
  fir.global @field {data_attr = #cuf.cuda<device>} : !pointer
  func.func private @step(!fir.ref<!pointer>) attributes {
    cuf.cluster_dims = #cuf.cluster_dims<x = 4 : i64, y = 2 : i64, z = 1 : i64>,
    cuf.proc_attr = #cuf.cuda_proc<grid_global>}

  // The launch has the stream, the stub's clusters and kind, and the device's descriptor.
  // CHECK-LABEL: func.func @launch
  // CHECK:         %[[RAW:.*]] = fir.call @_FortranACUFGetDeviceAddress
  // CHECK:         %[[FIELD:.*]] = fir.convert %[[RAW]]
  // CHECK:         %[[STREAM:.*]] = cuf.stream_cast %arg2
  // CHECK:         gpu.launch_func [%[[STREAM]]] @cuda_device_mod::@step clusters in (%c4, %c2, %c1)
  // CHECK-SAME:      dynamic_shared_memory_size %arg1 args(%[[FIELD]] :
  // CHECK-SAME:      cuf.proc_attr = #cuf.cuda_proc<grid_global>
  func.func @launch(%n: i32, %bytes: i32, %stream: !fir.ref<i64>) {
    %field = fir.address_of(@field) : !fir.ref<!pointer>
    cuf.kernel_launch @step<<<%n, %n, %n, %n, %n, %n, %bytes, %stream : !fir.ref<i64>>>>(%field) : (!fir.ref<!pointer>)
    return
  }
}
