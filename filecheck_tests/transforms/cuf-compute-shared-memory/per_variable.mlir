// RUN: xcuf-opt --cuf-compute-shared-memory=layout=per-variable %s | filecheck %s

// Static and dynamic variables mix, and variables of one name get distinct globals.
module attributes {gpu.container_module, llvm.data_layout = "e-i64:64"} {
  gpu.module @cuda_device_mod {
    gpu.func @k(%n: index) kernel {
      %0 = cuf.shared_memory !fir.array<3xf32> {bindc_name = "tile"} -> !fir.ref<!fir.array<3xf32>>
      %1 = cuf.shared_memory !fir.array<?xf64>, %n : index {bindc_name = "row"} -> !fir.ref<!fir.array<?xf64>>
      %2 = cuf.shared_memory i16 {bindc_name = "tile"} -> !fir.ref<i16>
      gpu.return
    }
  }
}
// CHECK:      cuf.shared_memory[%c0_i32{{.*}} : i32] !fir.array<3xf32> align 4 {bindc_name = "tile", isStatic}
// CHECK:      cuf.shared_memory[%c0_i32{{.*}} : i32] !fir.array<?xf64>, %arg0 : index {bindc_name = "row"}
// CHECK:      cuf.shared_memory[%c0_i32{{.*}} : i32] i16 align 2 {bindc_name = "tile_1", isStatic}
// CHECK:      fir.global internal @k__shared_mem__tile(dense<0> : vector<12xi8>) {alignment = 4 : i64,
// CHECK-NEXT: fir.global internal @k__shared_mem__tile_1(dense<0> : vector<2xi8>) {alignment = 2 : i64,
// CHECK-NEXT: fir.global @k__shared_mem__ {alignment = 8 : i64, data_attr = #cuf.cuda<shared>} : !fir.array<0xi8>
