// RUN: xcuf-opt --cuf-convert %s | filecheck %s

!allocatable = !fir.box<!fir.heap<f32>>

fir.global @total {data_attr = #cuf.cuda<device>} : i32
fir.global @weights {data_attr = #cuf.cuda<constant>} : !fir.array<4xi32>
fir.global @tally {data_attr = #cuf.cuda<managed>} : i32
fir.global @field {data_attr = #cuf.cuda<managed>} : !allocatable

// A device variable stands for the device's copy, if it is used at all.
// CHECK-LABEL: func.func @device_variable
// CHECK:         %[[RAW:.*]] = fir.call @_FortranACUFGetDeviceAddress
// CHECK-NEXT:    %[[ADDRESS:.*]] = fir.convert %[[RAW]]
// CHECK-NEXT:    fir.declare %[[ADDRESS]]
// CHECK-NOT:     GetDeviceAddress
func.func @device_variable() {
  %0 = fir.address_of(@total) : !fir.ref<i32>
  %used = fir.declare %0 {data_attr = #cuf.cuda<device>, uniq_name = "total"} : (!fir.ref<i32>) -> !fir.ref<i32>
  %1 = fir.address_of(@total) : !fir.ref<i32>
  %unused = fir.declare %1 {data_attr = #cuf.cuda<device>, uniq_name = "total"} : (!fir.ref<i32>) -> !fir.ref<i32>
  fir.call @take(%used) : (!fir.ref<i32>) -> ()
  return
}

// A managed variable is reached through its companion.
// CHECK-LABEL: func.func @managed_variable
// CHECK-NEXT:    %[[COMPANION:.*]] = fir.address_of(@tally.managed.ptr)
// CHECK-NEXT:    %[[RAW:.*]] = fir.load %[[COMPANION]]
// CHECK-NEXT:    %[[ADDRESS:.*]] = fir.convert %[[RAW]]
// CHECK-NEXT:    fir.store %arg0 to %[[ADDRESS]]
func.func @managed_variable(%value: i32) {
  %tally = fir.address_of(@tally) : !fir.ref<i32>
  fir.store %value to %tally : !fir.ref<i32>
  return
}

// The host reads its own copy of constant memory, and a write reaches both copies.
// CHECK-LABEL: func.func @constant_variable
// CHECK:         %[[SHADOW:.*]] = fir.address_of(@weights)
// CHECK:         fir.call @_FortranACUFGetDeviceAddress
// CHECK:         %[[DEVICE:.*]] = fir.declare
// CHECK:         %[[ON_DEVICE:.*]] = fir.coordinate_of %[[DEVICE]], %arg0
// CHECK:         %[[WRITTEN:.*]] = fir.convert %[[ON_DEVICE]]
// CHECK:         fir.call @_FortranACUFDataTransferPtrPtr(%[[WRITTEN]],
// CHECK:         %[[ON_HOST:.*]] = fir.coordinate_of %[[SHADOW]], %arg0
// CHECK:         %[[TO:.*]] = fir.convert %[[ON_HOST]]
// CHECK:         %[[FROM:.*]] = fir.convert %[[ON_DEVICE]]
// CHECK:         fir.call @_FortranACUFDataTransferPtrPtr(%[[TO]], %[[FROM]],
// CHECK:         %[[READ:.*]] = fir.coordinate_of %[[SHADOW]], %arg0
// CHECK-NEXT:    fir.load %[[READ]]
func.func @constant_variable(%i: index, %new: !fir.ref<i32>, %shape: !fir.shape<1>) -> i32 {
  %address = fir.address_of(@weights) : !fir.ref<!fir.array<4xi32>>
  %weights = fir.declare %address(%shape) {data_attr = #cuf.cuda<constant>, uniq_name = "weights"} : (!fir.ref<!fir.array<4xi32>>, !fir.shape<1>) -> !fir.ref<!fir.array<4xi32>>
  %element = fir.coordinate_of %weights, %i : (!fir.ref<!fir.array<4xi32>>, index) -> !fir.ref<i32>
  cuf.data_transfer %new to %element {transfer_kind = #cuf.cuda_transfer<host_device>} : !fir.ref<i32>, !fir.ref<i32>
  %value = fir.load %element : !fir.ref<i32>
  return %value : i32
}

// So does a write of the whole variable.
// CHECK-LABEL: func.func @whole_constant
// CHECK:         %[[SHADOW:.*]] = fir.address_of(@weights)
// CHECK:         fir.call @_FortranACUFDataTransferCstDesc
// CHECK:         %[[TO:.*]] = fir.convert %[[SHADOW]]
// CHECK:         fir.call @_FortranACUFDataTransferPtrPtr(%[[TO]],
func.func @whole_constant(%new: !fir.ref<i32>, %shape: !fir.shape<1>) {
  %address = fir.address_of(@weights) : !fir.ref<!fir.array<4xi32>>
  %weights = fir.declare %address(%shape) {data_attr = #cuf.cuda<constant>, uniq_name = "weights"} : (!fir.ref<!fir.array<4xi32>>, !fir.shape<1>) -> !fir.ref<!fir.array<4xi32>>
  cuf.data_transfer %new to %weights {transfer_kind = #cuf.cuda_transfer<host_device>} : !fir.ref<i32>, !fir.ref<!fir.array<4xi32>>
  return
}

// A procedure that gets one element of it may write all of them.
// CHECK-LABEL: func.func @constant_argument
// CHECK:         %[[SHADOW:.*]] = fir.address_of(@weights)
// CHECK:         fir.call @take
// CHECK:         %[[BYTES:.*]] = arith.muli %c4_i64{{.*}}, %c4_i64
// CHECK:         %[[TO:.*]] = fir.convert %[[SHADOW]]
// CHECK:         fir.call @_FortranACUFDataTransferPtrPtr(%[[TO]], %{{.*}}, %[[BYTES]],
func.func @constant_argument(%i: index, %shape: !fir.shape<1>) {
  %address = fir.address_of(@weights) : !fir.ref<!fir.array<4xi32>>
  %weights = fir.declare %address(%shape) {data_attr = #cuf.cuda<constant>, uniq_name = "weights"} : (!fir.ref<!fir.array<4xi32>>, !fir.shape<1>) -> !fir.ref<!fir.array<4xi32>>
  %element = fir.coordinate_of %weights, %i : (!fir.ref<!fir.array<4xi32>>, index) -> !fir.ref<i32>
  fir.call @take(%element) : (!fir.ref<i32>) -> ()
  return
}

// The device's descriptor follows each finished change, once.
// CHECK-LABEL: func.func @changed_descriptor
// CHECK-NOT:     SyncGlobalDescriptor
// CHECK:         fir.call @_FortranAMoveAlloc
// CHECK:         fir.call @_FortranACUFSyncGlobalDescriptor
// CHECK:         fir.store
// CHECK:         fir.call @_FortranACUFSyncGlobalDescriptor
// CHECK-NOT:     SyncGlobalDescriptor
// CHECK:         return
func.func @changed_descriptor(%new: !allocatable) {
  %field = fir.address_of(@field) : !fir.ref<!allocatable>
  %untyped = fir.convert %field : (!fir.ref<!allocatable>) -> !fir.ref<!fir.box<none>>
  fir.call @_FortranAAllocatableSetBounds(%untyped) : (!fir.ref<!fir.box<none>>) -> ()
  fir.call @_FortranAMoveAlloc(%untyped) : (!fir.ref<!fir.box<none>>) -> ()
  fir.store %new to %field : !fir.ref<!allocatable>
  cuf.sync_descriptor @field
  return
}

// CHECK-LABEL: func.func @explicit_address
// CHECK:         fir.address_of(@total)
// CHECK:         fir.call @_FortranACUFGetDeviceAddress
func.func @explicit_address() -> !fir.ref<i32> {
  %address = cuf.device_address @total -> !fir.ref<i32>
  return %address : !fir.ref<i32>
}
