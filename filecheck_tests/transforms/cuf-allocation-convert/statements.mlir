// RUN: xcuf-opt --cuf-allocation-convert %s | filecheck %s

!allocatable = !fir.box<!fir.heap<f32>>
!pointer = !fir.box<!fir.ptr<f32>>
!records = !fir.box<!fir.heap<!fir.type<t{n:i32}>>>

// The op's flags choose the entry point. The last argument says that data is on the device.
// CHECK-LABEL: func.func @allocate
// CHECK:         fir.call @_FortranACUFAllocatableAllocate({{.*}}, %false, {{.*}}, %true{{[_0-9]*}})
// CHECK:         fir.call @_FortranACUFPointerAllocateSync({{.*}}, %true{{.*}}, %false{{[_0-9]*}})
// CHECK:         fir.call @_FortranACUFAllocatableAllocateSource({{.*}}, %true{{[_0-9]*}})
func.func @allocate(%a: !fir.ref<!allocatable>, %p: !fir.ref<!pointer>, %source: !fir.box<f32>) {
  %0 = cuf.allocate %a : !fir.ref<!allocatable> {data_attr = #cuf.cuda<device>} -> i32
  %1 = cuf.allocate %p : !fir.ref<!pointer> {data_attr = #cuf.cuda<managed>, hasDoubleDescriptor, hasStat, pointer} -> i32
  %2 = cuf.allocate %a : !fir.ref<!allocatable> source(%source : !fir.box<f32>) {device_source} -> i32
  return
}

// The runtime takes the source's descriptor, not its address.
// CHECK-LABEL: func.func @source_by_address
// CHECK:         %[[BOX:.*]] = fir.load %arg1
// CHECK:         %[[SOURCE:.*]] = fir.convert %[[BOX]]
// CHECK:         fir.call @_FortranACUFAllocatableAllocateSource(%{{[0-9]+}}, %[[SOURCE]],
func.func @source_by_address(%a: !fir.ref<!allocatable>, %source: !fir.ref<!allocatable>) {
  %0 = cuf.allocate %a : !fir.ref<!allocatable> source(%source : !fir.ref<!allocatable>) {data_attr = #cuf.cuda<device>} -> i32
  return
}

// Flang's ordinary DEALLOCATE serves a local allocatable of intrinsic type, and nothing else.
// CHECK-LABEL: func.func @deallocate
// CHECK:         fir.call @_FortranAAllocatableDeallocate
// CHECK:         fir.call @_FortranACUFAllocatableDeallocate
// CHECK:         fir.call @_FortranACUFAllocatableDeallocate
// CHECK:         fir.call @_FortranACUFAllocatableDeallocate
func.func @deallocate(%dummy: !fir.ref<!allocatable>) {
  %local = fir.alloca !allocatable
  %pointer = fir.alloca !pointer
  %records = fir.alloca !records
  %0 = cuf.deallocate %local : !fir.ref<!allocatable> {data_attr = #cuf.cuda<device>} -> i32
  %1 = cuf.deallocate %dummy : !fir.ref<!allocatable> {data_attr = #cuf.cuda<device>} -> i32
  %2 = cuf.deallocate %pointer : !fir.ref<!pointer> {data_attr = #cuf.cuda<device>, pointer} -> i32
  %3 = cuf.deallocate %records : !fir.ref<!records> {data_attr = #cuf.cuda<device>} -> i32
  return
}

// Device code allocates from its own heap, with Flang's ordinary routines.
// CHECK-LABEL: func.func @on_device
// CHECK: fir.call @_FortranAAllocatableAllocate(
// CHECK: fir.call @_FortranAPointerDeallocate(
func.func @on_device(%a: !fir.ref<!allocatable>, %p: !fir.ref<!pointer>) attributes {cuf.proc_attr = #cuf.cuda_proc<device>} {
  %0 = cuf.allocate %a : !fir.ref<!allocatable> {data_attr = #cuf.cuda<device>} -> i32
  %1 = cuf.deallocate %p : !fir.ref<!pointer> {data_attr = #cuf.cuda<device>} -> i32
  return
}
