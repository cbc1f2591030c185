// RUN: xcuf-opt --cuf-device-global %s | filecheck %s
// RUN: xcuf-opt --cuf-device-global=keep-cycles=true %s | filecheck %s --check-prefix=KEPT

// Only the address that closes the cycle becomes null.
// CHECK-LABEL: gpu.module
// CHECK:         fir.address_of(@tail)
// CHECK:       fir.global @tail
// CHECK-NEXT:    fir.zero_bits !fir.ref<i64>
// KEPT-LABEL:  gpu.module
// KEPT:          fir.address_of(@tail)
// KEPT:          fir.address_of(@head)
fir.global @head constant : i64 {
  %address = fir.address_of(@tail) : !fir.ref<i64>
  %number = fir.convert %address : (!fir.ref<i64>) -> i64
  fir.has_value %number : i64
}
fir.global @tail constant : i64 {
  %address = fir.address_of(@head) : !fir.ref<i64>
  %number = fir.convert %address : (!fir.ref<i64>) -> i64
  fir.has_value %number : i64
}
func.func @kernel() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  %address = fir.address_of(@head) : !fir.ref<i64>
  return
}
