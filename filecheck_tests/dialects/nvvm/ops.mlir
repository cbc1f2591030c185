// RUN: %roundtrip
module {
  gpu.module @default_target [#nvvm.target] {
  }
  gpu.module @full_target [#nvvm.target<O = 3, triple = "nvptx64", chip = "sm_90", features = "+ptx80", flags = {fast}, link = ["libdevice.bc"], verifyTarget = false>] {
  }
  func.func @registers() {
    %0 = nvvm.read.ptx.sreg.tid.x : i32
    %1 = nvvm.read.ptx.sreg.tid.y : i32
    %2 = nvvm.read.ptx.sreg.tid.z : i32
    %3 = nvvm.read.ptx.sreg.ntid.x : i32
    %4 = nvvm.read.ptx.sreg.ntid.y : i32
    %5 = nvvm.read.ptx.sreg.ntid.z : i32
    %6 = nvvm.read.ptx.sreg.ctaid.x : i32
    %7 = nvvm.read.ptx.sreg.ctaid.y : i32
    %8 = nvvm.read.ptx.sreg.ctaid.z : i32
    %9 = nvvm.read.ptx.sreg.nctaid.x : i32
    %10 = nvvm.read.ptx.sreg.nctaid.y : i32
    %11 = nvvm.read.ptx.sreg.nctaid.z : i32
    %12 = nvvm.read.ptx.sreg.clusterid.x : i32
    %13 = nvvm.read.ptx.sreg.clusterid.y : i32
    %14 = nvvm.read.ptx.sreg.clusterid.z : i32
    %15 = nvvm.read.ptx.sreg.nclusterid.x : i32
    %16 = nvvm.read.ptx.sreg.nclusterid.y : i32
    %17 = nvvm.read.ptx.sreg.nclusterid.z : i32
    %18 = nvvm.read.ptx.sreg.cluster.ctaid.x : i32
    %19 = nvvm.read.ptx.sreg.cluster.ctaid.y : i32
    %20 = nvvm.read.ptx.sreg.cluster.ctaid.z : i32
    %21 = nvvm.read.ptx.sreg.cluster.nctaid.x : i32
    %22 = nvvm.read.ptx.sreg.cluster.nctaid.y : i32
    %23 = nvvm.read.ptx.sreg.cluster.nctaid.z : i32
    %24 = nvvm.read.ptx.sreg.cluster.ctarank : i32
    %25 = nvvm.read.ptx.sreg.cluster.nctarank : i32
    %26 = nvvm.read.ptx.sreg.laneid : i32
    %27 = nvvm.read.ptx.sreg.warpsize : i32
    %28 = nvvm.read.ptx.sreg.warpid : i32
    %29 = nvvm.read.ptx.sreg.nwarpid : i32
    %30 = nvvm.read.ptx.sreg.smid : i32
    %31 = nvvm.read.ptx.sreg.nsmid : i32
    %32 = nvvm.read.ptx.sreg.gridid : i32
    %33 = nvvm.read.ptx.sreg.lanemask.eq : i32
    %34 = nvvm.read.ptx.sreg.lanemask.le : i32
    %35 = nvvm.read.ptx.sreg.lanemask.lt : i32
    %36 = nvvm.read.ptx.sreg.lanemask.ge : i32
    %37 = nvvm.read.ptx.sreg.lanemask.gt : i32
    %38 = nvvm.read.ptx.sreg.total.smem.size : i32
    %39 = nvvm.read.ptx.sreg.dynamic.smem.size : i32
    %40 = nvvm.read.ptx.sreg.clock : i32
    %41 = nvvm.read.ptx.sreg.clock64 : i64
    %42 = nvvm.read.ptx.sreg.globaltimer : i64
    %43 = nvvm.read.ptx.sreg.tid.x range <i32, 0, 1024> : i32
    return
  }
  func.func @threads(%arg0: i32, %arg1: i1, %arg2: i64, %arg3: f32) {
    nvvm.barrier0
    nvvm.barrier
    nvvm.barrier id = %arg0 number_of_threads = %arg0
    %0 = nvvm.barrier #nvvm.reduction<popc> %arg0 -> i32
    nvvm.bar.warp.sync %arg0 : i32
    nvvm.cluster.arrive {aligned}
    nvvm.cluster.arrive.relaxed
    nvvm.cluster.wait
    nvvm.memory.barrier <gpu>
    nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.shared>, space = #nvvm.shared_space<cta>}
    %1 = nvvm.vote.sync  ballot %arg0, %arg1 -> i32
    %2 = nvvm.vote.sync  any %arg0, %arg1 -> i1
    %3 = nvvm.match.sync  any %arg0, %arg2 : i64 -> i32
    %4 = nvvm.match.sync  all %arg0, %arg0 : i32 -> !llvm.struct<(i32, i1)>
    %5 = nvvm.shfl.sync  bfly %arg0, %arg3, %arg0, %arg0 : f32 -> f32
    %6 = nvvm.shfl.sync  idx %arg0, %arg0, %arg0, %arg0 {return_value_and_is_valid} : i32 -> !llvm.struct<(i32, i1)>
    %7 = nvvm.inline_ptx "add.s32 $0, $1, $2;" ro(%arg0 : i32) rw(%arg3 : f32), predicate = %arg1 -> i32
    nvvm.inline_ptx "exit;"
    return
  }
  func.func @bulk_copies(%arg0: !llvm.ptr<1>, %arg1: !llvm.ptr<3>, %arg2: !llvm.ptr<7>, %arg3: i32, %arg4: i1, %arg5: i64, %arg6: i16) {
    nvvm.mbarrier.init %arg1, %arg3 : !llvm.ptr<3>, i32
    nvvm.mbarrier.init %arg1, %arg3, predicate = %arg4 : !llvm.ptr<3>, i32, i1
    %0 = nvvm.mbarrier.arrive %arg1 : !llvm.ptr<3> -> i64
    nvvm.mbarrier.arrive %arg2, %arg3 {relaxed = true, scope = #nvvm.mem_scope<cluster>} : !llvm.ptr<7>
    nvvm.cp.async.bulk.shared.cluster.global %arg2, %arg0, %arg1, %arg3 multicast_mask = %arg6 l2_cache_hint = %arg5 : !llvm.ptr<7>, <1>
    nvvm.cp.async.bulk.global.shared.cta %arg0, %arg1, %arg3 l2_cache_hint = %arg5 byte_mask = %arg6 : <1>, <3>
    nvvm.cp.async.bulk.commit.group
    nvvm.cp.async.bulk.wait_group 1 {read}
    return
  }
}
