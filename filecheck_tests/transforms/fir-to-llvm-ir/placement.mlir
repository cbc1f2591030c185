// RUN: xcuf-opt --fir-to-llvm-ir %s | filecheck %s
// RUN: xcuf-opt --fir-to-llvm-ir=managed-descriptors=false %s | filecheck %s --check-prefix=STACK
// STACK-NOT: CUFFreeDescriptor

!box = !fir.box<!fir.array<?xf32>>
!variable = !fir.ref<!fir.box<!fir.heap<!fir.array<?xf32>>>>
func.func private @use(!box)

// Each trip frees the descriptor of the one before, and the return frees the last.
func.func @in_loop(%a: !box {cuf.data_attr = #cuf.cuda<device>}, %again: i1) {
  cf.br ^loop
^loop:
  %new = fircg.ext_rebox %a : (!box) -> !box
  fir.call @use(%new) : (!box) -> ()
  cf.cond_br %again, ^loop, ^done
^done:
  return
}
// CHECK-LABEL: llvm.func @in_loop
// CHECK:      %[[BYTES:.*]] = llvm.mlir.constant(48 : i64)
// CHECK:      %[[SLOT:.*]] = llvm.alloca %{{.*}} x !llvm.ptr
// CHECK:      %[[OLD:.*]] = llvm.load %[[SLOT]]
// CHECK:      llvm.call @_FortranACUFFreeDescriptor(%[[OLD]],
// CHECK:      %[[NEW:.*]] = llvm.call @_FortranACUFAllocDescriptor(%[[BYTES]],
// CHECK-NEXT: llvm.store %[[NEW]], %[[SLOT]]
// CHECK:      llvm.call @use(%[[NEW]])
// CHECK:      %[[LAST:.*]] = llvm.load %[[SLOT]]
// CHECK:      llvm.call @_FortranACUFFreeDescriptor(%[[LAST]],
// CHECK-NEXT: llvm.return

// A descriptor that is returned is not freed.
func.func @returned(%a: !box {cuf.data_attr = #cuf.cuda<managed>}) -> !box {
  %new = fircg.ext_rebox %a : (!box) -> !box
  return %new : !box
}
// CHECK-LABEL: llvm.func @returned
// CHECK:      %[[NULL:.*]] = llvm.mlir.zero : !llvm.ptr
// CHECK:      %[[NEW:.*]] = llvm.call @_FortranACUFAllocDescriptor
// CHECK:      %[[IS_KEPT:.*]] = llvm.icmp "eq" %[[HELD:.*]], %[[NEW]]
// CHECK-NEXT: %[[FREED:.*]] = llvm.select %[[IS_KEPT]], %[[NULL]], %[[HELD]]
// CHECK:      llvm.call @_FortranACUFFreeDescriptor(%[[FREED]],

// The data is followed through a load and an address. The load is only read here, so it needs none.
func.func @chain(%a: !variable {cuf.data_attr = #cuf.cuda<device>}, %n: index) {
  %old = fir.load %a : !variable
  %data = fir.box_addr %old : (!fir.box<!fir.heap<!fir.array<?xf32>>>) -> !fir.heap<!fir.array<?xf32>>
  %new = fircg.ext_embox %data(%n) : (!fir.heap<!fir.array<?xf32>>, index) -> !box
  return
}
// CHECK-LABEL: llvm.func @chain
// CHECK-NOT: CUFAllocDescriptor
// CHECK:     llvm.intr.memcpy
// CHECK:     llvm.call @_FortranACUFAllocDescriptor

// What is loaded from a descriptor that the runtime allocated is managed too.
func.func private @_FortranACUFAllocDescriptor(i64, !fir.ref<i8>, i32) -> !fir.ref<!fir.box<none>>
func.func @local(%bytes: i64, %file: !fir.ref<i8>, %line: i32) -> index {
  %memory = fir.call @_FortranACUFAllocDescriptor(%bytes, %file, %line) : (i64, !fir.ref<i8>, i32) -> !fir.ref<!fir.box<none>>
  %a = fir.convert %memory : (!fir.ref<!fir.box<none>>) -> !variable
  %box = fir.load %a : !variable
  %size = fir.box_elesize %box : (!fir.box<!fir.heap<!fir.array<?xf32>>>) -> index
  return %size : index
}
// CHECK-LABEL: llvm.func @local
// CHECK-COUNT-2: llvm.call @_FortranACUFAllocDescriptor

// Pinned data is the host's, and device code has its own stack.
func.func @pinned(%a: !box {cuf.data_attr = #cuf.cuda<pinned>}) {
  %new = fircg.ext_rebox %a : (!box) -> !box
  return
}
func.func @on_device(%a: !box {cuf.data_attr = #cuf.cuda<device>}) attributes {cuf.proc_attr = #cuf.cuda_proc<device>} {
  %new = fircg.ext_rebox %a : (!box) -> !box
  return
}
// CHECK-LABEL: llvm.func @pinned
// CHECK-NOT: llvm.call
// CHECK-LABEL: llvm.func @on_device
// CHECK-NOT: llvm.call
