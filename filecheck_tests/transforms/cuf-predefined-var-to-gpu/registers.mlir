// RUN: xcuf-opt --cuf-predefined-var-to-gpu %s | filecheck %s

!dim3 = !fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>

// An index counts from 1 and a size does not. A read in a nested region is replaced too.
// CHECK-LABEL: func.func @nested
// CHECK-NEXT:    %[[ONE:.*]] = arith.constant 1 : i32
// CHECK-NEXT:    %[[REGISTER:.*]] = nvvm.read.ptx.sreg.ctaid.z
// CHECK-NEXT:    %[[INDEX:.*]] = arith.addi %[[REGISTER]], %[[ONE]]
// CHECK-NEXT:    %[[SIZE:.*]] = nvvm.read.ptx.sreg.nctaid.y
// CHECK-NEXT:    fir.if
// CHECK-NEXT:      fir.call @take(%[[INDEX]], %[[SIZE]])
func.func @nested(%condition: i1) attributes {cuf.proc_attr = #cuf.cuda_proc<device>} {
  fir.if %condition {
    %grid = fir.address_of(@_QM__fortran_builtinsE__builtin_griddim) : !fir.ref<!dim3>
    %block = fir.address_of(@_QM__fortran_builtinsE__builtin_blockidx) : !fir.ref<!dim3>
    %z = fir.coordinate_of %block, z : (!fir.ref<!dim3>) -> !fir.ref<i32>
    %y = fir.coordinate_of %grid, y : (!fir.ref<!dim3>) -> !fir.ref<i32>
    %index = fir.load %z : !fir.ref<i32>
    %size = fir.load %y : !fir.ref<i32>
    fir.call @take(%index, %size) : (i32, i32) -> ()
  }
  return
}

// After CSE, declarations share one address.
// CHECK-LABEL: func.func @shared_address
// CHECK-NEXT:    %[[SIZE:.*]] = nvvm.read.ptx.sreg.ntid.x
// CHECK-NEXT:    fir.call @take(%[[SIZE]], %[[SIZE]])
func.func @shared_address() attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  %address = fir.address_of(@_QM__fortran_builtinsE__builtin_blockdim) : !fir.ref<!dim3>
  %first = fir.declare %address {uniq_name = "first"} : (!fir.ref<!dim3>) -> !fir.ref<!dim3>
  %second = fir.declare %address {uniq_name = "second"} : (!fir.ref<!dim3>) -> !fir.ref<!dim3>
  %x1 = fir.coordinate_of %first, x : (!fir.ref<!dim3>) -> !fir.ref<i32>
  %x2 = fir.coordinate_of %second, x : (!fir.ref<!dim3>) -> !fir.ref<i32>
  %a = fir.load %x1 : !fir.ref<i32>
  %b = fir.load %x2 : !fir.ref<i32>
  fir.call @take(%a, %b) : (i32, i32) -> ()
  return
}

// A variable that is copied whole or passed by reference gets memory, with all of its components.
// CHECK-LABEL: func.func @in_memory
// CHECK:         %[[X:.*]] = nvvm.read.ptx.sreg.ntid.x
// CHECK:         %[[Y:.*]] = nvvm.read.ptx.sreg.ntid.y
// CHECK:         %[[Z:.*]] = nvvm.read.ptx.sreg.ntid.z
// CHECK:         %[[COPY:.*]] = fir.alloca
// CHECK:         %[[AT_X:.*]] = fir.coordinate_of %[[COPY]], x
// CHECK:         fir.store %[[X]] to %[[AT_X]]
// CHECK:         %[[AT_Y:.*]] = fir.coordinate_of %[[COPY]], y
// CHECK:         fir.store %[[Y]] to %[[AT_Y]]
// CHECK:         %[[AT_Z:.*]] = fir.coordinate_of %[[COPY]], z
// CHECK:         fir.store %[[Z]] to %[[AT_Z]]
// CHECK-NEXT:    fir.copy %[[COPY]] to %arg0
// CHECK-NEXT:    %[[PASSED:.*]] = fir.coordinate_of %[[COPY]], y
// CHECK-NEXT:    fir.call @by_reference(%[[PASSED]])
func.func @in_memory(%to: !fir.ref<!dim3>) attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
  %address = fir.address_of(@_QM__fortran_builtinsE__builtin_blockdim) : !fir.ref<!dim3>
  fir.copy %address to %to : !fir.ref<!dim3>, !fir.ref<!dim3>
  %y = fir.coordinate_of %address, y : (!fir.ref<!dim3>) -> !fir.ref<i32>
  fir.call @by_reference(%y) : (!fir.ref<i32>) -> ()
  return
}

// An internal procedure runs where its host does.
// CHECK-LABEL: func.func private @internal
// CHECK:         nvvm.read.ptx.sreg.tid.x
// CHECK-NOT:     fir.load
func.func private @internal() -> i32 attributes {fir.host_symbol = @nested} {
  %address = fir.address_of(@_QM__fortran_builtinsE__builtin_threadidx) : !fir.ref<!dim3>
  %x = fir.coordinate_of %address, x : (!fir.ref<!dim3>) -> !fir.ref<i32>
  %value = fir.load %x : !fir.ref<i32>
  return %value : i32
}

// In a host procedure, only a kernel loop reads registers.
// CHECK-LABEL: func.func @kernel_loop
// CHECK-NEXT:    fir.address_of
// CHECK-NEXT:    cuf.kernel
// CHECK-NEXT:      %[[SIZE:.*]] = nvvm.read.ptx.sreg.ntid.x
// CHECK-NEXT:      fir.call @take(%[[SIZE]], %[[SIZE]])
func.func @kernel_loop(%n: index) {
  %on_host = fir.address_of(@_QM__fortran_builtinsE__builtin_blockdim) : !fir.ref<!dim3>
  cuf.kernel<<<*, *>>> (%i : index) = (%n : index) to (%n : index) step (%n : index) {
    %address = fir.address_of(@_QM__fortran_builtinsE__builtin_blockdim) : !fir.ref<!dim3>
    %x = fir.coordinate_of %address, x : (!fir.ref<!dim3>) -> !fir.ref<i32>
    %value = fir.load %x : !fir.ref<i32>
    fir.call @take(%value, %value) : (i32, i32) -> ()
    "fir.end"() : () -> ()
  }
  return
}

// The variable that Flang declares for warpsize gets its value if anything uses it.
// CHECK-LABEL: func.func @warp_size
// CHECK-NEXT:    %[[MEMORY:.*]] = fir.alloca i32
// CHECK-NEXT:    %[[SIZE:.*]] = arith.constant 32 : i32
// CHECK-NEXT:    fir.store %[[SIZE]] to %[[MEMORY]]
func.func @warp_size() attributes {cuf.proc_attr = #cuf.cuda_proc<device>} {
  %memory = fir.alloca i32
  %size = fir.declare %memory {uniq_name = "_QM__fortran_builtinsEC__builtin_warpsize"} : (!fir.ref<i32>) -> !fir.ref<i32>
  fir.call @by_reference(%size) : (!fir.ref<i32>) -> ()
  return
}
