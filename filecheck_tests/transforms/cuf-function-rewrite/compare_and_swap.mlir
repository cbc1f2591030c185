// RUN: xcuf-opt --cuf-function-rewrite %s | filecheck %s

// CHECK-LABEL: func.func @integer
// CHECK-NEXT:    %[[POINTER:.*]] = fir.convert %arg0 : (!fir.ref<i64>) -> !llvm.ptr
// CHECK-NEXT:    %[[PAIR:.*]] = llvm.cmpxchg %[[POINTER]]
// CHECK-NEXT:    %[[OLD:.*]] = llvm.extractvalue %[[PAIR]][0]
// CHECK-NEXT:    return %[[OLD]]
func.func @integer(%lock: !fir.ref<i64>, %value: i64) -> i64 {
  %pointer = builtin.unrealized_conversion_cast %lock : !fir.ref<i64> to !llvm.ptr
  %pair = llvm.cmpxchg %pointer, %value, %value acq_rel monotonic : !llvm.ptr, i64
  %flag = llvm.extractvalue %pair[1] : !llvm.struct<(i64, i1)>
  %old = fir.convert %flag : (i1) -> i64
  return %old : i64
}

// The old bits are those of a real, also where Flang merged in a conversion to another type.
// CHECK-LABEL: func.func @real
// CHECK:         %[[BITS:.*]] = llvm.extractvalue %{{.*}}[0]
// CHECK-NEXT:    %[[OLD:.*]] = llvm.bitcast %[[BITS]] : i32 to f32
// CHECK-NEXT:    %[[WIDE:.*]] = fir.convert %[[OLD]] : (f32) -> f64
// CHECK-NEXT:    return %[[WIDE]]
func.func @real(%x: !fir.ref<f32>, %bits: i32) -> f64 {
  %pointer = builtin.unrealized_conversion_cast %x : !fir.ref<f32> to !llvm.ptr
  %pair = llvm.cmpxchg %pointer, %bits, %bits acq_rel monotonic : !llvm.ptr, i32
  %flag = llvm.extractvalue %pair[1] : !llvm.struct<(i32, i1)>
  %old = fir.convert %flag : (i1) -> f64
  return %old : f64
}

// An exchange that is not Flang's atomicCAS keeps its flag.
// CHECK-LABEL: func.func @other
// CHECK:         llvm.extractvalue %{{.*}}[1]
func.func @other(%pointer: !llvm.ptr, %value: i32) -> i32 {
  %pair = llvm.cmpxchg %pointer, %value, %value acq_rel monotonic : !llvm.ptr, i32
  %flag = llvm.extractvalue %pair[1] : !llvm.struct<(i32, i1)>
  %number = fir.convert %flag : (i1) -> i32
  return %number : i32
}
