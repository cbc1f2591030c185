// RUN: xcuf-opt --cuf-convert %s | filecheck %s
// RUN: xcuf-opt --cuf-convert=allocation-conversion=false %s | filecheck %s --check-prefix=KEPT

// CHECK: fir.call @_FortranACUFMemAlloc
// KEPT: cuf.alloc f32
func.func @local() {
  %x = cuf.alloc f32 {data_attr = #cuf.cuda<device>} -> !fir.ref<f32>
  return
}
