// RUN: xcuf-opt --cuf-add-constructor %s | filecheck %s

// A variable of fixed size registers its companion, and an allocatable its descriptor. The module
// is initialized once, after them all.
module attributes {gpu.container_module, llvm.data_layout = "e-i64:64"} {
  fir.global @count(0 : i16) {data_attr = #cuf.cuda<managed>} : i16
  fir.global internal @saved(0 : i64) {data_attr = #cuf.cuda<managed>} : i64
  fir.global @field {data_attr = #cuf.cuda<managed>} : !fir.box<!fir.heap<!fir.array<?xf32>>> {
    %0 = fir.zero_bits !fir.box<!fir.heap<!fir.array<?xf32>>>
    fir.has_value %0 : !fir.box<!fir.heap<!fir.array<?xf32>>>
  }
  gpu.module @cuda_device_mod {
  }
}
// CHECK:      arith.constant 2 : index
// CHECK-NEXT: fir.address_of(@count.managed.ptr)
// CHECK:      fir.call @_FortranACUFRegisterManagedVariable
// CHECK-NOT:  InitModule
// CHECK:      fir.address_of(@saved.managed.ptr)
// CHECK:      fir.call @_FortranACUFRegisterManagedVariable
// CHECK:      arith.constant 48 : index
// CHECK-NEXT: fir.address_of(@field)
// CHECK:      fir.call @_FortranACUFRegisterVariable
// CHECK:      fir.call @_FortranACUFInitModule
// CHECK-NEXT: llvm.return
// CHECK:      fir.global @count.managed.ptr : !fir.llvm_ptr<i8> {
// CHECK:      fir.string_lit "count\00"
// CHECK:      fir.global internal @saved.managed.ptr : !fir.llvm_ptr<i8> {
