// RUN: xcuf-opt --fir-to-llvm-ir %s | filecheck %s

// A global may follow its use, in whichever address space.
func.func @early() -> !fir.ref<i32> {
  %a = fir.address_of(@late) : !fir.ref<i32>
  return %a : !fir.ref<i32>
}
fir.global @late(1 : i32) {data_attr = #cuf.cuda<constant>} : i32
// CHECK: llvm.mlir.addressof @late : !llvm.ptr<4>
// CHECK: llvm.mlir.global external @late(1 : i32) {addr_space = 4 : i32}

fir.global common @block(dense<0> : vector<8xi8>) {alignment = 16 : i64} : !fir.array<8xi8>
// CHECK: llvm.mlir.global common @block(dense<0> : vector<8xi8>) {addr_space = 0 : i32, alignment = 16 : i64}

fir.global linkonce @text constant : !fir.char<1,2> {
  %text = fir.string_lit "hi"(2) : !fir.char<1,2>
  fir.has_value %text : !fir.char<1,2>
}
// CHECK:      llvm.mlir.global linkonce constant @text() comdat(@__llvm_comdat::@text)
// CHECK-NEXT: llvm.mlir.constant("hi")

// A run of equal values is inserted by whole columns where it can be.
fir.global @runs : !fir.array<1000x3xi32> {
  %empty = fir.undefined !fir.array<1000x3xi32>
  %seven = arith.constant 7 : i32
  %array = fir.insert_on_range %empty, %seven from (999, 0) to (999, 2) : (!fir.array<1000x3xi32>, i32) -> !fir.array<1000x3xi32>
  fir.has_value %array : !fir.array<1000x3xi32>
}
// CHECK-LABEL: llvm.mlir.global external @runs
// CHECK:      %[[COLUMN:.*]] = llvm.mlir.constant(dense<7> : tensor<1000xi32>)
// CHECK-NEXT: llvm.insertvalue %{{.*}}[0, 999]
// CHECK-NEXT: llvm.insertvalue %[[COLUMN]], %{{.*}}[1]
// CHECK-NEXT: llvm.insertvalue %[[COLUMN]], %{{.*}}[2]
// CHECK-NEXT: llvm.return

// An initializer has no memory, so its descriptor is a value.
fir.global @pointer : !fir.box<!fir.ptr<i32>> {
  %null = fir.zero_bits !fir.ptr<i32>
  %box = fir.embox %null : (!fir.ptr<i32>) -> !fir.box<!fir.ptr<i32>>
  fir.has_value %box : !fir.box<!fir.ptr<i32>>
}
// CHECK-LABEL: llvm.mlir.global external @pointer
// CHECK-NOT: llvm.alloca
// CHECK:     llvm.return %{{.*}} : !llvm.struct<(ptr, i64, i32, i8, i8, i8, i8)>
