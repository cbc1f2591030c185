// RUN: %roundtrip
module attributes {gpu.container_module} {
  gpu.module @kernels [#nvvm.target<chip = "sm_80">] attributes {note = 1 : i32} {
    gpu.func @ids() kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
      %thread_id_x = gpu.thread_id  x
      %block_id_y = gpu.block_id  y upper_bound 8
      %block_dim_z = gpu.block_dim  z
      %grid_dim_x = gpu.grid_dim  x
      %global_id_x = gpu.global_id  x
      %cluster_id_x = gpu.cluster_id  x
      %cluster_dim_x = gpu.cluster_dim  x
      %cluster_dim_blocks_x = gpu.cluster_dim_blocks  x
      %cluster_block_id_x = gpu.cluster_block_id  x
      %0 = gpu.lane_id upper_bound 32
      gpu.barrier
      gpu.printf "id %d\0A", %thread_id_x : index
      gpu.printf "plain"
      gpu.return
    }
    gpu.func @scale(%arg0: f32 {fir.bindc_name = "a"}, %arg1: !fir.ref<f32>) workgroup(%arg2 : memref<32xf32, #gpu.address_space<workgroup>> {llvm.align = 8 : i64}) private(%arg3 : memref<1xf32, #gpu.address_space<private>>) kernel {
      gpu.return
    }
    gpu.func @same(%arg0: i32) -> i32 attributes {cuf.proc_attr = #cuf.cuda_proc<device>} {
      gpu.return %arg0 : i32
    }
  }
  gpu.module @empty {
  }
  gpu.module @selected<#gpu.select_object<0 : i64>> [#nvvm.target] {
  }
  gpu.binary @image  [#gpu.object<#nvvm.target, "">]
  gpu.binary @images <#gpu.select_object<1 : i64>> {note} [#gpu.object<#nvvm.target, properties = {O = 2 : i32}, assembly = "ptx">, #gpu.object<#nvvm.target, kernels = <[#gpu.kernel_metadata<"k", (i32) -> (), arg_attrs = [{}], metadata = {regs = 8 : i64}>, #gpu.kernel_metadata<"l", () -> ()>]>, bin = "\7FELF">]
  func.func @host(%arg0: index, %arg1: i64, %arg2: i32, %arg3: f32, %arg4: !fir.ref<f32>, %arg5: !gpu.async.token, %arg6: !llvm.ptr) {
    gpu.launch_func  @kernels::@ids blocks in (%arg0, %arg0, %arg0) threads in (%arg0, %arg0, %arg0)  
    gpu.launch_func  @kernels::@scale clusters in (%arg1, %arg1, %arg1) blocks in (%arg1, %arg1, %arg1) threads in (%arg1, %arg1, %arg1) : i64 dynamic_shared_memory_size %arg2 args(%arg3 : f32, %arg4 : !fir.ref<f32>) {cuf.proc_attr = #cuf.cuda_proc<global>}
    gpu.launch_func [%arg5] @kernels::@ids blocks in (%arg0, %arg0, %arg0) threads in (%arg0, %arg0, %arg0)  
    %0 = gpu.launch_func async [%arg5] @kernels::@ids blocks in (%arg0, %arg0, %arg0) threads in (%arg0, %arg0, %arg0)  
    %1 = gpu.launch_func async @image::@k blocks in (%arg0, %arg0, %arg0) threads in (%arg0, %arg0, %arg0)  
    gpu.launch_func <%arg6 : !llvm.ptr> @image::@k blocks in (%arg0, %arg0, %arg0) threads in (%arg0, %arg0, %arg0)  
    %2 = gpu.wait async [%0, %1]
    gpu.wait [%2]
    gpu.wait 
    gpu.launch blocks(%arg7, %arg8, %arg9) in (%arg13 = %arg0, %arg14 = %arg0, %arg15 = %arg0) threads(%arg10, %arg11, %arg12) in (%arg16 = %arg0, %arg17 = %arg0, %arg18 = %arg0) {
      gpu.terminator
    }
    %3 = gpu.launch async [%arg5] clusters(%arg19, %arg20, %arg21) in (%arg22 = %arg0, %arg23 = %arg0, %arg24 = %arg0) blocks(%arg7, %arg8, %arg9) in (%arg13 = %arg0, %arg14 = %arg0, %arg15 = %arg0) threads(%arg10, %arg11, %arg12) in (%arg16 = %arg0, %arg17 = %arg0, %arg18 = %arg0) dynamic_shared_memory_size %arg2 module(@kernels) function(@f) workgroup(%arg25 : memref<32xf32, #gpu.address_space<workgroup>>) private(%arg26 : memref<1xf32, #gpu.address_space<private>>) {
      gpu.terminator
    } {note}
    return
  }
}
