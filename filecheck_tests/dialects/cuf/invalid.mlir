// RUN: xcuf-opt --split-input-file --verify-diagnostics %s

func.func @f() {
  // expected-error@+1 {{'cuf.alloc' op expect device, managed, pinned or unified cuda attribute}}
  %0 = cuf.alloc i8 {data_attr = #cuf.cuda<constant>} -> !fir.ref<i8>
  return
}

// -----

func.func @f(%a: !fir.ref<i8>) {
  // expected-error@+1 {{'cuf.free' op expect device, managed, pinned or unified cuda attribute}}
  cuf.free %a : !fir.ref<i8> {data_attr = #cuf.cuda<constant>}
  return
}

// -----

func.func @f(%a: !fir.ref<i8>) {
  // expected-error@+1 {{expect box to be a reference to a class or box type value}}
  %0 = cuf.allocate %a : !fir.ref<i8> {data_attr = #cuf.cuda<device>} -> i32
  return
}

// -----

func.func @f(%a: !fir.ref<!fir.box<none>>, %s: !fir.ref<i8>) {
  // expected-error@+1 {{expect source to be a reference to/or a class or box type value}}
  %0 = cuf.allocate %a : !fir.ref<!fir.box<none>> source(%s : !fir.ref<i8>) {data_attr = #cuf.cuda<device>} -> i32
  return
}

// -----

func.func @f(%a: !fir.ref<!fir.box<none>>, %s: !fir.ref<i64>) {
  // expected-error@+1 {{pinned and stream cannot appears at the same time}}
  %0 = cuf.allocate %a : !fir.ref<!fir.box<none>> stream(%s : !fir.ref<i64>) pinned(%s : !fir.ref<i64>) {data_attr = #cuf.cuda<device>} -> i32
  return
}

// -----

func.func @f(%a: !fir.ref<!fir.box<none>>) {
  // expected-error@+1 {{expect stat attribute when errmsg is provided}}
  %0 = cuf.allocate %a : !fir.ref<!fir.box<none>> errmsg(%a : !fir.ref<!fir.box<none>>) {data_attr = #cuf.cuda<device>} -> i32
  return
}

// -----

func.func @f(%a: !fir.ref<i8>) {
  // expected-error@+1 {{expect box to be a reference to class or box type value}}
  %0 = cuf.deallocate %a : !fir.ref<i8> {data_attr = #cuf.cuda<device>} -> i32
  return
}

// -----

func.func @f(%a: !fir.ref<!fir.box<none>>, %m: !fir.ref<i8>) {
  // expected-error@+1 {{expect errmsg to be a reference to/or a box type value}}
  %0 = cuf.deallocate %a : !fir.ref<!fir.box<none>> errmsg(%m : !fir.ref<i8>) {data_attr = #cuf.cuda<device>, hasStat} -> i32
  return
}

// -----

func.func @f(%a: !fir.box<i8>, %s: !fir.shape<1>) {
  // expected-error@+1 {{shape can only be specified on data transfer with references}}
  cuf.data_transfer %a to %a, %s : !fir.shape<1> {transfer_kind = #cuf.cuda_transfer<device_host>} : !fir.box<i8>, !fir.box<i8>
  return
}

// -----

func.func @f(%b: !fir.ref<i8>) {
  %a = fir.load %b : !fir.ref<i8>
  // expected-error@+1 {{expect src and dst to be references or descriptors or src to be a constant}}
  cuf.data_transfer %a to %b {transfer_kind = #cuf.cuda_transfer<host_device>} : i8, !fir.ref<i8>
  return
}

// -----

func.func @f(%n: i32, %s: !fir.ref<i32>) {
  // expected-error@+1 {{stream is expected to be an i64 reference}}
  cuf.kernel_launch @k<<<%n, %n, %n, %n, %n, %n, %n, %s : !fir.ref<i32>>>>()
  return
}

// -----

func.func @f(%s: !fir.ref<i32>) {
  // expected-error@+1 {{stream is expected to be an i64 reference}}
  %0 = cuf.stream_cast %s : !fir.ref<i32>
  return
}

// -----

func.func @f(%n: index, %r: !fir.ref<i32>) {
  // expected-error@+1 {{expect same number of values in reduce operands and reduce attributes}}
  cuf.kernel<<<*, *>>> reduce(%r : !fir.ref<i32> : []) (%i : index) = (%n : index) to (%n : index) step (%n : index) {
    "fir.end"() : () -> ()
  }
  return
}

// -----

func.func @f(%n: index, %r: !fir.ref<i32>) {
  // expected-error@+1 {{expect reduce attributes to be ReduceAttr}}
  cuf.kernel<<<*, *>>> reduce(%r : !fir.ref<i32> : [1]) (%i : index) = (%n : index) to (%n : index) step (%n : index) {
    "fir.end"() : () -> ()
  }
  return
}

// -----

func.func @f(%h: !llvm.ptr) {
  // expected-error@+1 {{expect a module and a kernel name}}
  cuf.register_kernel @k(%h : !llvm.ptr)
  return
}

// -----

func.func @f(%h: !llvm.ptr) {
  // expected-error@+1 {{gpu module not found}}
  cuf.register_kernel @m::@k(%h : !llvm.ptr)
  return
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k(%a: i32) kernel {
      gpu.return
    }
    gpu.func @helper() {
      gpu.return
    }
  }
  func.func @f(%h: !llvm.ptr) {
    // expected-error@+1 {{device function not found}}
    cuf.register_kernel @m::@missing(%h : !llvm.ptr)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k(%a: i32) kernel {
      gpu.return
    }
    gpu.func @helper() {
      gpu.return
    }
  }
  func.func @f(%h: !llvm.ptr) {
    // expected-error@+1 {{only kernel gpu.func can be registered}}
    cuf.register_kernel @m::@helper(%h : !llvm.ptr)
    return
  }
}
