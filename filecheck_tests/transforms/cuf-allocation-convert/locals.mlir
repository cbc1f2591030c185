// RUN: xcuf-opt --cuf-allocation-convert %s | filecheck %s

module attributes {llvm.data_layout = "e-i64:64"} {

// Constant extents, dynamic extents and a dynamic length all count.
// CHECK-LABEL: func.func @partly_dynamic
// CHECK-SAME:      (%[[N:.*]]: index, %[[LENGTH:.*]]: i32)
// CHECK-DAG:     %[[WIDE:.*]] = fir.convert %[[LENGTH]] : (i32) -> index
// CHECK-DAG:     %[[FIXED:.*]] = arith.constant 10 : index
// CHECK-DAG:     %[[KIND:.*]] = arith.constant 4 : index
// CHECK:         %[[ELEMENTS:.*]] = arith.muli %[[FIXED]], %[[N]]
// CHECK:         %[[CHARACTERS:.*]] = arith.muli %[[ELEMENTS]], %[[WIDE]]
// CHECK:         %[[BYTES:.*]] = arith.muli %[[CHARACTERS]], %[[KIND]]
// CHECK:         %[[SIZE:.*]] = fir.convert %[[BYTES]]
// CHECK:         fir.call @_FortranACUFMemAlloc(%[[SIZE]], %c0_i32,
func.func @partly_dynamic(%n: index, %length: i32) {
  %words = cuf.alloc !fir.array<2x?x5x!fir.char<4,?>>(%length : i32), %n : index {data_attr = #cuf.cuda<device>} -> !fir.ref<!fir.array<2x?x5x!fir.char<4,?>>>
  return
}

// A derived type has its padding, and the kind of memory reaches both calls.
// CHECK-LABEL: func.func @padded
// CHECK:         %[[BYTES:.*]] = arith.constant 16 : index
// CHECK:         %[[SIZE:.*]] = fir.convert %[[BYTES]]
// CHECK:         fir.call @_FortranACUFMemAlloc(%[[SIZE]], %c1_i32,
// CHECK:         fir.call @_FortranACUFMemFree(%{{.*}}, %c1_i32_{{[0-9]+}},
func.func @padded() {
  %pair = cuf.alloc !fir.type<pair{big:f64,small:i8}> {data_attr = #cuf.cuda<managed>} -> !fir.ref<!fir.type<pair{big:f64,small:i8}>>
  cuf.free %pair : !fir.ref<!fir.type<pair{big:f64,small:i8}>> {data_attr = #cuf.cuda<managed>}
  return
}

// A descriptor has 24 bytes, and 24 for each dimension.
// CHECK-LABEL: func.func @descriptor
// CHECK:         arith.constant 72 : index
// CHECK:         fir.call @_FortranACUFAllocDescriptor
// CHECK:         fir.call @_FortranACUFFreeDescriptor
func.func @descriptor() {
  %box = cuf.alloc !fir.box<!fir.heap<!fir.array<?x?xf32>>> {data_attr = #cuf.cuda<device>} -> !fir.ref<!fir.box<!fir.heap<!fir.array<?x?xf32>>>>
  cuf.free %box : !fir.ref<!fir.box<!fir.heap<!fir.array<?x?xf32>>>> {data_attr = #cuf.cuda<device>}
  return
}

// Device code uses its stack.
// CHECK-LABEL: func.func @on_device
// CHECK-NEXT:    fir.alloca f32 {cuf.data_attr = #cuf.cuda<device>, uniq_name = "x"}
// CHECK-NEXT:    return
func.func @on_device() attributes {cuf.proc_attr = #cuf.cuda_proc<device>} {
  %x = cuf.alloc f32 {data_attr = #cuf.cuda<device>, uniq_name = "x"} -> !fir.ref<f32>
  cuf.free %x : !fir.ref<f32> {data_attr = #cuf.cuda<device>}
  return
}

}
