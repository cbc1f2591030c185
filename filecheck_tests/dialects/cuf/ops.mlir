// RUN: %roundtrip
module attributes {gpu.container_module} {
  fir.global @n {data_attr = #cuf.cuda<constant>} : i32
  func.func private @k(i32, !fir.ref<f32>) attributes {cuf.cluster_dims = #cuf.cluster_dims<x = 2 : i64, y = 2 : i64, z = 1 : i64>, cuf.launch_bounds = #cuf.launch_bounds<maxTPB = 128 : i64, minBPM = 2 : i64>, cuf.proc_attr = #cuf.cuda_proc<global>}
  func.func private @l() attributes {cuf.launch_bounds = #cuf.launch_bounds<maxTPB = 128 : i64, minBPM = 2 : i64, upperBoundClusterSize = 4 : i64>, cuf.proc_attr = #cuf.cuda_proc<grid_global>}
  func.func @memory(%arg0: index, %arg1: !fir.ref<!fir.box<!fir.heap<f32>>>, %arg2: !fir.box<none>, %arg3: !fir.ref<i64>, %arg4: !fir.ref<!fir.logical<4>>, %arg5: f32, %arg6: i32) {
    %0 = cuf.alloc f32 {bindc_name = "a", data_attr = #cuf.cuda<device>, uniq_name = "_QFEa"} -> !fir.ref<f32>
    %1 = cuf.alloc !fir.array<?x!fir.char<1,?>>(%arg0 : index), %arg0 : index {data_attr = #cuf.cuda<managed>} -> !fir.ref<!fir.array<?x!fir.char<1,?>>>
    cuf.free %0 : !fir.ref<f32> {data_attr = #cuf.cuda<device>}
    %2 = cuf.allocate %arg1 : !fir.ref<!fir.box<!fir.heap<f32>>> source(%arg2 : !fir.box<none>) errmsg(%arg2 : !fir.box<none>) stream(%arg3 : !fir.ref<i64>) {data_attr = #cuf.cuda<unified>, device_source, hasDoubleDescriptor, hasStat, pointer} -> i32
    %3 = cuf.allocate %arg1 : !fir.ref<!fir.box<!fir.heap<f32>>> pinned(%arg4 : !fir.ref<!fir.logical<4>>) {data_attr = #cuf.cuda<pinned>} -> i32
    %4 = cuf.deallocate %arg1 : !fir.ref<!fir.box<!fir.heap<f32>>> errmsg(%arg2 : !fir.box<none>) {data_attr = #cuf.cuda<device>, hasStat} -> i32
    cuf.sync_descriptor @n
    %5 = cuf.device_address @n -> <i32>
    %cst = arith.constant 1.000000e+00 : f32
    cuf.data_transfer %cst to %0 {transfer_kind = #cuf.cuda_transfer<host_device>} : f32, !fir.ref<f32>
    %6 = fir.shape %arg0 : (index) -> !fir.shape<1>
    cuf.data_transfer %1 to %1, %6 : !fir.shape<1> {transfer_kind = #cuf.cuda_transfer<device_device>} : !fir.ref<!fir.array<?x!fir.char<1,?>>>, !fir.ref<!fir.array<?x!fir.char<1,?>>>
    %7 = cuf.shared_memory i32 {bindc_name = "s", uniq_name = "_QFEs"} -> !fir.ref<i32>
    %8 = cuf.shared_memory[%arg6 : i32] !fir.array<?x!fir.char<1,?>>(%arg0 : index), %arg0 : index align 4 {isStatic} -> !fir.ref<!fir.array<?x!fir.char<1,?>>>
    return
  }
  func.func @kernels(%arg0: i32, %arg1: index, %arg2: !fir.ref<f32>, %arg3: !fir.ref<i64>) {
    cuf.kernel_launch @l<<<%arg0, %arg0, %arg0, %arg0, %arg0, %arg0>>>()
    cuf.kernel_launch @k<<<%arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg3 : !fir.ref<i64>>>>(%arg0, %arg2) : (i32, !fir.ref<f32>)
    %0 = cuf.stream_cast %arg3 : !fir.ref<i64>
    cuf.kernel<<<*, *>>> (%arg4 : index) = (%arg1 : index) to (%arg1 : index)  step (%arg1 : index) {
      "fir.end"() : () -> ()
    }
    cuf.kernel<<<(%arg0, %arg0), %arg0, stream = %arg3 : !fir.ref<i64>>>> reduce(%arg2 : !fir.ref<f32> : [#fir.reduce_attr<add>]) (%arg4 : index, %arg5 : index) = (%arg1, %arg1 : index, index) to (%arg1, %arg1 : index, index)  step (%arg1, %arg1 : index, index) {
      "fir.end"() : () -> ()
    } {n = 2 : i64}
    return
  }
  gpu.module @cuda_device_mod {
    gpu.func @l() kernel {
      gpu.return
    }
  }
  func.func @register() {
    %0 = cuf.register_module @cuda_device_mod -> !llvm.ptr
    cuf.register_kernel @cuda_device_mod::@l(%0 : !llvm.ptr)
    return
  }
}
