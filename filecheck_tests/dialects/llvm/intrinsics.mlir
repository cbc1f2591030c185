// RUN: %roundtrip
// Every intrinsic. Those without a custom form print generically.

#alias_scope_domain = #llvm.alias_scope_domain<id = distinct[0]<>>
#alias_scope = #llvm.alias_scope<id = distinct[1]<>, domain = #alias_scope_domain>
module {
  llvm.func @intrinsics(%arg0: f32, %arg1: i32, %arg2: !llvm.ptr, %arg3: vector<2xf32>, %arg4: vector<2xi32>, %arg5: i1) {
    %0 = llvm.intr.acos(%arg0) {fastmathFlags = #llvm.fastmath<afn>} : (f32) -> f32
    %1 = llvm.intr.asin(%arg0) : (f32) -> f32
    %2 = llvm.intr.atan(%arg0) : (f32) -> f32
    %3 = llvm.intr.ceil(%arg0) : (f32) -> f32
    %4 = llvm.intr.cos(%arg0) : (f32) -> f32
    %5 = llvm.intr.cosh(%arg0) : (f32) -> f32
    %6 = llvm.intr.exp(%arg0) : (f32) -> f32
    %7 = llvm.intr.exp10(%arg0) : (f32) -> f32
    %8 = llvm.intr.exp2(%arg0) : (f32) -> f32
    %9 = llvm.intr.fabs(%arg0) : (f32) -> f32
    %10 = llvm.intr.floor(%arg0) : (f32) -> f32
    %11 = llvm.intr.log(%arg0) : (f32) -> f32
    %12 = llvm.intr.log10(%arg0) : (f32) -> f32
    %13 = llvm.intr.log2(%arg0) : (f32) -> f32
    %14 = llvm.intr.nearbyint(%arg0) : (f32) -> f32
    %15 = llvm.intr.rint(%arg0) : (f32) -> f32
    %16 = llvm.intr.round(%arg0) : (f32) -> f32
    %17 = llvm.intr.roundeven(%arg0) : (f32) -> f32
    %18 = llvm.intr.sin(%arg0) : (f32) -> f32
    %19 = llvm.intr.sinh(%arg0) : (f32) -> f32
    %20 = llvm.intr.sqrt(%arg0) : (f32) -> f32
    %21 = llvm.intr.tan(%arg0) : (f32) -> f32
    %22 = llvm.intr.tanh(%arg0) : (f32) -> f32
    %23 = llvm.intr.trunc(%arg0) : (f32) -> f32
    %24 = llvm.intr.atan2(%arg0, %arg0) {fastmathFlags = #llvm.fastmath<afn>} : (f32, f32) -> f32
    %25 = llvm.intr.copysign(%arg0, %arg0) : (f32, f32) -> f32
    %26 = llvm.intr.maximum(%arg0, %arg0) : (f32, f32) -> f32
    %27 = llvm.intr.maxnum(%arg0, %arg0) : (f32, f32) -> f32
    %28 = llvm.intr.minimum(%arg0, %arg0) : (f32, f32) -> f32
    %29 = llvm.intr.minnum(%arg0, %arg0) : (f32, f32) -> f32
    %30 = llvm.intr.pow(%arg0, %arg0) : (f32, f32) -> f32
    %31 = llvm.intr.fma(%arg0, %arg0, %arg0) {fastmathFlags = #llvm.fastmath<afn>} : (f32, f32, f32) -> f32
    %32 = llvm.intr.fmuladd(%arg0, %arg0, %arg0) : (f32, f32, f32) -> f32
    %33 = llvm.intr.ldexp(%arg0, %arg1) {fastmathFlags = #llvm.fastmath<afn>} : (f32, i32) -> f32
    %34 = llvm.intr.powi(%arg0, %arg1) : (f32, i32) -> f32
    %35 = llvm.intr.frexp(%arg0) {fastmathFlags = #llvm.fastmath<afn>} : (f32) -> !llvm.struct<(f32, i32)>
    %36 = llvm.intr.sincos(%arg0) : (f32) -> !llvm.struct<(f32, f32)>
    %37 = llvm.intr.llrint(%arg0) : (f32) -> i64
    %38 = llvm.intr.llround(%arg0) : (f32) -> i64
    %39 = llvm.intr.lrint(%arg0) : (f32) -> i64
    %40 = llvm.intr.lround(%arg0) : (f32) -> i64
    %41 = "llvm.intr.is.fpclass"(%arg0) <{bit = 1 : i32}> : (f32) -> i1
    %42 = llvm.intr.bitreverse(%arg1) : (i32) -> i32
    %43 = llvm.intr.bswap(%arg1) : (i32) -> i32
    %44 = llvm.intr.ctpop(%arg1) : (i32) -> i32
    %45 = "llvm.intr.ctlz"(%arg1) <{is_zero_poison = true}> : (i32) -> i32
    %46 = "llvm.intr.cttz"(%arg1) <{is_zero_poison = true}> : (i32) -> i32
    %47 = "llvm.intr.abs"(%arg1) <{is_int_min_poison = true}> : (i32) -> i32
    %48 = llvm.intr.smax(%arg1, %arg1) : (i32, i32) -> i32
    %49 = llvm.intr.smin(%arg1, %arg1) : (i32, i32) -> i32
    %50 = llvm.intr.umax(%arg1, %arg1) : (i32, i32) -> i32
    %51 = llvm.intr.umin(%arg1, %arg1) : (i32, i32) -> i32
    %52 = llvm.intr.sadd.sat(%arg1, %arg1) : (i32, i32) -> i32
    %53 = llvm.intr.sshl.sat(%arg1, %arg1) : (i32, i32) -> i32
    %54 = llvm.intr.ssub.sat(%arg1, %arg1) : (i32, i32) -> i32
    %55 = llvm.intr.uadd.sat(%arg1, %arg1) : (i32, i32) -> i32
    %56 = llvm.intr.ushl.sat(%arg1, %arg1) : (i32, i32) -> i32
    %57 = llvm.intr.usub.sat(%arg1, %arg1) : (i32, i32) -> i32
    %58 = llvm.intr.scmp(%arg1, %arg1) : (i32, i32) -> i32
    %59 = llvm.intr.ucmp(%arg1, %arg1) : (i32, i32) -> i32
    %60 = llvm.intr.fshl(%arg1, %arg1, %arg1) : (i32, i32, i32) -> i32
    %61 = llvm.intr.fshr(%arg1, %arg1, %arg1) : (i32, i32, i32) -> i32
    %62 = "llvm.intr.sadd.with.overflow"(%arg1, %arg1) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %63 = "llvm.intr.smul.with.overflow"(%arg1, %arg1) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %64 = "llvm.intr.ssub.with.overflow"(%arg1, %arg1) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %65 = "llvm.intr.uadd.with.overflow"(%arg1, %arg1) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %66 = "llvm.intr.umul.with.overflow"(%arg1, %arg1) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %67 = "llvm.intr.usub.with.overflow"(%arg1, %arg1) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %68 = llvm.intr.expect %arg1, %arg1 : i32
    %69 = "llvm.intr.is.constant"(%arg1) : (i32) -> i1
    %70 = "llvm.intr.threadlocal.address"(%arg2) : (!llvm.ptr) -> !llvm.ptr
    %71 = llvm.intr.experimental.constrained.fptrunc %arg0 tonearest maytrap : f32 to f16
    %72 = llvm.intr.experimental.constrained.sitofp %arg1 tonearest maytrap : i32 to f16
    %73 = llvm.intr.experimental.constrained.uitofp %arg1 tonearest maytrap : i32 to f16
    %74 = llvm.intr.experimental.constrained.fpext %arg0 maytrap : f32 to f64
    %75 = "llvm.intr.vector.reduce.add"(%arg4) : (vector<2xi32>) -> i32
    %76 = "llvm.intr.vector.reduce.and"(%arg4) : (vector<2xi32>) -> i32
    %77 = "llvm.intr.vector.reduce.mul"(%arg4) : (vector<2xi32>) -> i32
    %78 = "llvm.intr.vector.reduce.or"(%arg4) : (vector<2xi32>) -> i32
    %79 = "llvm.intr.vector.reduce.smax"(%arg4) : (vector<2xi32>) -> i32
    %80 = "llvm.intr.vector.reduce.smin"(%arg4) : (vector<2xi32>) -> i32
    %81 = "llvm.intr.vector.reduce.umax"(%arg4) : (vector<2xi32>) -> i32
    %82 = "llvm.intr.vector.reduce.umin"(%arg4) : (vector<2xi32>) -> i32
    %83 = "llvm.intr.vector.reduce.xor"(%arg4) : (vector<2xi32>) -> i32
    %84 = llvm.intr.vector.reduce.fmax(%arg3) {fastmathFlags = #llvm.fastmath<afn>} : (vector<2xf32>) -> f32
    %85 = llvm.intr.vector.reduce.fmaximum(%arg3) : (vector<2xf32>) -> f32
    %86 = llvm.intr.vector.reduce.fmin(%arg3) : (vector<2xf32>) -> f32
    %87 = llvm.intr.vector.reduce.fminimum(%arg3) : (vector<2xf32>) -> f32
    %88 = "llvm.intr.vector.reduce.fadd"(%arg0, %arg3) <{fastmathFlags = #llvm.fastmath<afn>}> : (f32, vector<2xf32>) -> f32
    %89 = "llvm.intr.vector.reduce.fmul"(%arg0, %arg3) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, vector<2xf32>) -> f32
    %90 = llvm.intr.stepvector : vector<2xi32>
    %91 = "llvm.intr.vscale"() : () -> i32
    llvm.intr.lifetime.end %arg2 : !llvm.ptr
    llvm.intr.lifetime.start %arg2 : !llvm.ptr
    llvm.intr.vaend %arg2 : !llvm.ptr
    llvm.intr.vastart %arg2 : !llvm.ptr
    llvm.intr.vacopy %arg2 to %arg2 : !llvm.ptr, !llvm.ptr
    llvm.intr.debugtrap
    llvm.intr.trap
    llvm.intr.ubsantrap <{failureKind = 1 : i8}>
    "llvm.intr.prefetch"(%arg2) <{cache = 1 : i32, hint = 1 : i32, rw = 1 : i32}> : (!llvm.ptr) -> ()
    llvm.intr.experimental.noalias.scope.decl #alias_scope
    llvm.intr.assume %arg5 : i1
    llvm.intr.assume %arg5 ["align"(%arg2, %arg1 : !llvm.ptr, i32)] : i1
    %92 = llvm.va_arg %arg2 : (!llvm.ptr) -> i32
    llvm.return
  }
}
