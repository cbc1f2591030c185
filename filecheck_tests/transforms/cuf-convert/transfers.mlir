// RUN: xcuf-opt --cuf-convert %s | filecheck %s

!names = !fir.array<?x!fir.char<1,?>>

// Arguments are operands like any other, and a character's length counts.
// CHECK-LABEL: func.func @strings
// CHECK:         %[[BYTES:.*]] = arith.muli %c4_i64, %c6_i64
// CHECK:         %[[TO:.*]] = fir.convert %arg1
// CHECK:         %[[FROM:.*]] = fir.convert %arg0
// CHECK:         fir.call @_FortranACUFDataTransferPtrPtr(%[[TO]], %[[FROM]], %[[BYTES]], %c1_i32,
func.func @strings(%device: !fir.ref<!fir.array<4x!fir.char<1,6>>>, %host: !fir.ref<!fir.array<4x!fir.char<1,6>>>) {
  cuf.data_transfer %device to %host {transfer_kind = #cuf.cuda_transfer<device_host>} : !fir.ref<!fir.array<4x!fir.char<1,6>>>, !fir.ref<!fir.array<4x!fir.char<1,6>>>
  return
}

// A shorter string needs padding, and another kind a conversion: neither is a copy of bytes.
// CHECK-LABEL: func.func @unlike
// CHECK:         fir.call @_FortranACUFDataTransferDescDescNoRealloc
// CHECK:         fir.call @_FortranACUFDataTransferDescDescNoRealloc
func.func @unlike(%short: !fir.ref<!fir.char<1,2>>, %long: !fir.ref<!fir.char<1,5>>, %narrow: !fir.ref<i32>, %wide: !fir.ref<i64>) {
  cuf.data_transfer %short to %long {transfer_kind = #cuf.cuda_transfer<host_device>} : !fir.ref<!fir.char<1,2>>, !fir.ref<!fir.char<1,5>>
  cuf.data_transfer %narrow to %wide {transfer_kind = #cuf.cuda_transfer<host_device>} : !fir.ref<i32>, !fir.ref<i64>
  return
}

// A constant takes the type of the variable before its bytes are copied.
// CHECK-LABEL: func.func @logical_constant
// CHECK:         %[[MEMORY:.*]] = fir.alloca !fir.logical<8>
// CHECK:         %[[VALUE:.*]] = fir.convert %true
// CHECK:         fir.store %[[VALUE]] to %[[MEMORY]]
// CHECK:         fir.call @_FortranACUFDataTransferPtrPtr(%{{.*}}, %{{.*}}, %c8_i64,
func.func @logical_constant(%flag: !fir.ref<!fir.logical<8>>) {
  %true = arith.constant true
  cuf.data_transfer %true to %flag {transfer_kind = #cuf.cuda_transfer<host_device>} : i1, !fir.ref<!fir.logical<8>>
  return
}

// A scalar of any type fills an array.
// CHECK-LABEL: func.func @fill
// CHECK:         fir.call @_FortranACUFDataTransferCstDesc
func.func @fill(%one: !fir.ref<!fir.type<t{n:i32}>>, %all: !fir.ref<!fir.array<9x!fir.type<t{n:i32}>>>) {
  cuf.data_transfer %one to %all {transfer_kind = #cuf.cuda_transfer<host_device>} : !fir.ref<!fir.type<t{n:i32}>>, !fir.ref<!fir.array<9x!fir.type<t{n:i32}>>>
  return
}

// An allocatable scalar may have to be allocated first.
// CHECK-LABEL: func.func @allocatable_scalar
// CHECK:         fir.call @_FortranACUFDataTransferDescDesc(
func.func @allocatable_scalar(%value: !fir.ref<f32>, %scalar: !fir.ref<!fir.box<!fir.heap<f32>>>) {
  cuf.data_transfer %value to %scalar {transfer_kind = #cuf.cuda_transfer<host_device>} : !fir.ref<f32>, !fir.ref<!fir.box<!fir.heap<f32>>>
  return
}

// A new descriptor has the bounds and the length of the declaration.
// CHECK-LABEL: func.func @declared
// CHECK:         %[[SHAPE:.*]] = fir.shape_shift
// CHECK:         %[[HOST:.*]] = fir.declare
// CHECK:         fir.embox %[[HOST]](%[[SHAPE]]) typeparams %arg3
func.func @declared(%memory: !fir.ref<!names>, %device: !fir.box<!names>, %n: index, %length: index) {
  %shape = fir.shape_shift %n, %n : (index, index) -> !fir.shapeshift<1>
  %host = fir.declare %memory(%shape) typeparams %length {uniq_name = "host"} : (!fir.ref<!names>, !fir.shapeshift<1>, index) -> !fir.ref<!names>
  cuf.data_transfer %host to %device {transfer_kind = #cuf.cuda_transfer<host_device>} : !fir.ref<!names>, !fir.box<!names>
  return
}

// An array without a declaration has the shape of the other side.
// CHECK-LABEL: func.func @shape_of_other_side
// CHECK:         %[[DIMS:.*]]:3 = fir.box_dims %arg0
// CHECK:         %[[SHAPE:.*]] = fir.shape %[[DIMS]]#1
// CHECK:         fir.embox %arg1(%[[SHAPE]])
func.func @shape_of_other_side(%device: !fir.box<!fir.array<?xf32>>, %host: !fir.ref<!fir.array<?xf32>>) {
  cuf.data_transfer %device to %host {transfer_kind = #cuf.cuda_transfer<device_host>} : !fir.box<!fir.array<?xf32>>, !fir.ref<!fir.array<?xf32>>
  return
}

// On the device, a transfer is an ordinary assignment.
// CHECK-LABEL: func.func @on_device
// CHECK:         %[[VALUE:.*]] = fir.load %arg0
// CHECK-NEXT:    fir.store %[[VALUE]] to %arg1
// CHECK-NEXT:    fir.copy %arg2 to %arg3
// CHECK:         fir.call @_FortranAAssign
func.func @on_device(%a: !fir.ref<f32>, %b: !fir.ref<f32>, %c: !fir.ref<!fir.array<3xf32>>, %d: !fir.ref<!fir.array<3xf32>>)
    attributes {cuf.proc_attr = #cuf.cuda_proc<device>} {
  cuf.data_transfer %a to %b {transfer_kind = #cuf.cuda_transfer<device_host>} : !fir.ref<f32>, !fir.ref<f32>
  cuf.data_transfer %c to %d {transfer_kind = #cuf.cuda_transfer<device_host>} : !fir.ref<!fir.array<3xf32>>, !fir.ref<!fir.array<3xf32>>
  cuf.data_transfer %a to %d {transfer_kind = #cuf.cuda_transfer<device_host>} : !fir.ref<f32>, !fir.ref<!fir.array<3xf32>>
  return
}
