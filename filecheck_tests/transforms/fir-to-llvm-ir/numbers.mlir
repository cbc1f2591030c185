// RUN: xcuf-opt --fir-to-llvm-ir %s | filecheck %s

// Any bits but zeros are true.
func.func @logical(%x: !fir.logical<4>) -> !fir.logical<1> {
  %r = fir.convert %x : (!fir.logical<4>) -> !fir.logical<1>
  return %r : !fir.logical<1>
}
// CHECK-LABEL: llvm.func @logical
// CHECK:      %[[TRUTH:.*]] = llvm.icmp "ne" %arg0,
// CHECK-NEXT: llvm.zext %[[TRUTH]] : i1 to i8

func.func @conversions(%i: i16, %u: ui16, %x: f32, %half: f16, %p: !fir.ref<f32>, %z: complex<f32>) {
  %0 = fir.convert %i : (i16) -> index
  %1 = fir.convert %u : (ui16) -> i64
  %2 = fir.convert %u : (ui16) -> f32
  %3 = fir.convert %x : (f32) -> i32
  %4 = fir.convert %half : (f16) -> bf16
  %5 = fir.convert %p : (!fir.ref<f32>) -> i64
  %6 = fir.convert %z : (complex<f32>) -> complex<f64>
  return
}
// CHECK-LABEL: llvm.func @conversions
// CHECK:      llvm.sext %arg0 : i16 to i64
// CHECK-NEXT: llvm.zext %arg1 : i16 to i64
// CHECK-NEXT: llvm.uitofp %arg1
// CHECK-NEXT: llvm.call_intrinsic "llvm.fptosi.sat"(%arg2)
// CHECK-NEXT: %[[WIDE:.*]] = llvm.fpext %arg3 : f16 to f32
// CHECK-NEXT: llvm.fptrunc %[[WIDE]] : f32 to bf16
// CHECK-NEXT: llvm.ptrtoint %arg4
// CHECK-COUNT-2: llvm.fpext %{{.*}} : f32 to f64

func.func @flags(%i: i32, %x: f32, %z: complex<f32>) {
  %0 = arith.addi %i, %i overflow<nsw, nuw> : i32
  %1 = arith.trunci %i overflow<nsw> : i32 to i8
  %2 = arith.divsi %i, %i exact : i32
  %3 = arith.mulf %x, %x fastmath<contract> : f32
  %4 = arith.cmpf olt, %x, %x fastmath<nnan> : f32
  %5 = math.sqrt %x fastmath<afn> : f32
  %6 = math.erf %x fastmath<ninf> : f32
  %7 = fir.addc %z, %z {fastmath = #arith.fastmath<reassoc>} : complex<f32>
  return
}
// CHECK-LABEL: llvm.func @flags
// CHECK:      llvm.add %arg0, %arg0 overflow<nsw, nuw>
// CHECK-NEXT: llvm.trunc %arg0 overflow<nsw>
// CHECK-NEXT: llvm.sdiv exact %arg0
// CHECK-NEXT: llvm.fmul {{.*}}fastmath<contract>
// CHECK-NEXT: llvm.fcmp "olt" {{.*}}fastmath<nnan>
// CHECK-NEXT: llvm.intr.sqrt(%arg1) {{.*}}fastmath<afn>
// CHECK-NEXT: llvm.call @erff(%arg1) {{.*}}fastmath<ninf>
// CHECK-COUNT-2: llvm.fadd {{.*}}fastmath<reassoc>

func.func @vectors(%v: !fir.vector<2:f32>, %i: index) -> i16 {
  %w = fir.convert %v : (!fir.vector<2:f32>) -> vector<2xf32>
  %bits = vector.bitcast %w : vector<2xf32> to vector<4xi16>
  %x = vector.extract %bits[%i] : i16 from vector<4xi16>
  return %x : i16
}
// CHECK-LABEL: llvm.func @vectors
// CHECK-NEXT: %[[BITS:.*]] = llvm.bitcast %arg0 : vector<2xf32> to vector<4xi16>
// CHECK-NEXT: llvm.extractelement %[[BITS]][%arg1 : i64]
