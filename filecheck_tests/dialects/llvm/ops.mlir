// RUN: %roundtrip
// The types, attributes and ops of the main module.

module {
  llvm.func @types(!llvm.ptr<3>, !llvm.array<2 x array<3 x ptr>>, !llvm.struct<packed (i8, struct<()>)>, !llvm.struct<"node", (ptr, struct<"node">, struct<"hidden", opaque>)>, !llvm.struct<"a b", packed (vector<2xf32>)>, !llvm.metadata) -> !llvm.token
  llvm.func @integers(%arg0: i32, %arg1: vector<2xi32>, %arg2: !llvm.ptr) {
    %0 = llvm.add %arg0, %arg0 : i32
    %1 = llvm.sub %arg0, %arg0 overflow<nsw> : i32
    %2 = llvm.mul %arg1, %arg1 overflow<nsw, nuw> : vector<2xi32>
    %3 = llvm.shl %arg0, %arg0 overflow<nuw> : i32
    %4 = llvm.sdiv exact %arg0, %arg0 : i32
    %5 = llvm.udiv %arg0, %arg0 : i32
    %6 = llvm.lshr %arg0, %arg0 : i32
    %7 = llvm.ashr exact %arg0, %arg0 : i32
    %8 = llvm.srem %arg0, %arg0 : i32
    %9 = llvm.urem %arg0, %arg0 : i32
    %10 = llvm.and %arg0, %arg0 : i32
    %11 = llvm.or disjoint %arg0, %arg0 : i32
    %12 = llvm.xor %arg0, %arg0 {note} : i32
    %13 = llvm.icmp "ule" %arg2, %arg2 : !llvm.ptr
    %14 = llvm.icmp "eq" %arg1, %arg1 : vector<2xi32>
    %15 = llvm.select %14, %arg1, %2 : vector<2xi1>, vector<2xi32>
    %16 = llvm.freeze %arg0 : i32
    llvm.return
  }
  llvm.func @floats(%arg0: f32) -> i1 {
    %0 = llvm.fadd %arg0, %arg0 : f32
    %1 = llvm.fsub %arg0, %arg0 {fastmathFlags = #llvm.fastmath<fast>} : f32
    %2 = llvm.fmul %arg0, %arg0 {fastmathFlags = #llvm.fastmath<nnan, contract>} : f32
    %3 = llvm.fdiv %arg0, %arg0 : f32
    %4 = llvm.frem %arg0, %arg0 : f32
    %5 = llvm.fneg %arg0 : f32
    %6 = llvm.fcmp "_true" %arg0, %arg0 : f32
    %7 = llvm.fcmp "une" %arg0, %arg0 {fastmathFlags = #llvm.fastmath<contract>} : f32
    llvm.return %7 : i1
  }
  llvm.func @casts(%arg0: i32, %arg1: f32, %arg2: !llvm.ptr) {
    %0 = llvm.sext %arg0 : i32 to i64
    %1 = llvm.zext nneg %arg0 : i32 to i128
    %2 = llvm.trunc %arg0 overflow<nsw> : i32 to i1
    %3 = llvm.sitofp %arg0 : i32 to f80
    %4 = llvm.uitofp nneg %arg0 : i32 to f16
    %5 = llvm.fptosi %arg1 : f32 to i8
    %6 = llvm.fptoui %arg1 : f32 to i8
    %7 = llvm.fpext %arg1 : f32 to f128
    %8 = llvm.fptrunc %arg1 : f32 to bf16
    %9 = llvm.ptrtoint %arg2 : !llvm.ptr to i64
    %10 = llvm.inttoptr %9 dereferenceable<bytes = 4, mayBeNull = true> : i64 to !llvm.ptr
    %11 = llvm.addrspacecast %arg2 : !llvm.ptr to !llvm.ptr<1>
    %12 = llvm.bitcast %arg0 : i32 to vector<2xi16>
    llvm.return
  }
  llvm.func @values() {
    %0 = llvm.mlir.constant(1 : index) : i64
    %1 = llvm.mlir.constant(true) : i1
    %2 = llvm.mlir.constant(1.500000e+00 : f80) : f80
    %3 = llvm.mlir.constant("a\00\FF") : !llvm.array<3 x i8>
    %4 = llvm.mlir.constant(dense<[1, 2]> : vector<2xi64>) : vector<2xi64>
    %5 = llvm.mlir.constant(dense<5.000000e-01> : tensor<2x3xf32>) : !llvm.array<2 x array<3 x f32>>
    %6 = llvm.mlir.constant([1.000000e+00 : f32, 2.000000e+00 : f32]) : !llvm.struct<(f32, f32)>
    %7 = llvm.mlir.zero : !llvm.ptr
    %8 = llvm.mlir.undef : !llvm.struct<(ptr, array<2 x i64>)>
    %9 = llvm.mlir.poison : i32
    %10 = llvm.insertvalue %0, %8[1, 0] : !llvm.struct<(ptr, array<2 x i64>)> 
    %11 = llvm.extractvalue %10[1] : !llvm.struct<(ptr, array<2 x i64>)> 
    %12 = llvm.insertelement %0, %4[%9 : i32] : vector<2xi64>
    %13 = llvm.extractelement %4[%0 : i64] : vector<2xi64>
    %14 = llvm.shufflevector %4, %12 [0, -1, 3] : vector<2xi64> 
    llvm.return
  }
  llvm.func @memory(%arg0: i64, %arg1: i8, %arg2: f32) {
    %0 = llvm.intr.stacksave : !llvm.ptr
    %1 = llvm.alloca %arg0 x !llvm.struct<(i8, array<4 x i64>)> {alignment = 8 : i64, bindc_name = "x"} : (i64) -> !llvm.ptr
    %2 = llvm.alloca inalloca %arg0 x i8 : (i64) -> !llvm.ptr<5>
    %3 = llvm.getelementptr %1[-1, 1, %arg0] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(i8, array<4 x i64>)>
    %4 = llvm.getelementptr inbounds|nuw %1[%arg0] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %5 = llvm.getelementptr nusw|nuw %1[0] : (!llvm.ptr) -> !llvm.ptr, i8
    %6 = llvm.load %1 : !llvm.ptr -> i32
    %7 = llvm.load volatile %1 atomic syncscope("block") acquire {alignment = 4 : i64} : !llvm.ptr -> i32
    %8 = llvm.load %1 invariant invariant_group dereferenceable<bytes = 8> {nontemporal} : !llvm.ptr -> !llvm.ptr
    llvm.store %arg0, %2 : i64, !llvm.ptr<5>
    llvm.store volatile %arg0, %1 atomic release invariant_group {alignment = 8 : i64} : i64, !llvm.ptr
    "llvm.intr.memcpy"(%1, %2, %arg0) <{arg_attrs = [{llvm.align = 8 : i64}, {}, {}], isVolatile = false}> : (!llvm.ptr, !llvm.ptr<5>, i64) -> ()
    "llvm.intr.memmove"(%1, %1, %arg0) <{isVolatile = true}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
    "llvm.intr.memset"(%1, %arg1, %arg0) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
    %9 = llvm.atomicrmw _and %1, %arg0 seq_cst : !llvm.ptr, i64
    %10 = llvm.atomicrmw volatile fadd %1, %arg2 syncscope("device") monotonic {alignment = 4 : i64} : !llvm.ptr, f32
    %11 = llvm.cmpxchg %1, %arg0, %9 acq_rel monotonic : !llvm.ptr, i64
    %12 = llvm.cmpxchg weak volatile %1, %1, %1 syncscope("block") seq_cst seq_cst : !llvm.ptr, !llvm.ptr
    llvm.fence syncscope("block") acq_rel
    llvm.fence seq_cst
    llvm.intr.stackrestore %0 : !llvm.ptr
    llvm.return
  }
  llvm.func @branches(%arg0: i1, %arg1: i32, %arg2: i128) {
    llvm.cond_br %arg0 weights([9, 1]), ^bb1(%arg1 : i32), ^bb2
  ^bb1(%0: i32):  // 4 preds: ^bb0, ^bb1, ^bb2, ^bb4
    llvm.switch %0 : i32, ^bb2 [
      -1: ^bb1(%arg1 : i32),
      7: ^bb3
    ] {branch_weights = array<i32: 1, 2, 3>}
  ^bb2:  // 2 preds: ^bb0, ^bb1
    llvm.switch %arg1 : i32, ^bb1(%arg1 : i32) [
    ]
  ^bb3:  // pred: ^bb1
    llvm.switch %arg2 : i128, ^bb4 [
      -5: ^bb5
    ]
  ^bb4:  // 2 preds: ^bb3, ^bb5
    llvm.br ^bb1(%arg1 : i32)
  ^bb5:  // pred: ^bb3
    llvm.switch %arg0 : i1, ^bb4 [
      -1: ^bb6
    ]
  ^bb6:  // pred: ^bb5
    llvm.unreachable
  }
  llvm.func @printf(!llvm.ptr {llvm.nocapture}, ...) -> (i32 {llvm.range = #llvm.constant_range<i32, -1, 256>})
  llvm.func extern_weak fastcc @any(...) attributes {memory_effects = #llvm.memory_effects<other = none, argMem = readwrite, inaccessibleMem = read, errnoMem = write, targetMem0 = none, targetMem1 = none>, sym_visibility = "private"}
  llvm.func linkonce_odr hidden local_unnamed_addr ptx_kernelcc @calls(%arg0: !llvm.ptr {llvm.byval = !llvm.struct<(i32)>}, %arg1: i32) vscale_range(1, 16) comdat(@table::@shared) attributes {frame_pointer = #llvm.framePointerKind<"non-leaf">, no_inline, no_nans_fp_math = true, passthrough = ["a", ["b", "c"]], target_cpu = "x86-64", target_features = #llvm.target_features<["+sse2", "-avx"]>, uwtable_kind = #llvm.uwtableKind<async>} {
    llvm.call @values() : () -> ()
    %0 = llvm.call tail @printf(%arg0, %arg1) vararg(!llvm.func<i32 (ptr, ...)>) {fastmathFlags = #llvm.fastmath<contract>, no_unwind} : (!llvm.ptr, i32 {llvm.signext}) -> i32
    llvm.call fastcc @any() vararg(!llvm.func<void (...)>) : () -> ()
    %1 = llvm.call %arg0(%arg1) ["tag"(%arg1, %arg0 : i32, !llvm.ptr), "empty"()] : !llvm.ptr, (i32) -> (i1 {llvm.zeroext})
    %2 = llvm.call_intrinsic "llvm.nvvm.read.ptx.sreg.tid.x"() : () -> i32
    llvm.call_intrinsic "llvm.set.rounding"(%arg1) {fastmathFlags = #llvm.fastmath<fast>} : (i32 {llvm.noundef}) -> ()
    %3 = llvm.inline_asm "mov.u32 $0, %clock;", "=r"  : () -> i32
    llvm.inline_asm has_side_effects is_align_stack tail_call_kind = <tail> asm_dialect = att operand_attrs = [{}, {}] {note} "", "l,r" %arg0, %arg1 : (!llvm.ptr, i32) -> ()
    llvm.return
  }
  llvm.comdat @table {
    llvm.comdat_selector @shared any
    llvm.comdat_selector @big largest
  }
  llvm.mlir.global external @declared() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.array<0 x i8>
  llvm.mlir.global linkonce unnamed_addr constant @text("ab") comdat(@table::@big) {addr_space = 0 : i32}
  llvm.mlir.global common protected thread_local @block(dense<0> : vector<4xi8>) {addr_space = 0 : i32, dso_local, section = ".bss"} : !llvm.array<4 x i8>
  llvm.mlir.global internal @zero(#llvm.zero) {addr_space = 0 : i32} : i32
  llvm.mlir.global internal @undef(#llvm.undef) {addr_space = 0 : i32} : i32
  llvm.mlir.global private @poison(#llvm.poison) {addr_space = 0 : i32} : i32
  llvm.mlir.global weak @address() {addr_space = 0 : i32} : !llvm.ptr<3> {
    %0 = llvm.mlir.addressof @declared : !llvm.ptr<3>
    llvm.return %0 : !llvm.ptr<3>
  }
  llvm.mlir.global_ctors ctors = [@values], priorities = [0 : i32], data = [#llvm.zero]
  llvm.mlir.global_dtors dtors = [@values], priorities = [65535 : i32], data = [@zero]
  llvm.module_flags [#llvm.mlir.module_flag<max, "Dwarf Version", 5 : i32>]
  llvm.linker_options ["/DEFAULTLIB:m"]
  llvm.func @rare(!llvm.ptr<3> {llvm.workgroup_attribution = #llvm.mlir.workgroup_attribution<4 : i64, f32>}) attributes {libraries = #llvm.dependent_libraries<"m", "c">, space = #llvm.address_space<1>, target = #llvm.target<triple = "x86_64", chip = "znver4", features = <["+avx"]>>}
}
