// RUN: xcuf-opt --fir-to-llvm-ir %s | filecheck %s

// Stack memory of a fixed size goes to the entry block. The rest stays where it is.
func.func @stack(%n: index, %length: i64) {
  cf.br ^body
^body:
  %fixed = fir.alloca !fir.array<2x3xf32> {bindc_name = "a"}
  %open = fir.alloca !fir.array<2x?x5xf32>, %n
  %text = fir.alloca !fir.char<4,?>(%length : i64)
  return
}
// CHECK-LABEL: llvm.func @stack
// CHECK:      %[[FIVE:.*]] = llvm.mlir.constant(5 : i64)
// CHECK:      llvm.alloca %{{.*}} x !llvm.array<3 x array<2 x f32>> {bindc_name = "a"}
// CHECK-NEXT: llvm.br
// CHECK:      %[[COLUMNS:.*]] = llvm.mul %[[FIVE]], %arg0
// CHECK-NEXT: llvm.alloca %[[COLUMNS]] x !llvm.array<2 x f32>
// CHECK-NEXT: llvm.alloca %arg1 x i32

// An empty array still gets an address.
func.func @heap(%n: index) {
  %a = fir.allocmem !fir.array<?xf64>, %n
  fir.freemem %a : !fir.heap<!fir.array<?xf64>>
  return
}
// CHECK-LABEL: llvm.func @heap
// CHECK-DAG:  %[[EIGHT:.*]] = llvm.mlir.constant(8 : i64)
// CHECK-DAG:  %[[ONE:.*]] = llvm.mlir.constant(1 : i64)
// CHECK:      %[[BYTES:.*]] = llvm.mul %arg0, %[[EIGHT]]
// CHECK:      %[[SOME:.*]] = llvm.select %{{.*}}, %[[BYTES]], %[[ONE]]
// CHECK-NEXT: %[[A:.*]] = llvm.call @malloc(%[[SOME]])
// CHECK-NEXT: llvm.call @free(%[[A]])

func.func @volatile(%from: !fir.ref<i32, volatile>, %to: !fir.ref<i32>) {
  %x = fir.load %from : !fir.ref<i32, volatile>
  fir.store %x to %to {nontemporal} : !fir.ref<i32>
  return
}
// CHECK-LABEL: llvm.func @volatile
// CHECK-NEXT: %[[X:.*]] = llvm.load volatile %arg0
// CHECK-NEXT: llvm.store %[[X]], %arg1 {nontemporal}

// A descriptor that is loaded is a copy, since the variable may change.
func.func @descriptor(%from: !fir.ref<!fir.box<!fir.ptr<!fir.array<?xf32>>>>, %to: !fir.ref<!fir.box<!fir.ptr<!fir.array<?xf32>>>>) {
  %box = fir.load %from : !fir.ref<!fir.box<!fir.ptr<!fir.array<?xf32>>>>
  fir.store %box to %to : !fir.ref<!fir.box<!fir.ptr<!fir.array<?xf32>>>>
  return
}
// CHECK-LABEL: llvm.func @descriptor
// CHECK:      %[[SIZE:.*]] = llvm.mlir.constant(48 : i64)
// CHECK:      %[[COPY:.*]] = llvm.alloca
// CHECK-NEXT: "llvm.intr.memcpy"(%[[COPY]], %arg0, %[[SIZE]])
// CHECK-NEXT: "llvm.intr.memcpy"(%arg1, %[[COPY]], %[[SIZE]])

func.func @copy(%from: !fir.ref<!fir.array<5xi16>>, %to: !fir.ref<!fir.array<5xi16>>) {
  fir.copy %from to %to : !fir.ref<!fir.array<5xi16>>, !fir.ref<!fir.array<5xi16>>
  fir.copy %from to %to no_overlap : !fir.ref<!fir.array<5xi16>>, !fir.ref<!fir.array<5xi16>>
  fir.prefetch %from {read, data, localityHint = 3 : i32} : !fir.ref<!fir.array<5xi16>>
  return
}
// CHECK-LABEL: llvm.func @copy
// CHECK-NEXT: %[[TEN:.*]] = llvm.mlir.constant(10 : i64)
// CHECK-NEXT: "llvm.intr.memmove"(%arg1, %arg0, %[[TEN]])
// CHECK-NEXT: "llvm.intr.memcpy"(%arg1, %arg0, %[[TEN]])
// CHECK-NEXT: "llvm.intr.prefetch"(%arg0) <{cache = 1 : i32, hint = 3 : i32, rw = 0 : i32}>
