// RUN: xcuf-opt --cuf-convert %s | filecheck %s

!allocatable = !fir.box<!fir.heap<f64>>
!counters = !fir.array<3x!fir.type<counter{n:i32}>>

module attributes {llvm.data_layout = "e-i64:64"} {

// The descriptor of a device allocatable is on the host, and its data is not.
// CHECK-LABEL: func.func @load
// CHECK:         %[[COPY:.*]] = fir.alloca f64
// CHECK:         %[[VARIABLE:.*]] = fir.declare
// CHECK-NEXT:    fir.load %[[VARIABLE]]
// CHECK:         %[[TO:.*]] = fir.convert %[[COPY]]
// CHECK:         fir.call @_FortranACUFDataTransferPtrPtr(%[[TO]], %{{.*}}, %c8_i64, %c1_i32,
// CHECK-NEXT:    fir.load %[[COPY]]
func.func @load(%memory: !fir.ref<!allocatable>) -> f64 {
  %x = fir.declare %memory {data_attr = #cuf.cuda<device>, uniq_name = "x"} : (!fir.ref<!allocatable>) -> !fir.ref<!allocatable>
  %box = fir.load %x : !fir.ref<!allocatable>
  %data = fir.box_addr %box : (!allocatable) -> !fir.heap<f64>
  %value = fir.load %data : !fir.heap<f64>
  return %value : f64
}

// CHECK-LABEL: func.func @store
// CHECK:         %[[COPY:.*]] = fir.alloca i16
// CHECK:         fir.store %arg1 to %[[COPY]]
// CHECK:         fir.call @_FortranACUFDataTransferPtrPtr(%{{.*}}, %{{.*}}, %c2_i64, %c0_i32,
func.func @store(%memory: !fir.ref<i16>, %value: i16) {
  %x = fir.declare %memory {data_attr = #cuf.cuda<device>, uniq_name = "x"} : (!fir.ref<i16>) -> !fir.ref<i16>
  fir.store %value to %x : !fir.ref<i16>
  return
}

// Managed memory, and the temporary copy of a device variable, are the host's to read.
// CHECK-LABEL: func.func @reachable
// CHECK-NOT:     fir.call
// CHECK:         return
func.func @reachable(%memory: !fir.ref<i32>) {
  %managed = fir.declare %memory {data_attr = #cuf.cuda<managed>, uniq_name = "m"} : (!fir.ref<i32>) -> !fir.ref<i32>
  %temporary = fir.alloca i32
  %copy = fir.declare %temporary {data_attr = #cuf.cuda<device>, uniq_name = "d"} : (!fir.ref<i32>) -> !fir.ref<i32>
  %value = fir.load %copy : !fir.ref<i32>
  fir.store %value to %managed : !fir.ref<i32>
  return
}

// Default initialization is done on one element on the host, or copied from a global.
// CHECK-LABEL: func.func @initialize
// CHECK:         %[[ELEMENT:.*]] = fir.alloca !fir.type<counter
// CHECK:         %[[BOX:.*]] = fir.embox %[[ELEMENT]]
// CHECK-NEXT:    %[[UNTYPED:.*]] = fir.convert %[[BOX]]
// CHECK-NEXT:    fir.call @_FortranAInitialize(%[[UNTYPED]],
// CHECK:         fir.call @_FortranACUFDataTransferDescDesc
// CHECK-NOT:     fir.copy
// CHECK:         fir.call @_FortranACUFDataTransferPtrPtr
func.func @initialize(%memory: !fir.ref<!counters>, %initial: !fir.ref<!counters>, %shape: !fir.shape<1>, %file: !fir.ref<i8>, %line: i32) {
  %x = fir.declare %memory(%shape) {data_attr = #cuf.cuda<device>, uniq_name = "x"} : (!fir.ref<!counters>, !fir.shape<1>) -> !fir.ref<!counters>
  %box = fir.embox %x(%shape) : (!fir.ref<!counters>, !fir.shape<1>) -> !fir.box<!counters>
  %untyped = fir.convert %box : (!fir.box<!counters>) -> !fir.box<none>
  fir.call @_FortranAInitialize(%untyped, %file, %line) : (!fir.box<none>, !fir.ref<i8>, i32) -> ()
  fir.copy %initial to %x : !fir.ref<!counters>, !fir.ref<!counters>
  return
}

}
