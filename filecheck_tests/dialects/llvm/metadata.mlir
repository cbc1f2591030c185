// RUN: %roundtrip
// TBAA, alias scopes and loop annotations, with aliases in MLIR's order.

#access_group = #llvm.access_group<id = distinct[0]<>>
#access_group1 = #llvm.access_group<id = distinct[1]<>>
#alias_scope_domain = #llvm.alias_scope_domain<id = distinct[2]<>, description = "domain">
#loc = loc("a.f90":1:2)
#loop_annotation = #llvm.loop_annotation<>
#loop_annotation1 = #llvm.loop_annotation<disableNonforced = true>
#loop_distribute = #llvm.loop_distribute<disable = true>
#loop_interleave = #llvm.loop_interleave<count = 2 : i32>
#loop_licm = #llvm.loop_licm<versioningDisable = true>
#loop_peeled = #llvm.loop_peeled<count = 1 : i32>
#loop_pipeline = #llvm.loop_pipeline<initiationinterval = 1 : i32>
#loop_unroll = #llvm.loop_unroll<disable = false, full = true>
#loop_unroll_and_jam = #llvm.loop_unroll_and_jam<count = 2 : i64>
#loop_unswitch = #llvm.loop_unswitch<partialDisable = true>
#tbaa_root = #llvm.tbaa_root<id = "root">
#tbaa_root1 = #llvm.tbaa_root
#alias_scope = #llvm.alias_scope<id = "named", domain = #alias_scope_domain, description = "scope">
#loc1 = loc(fused<"start">[#loc])
#loop_vectorize = #llvm.loop_vectorize<disable = false, scalableEnable = true, width = 4 : i64, followupAll = #loop_annotation1>
#loop_annotation2 = #llvm.loop_annotation<vectorize = #loop_vectorize, interleave = #loop_interleave, unroll = #loop_unroll, unrollAndJam = #loop_unroll_and_jam, licm = #loop_licm, distribute = #loop_distribute, pipeline = #loop_pipeline, peeled = #loop_peeled, unswitch = #loop_unswitch, mustProgress = true, startLoc = #loc1, parallelAccesses = #access_group, #access_group1>
#tbaa_type_desc = #llvm.tbaa_type_desc<id = "any", members = {<#tbaa_root, 0>}>
#tbaa_tag = #llvm.tbaa_tag<base_type = #tbaa_type_desc, access_type = #tbaa_type_desc, offset = 0>
#tbaa_type_desc1 = #llvm.tbaa_type_desc<id = "pair", members = {<#tbaa_type_desc, 0>, <#tbaa_root1, 8>}>
#tbaa_tag1 = #llvm.tbaa_tag<base_type = #tbaa_type_desc1, access_type = #tbaa_type_desc, offset = 0, constant = true>
module {
  llvm.func @metadata(%arg0: !llvm.ptr, %arg1: i1) {
    llvm.br ^bb1 {loop_annotation = #loop_annotation}
  ^bb1:  // 2 preds: ^bb0, ^bb1
    %0 = llvm.load %arg0 {access_groups = [#access_group], alias_scopes = [#alias_scope], tbaa = [#tbaa_tag1]} : !llvm.ptr -> i32
    llvm.store %0, %arg0 {noalias_scopes = [#alias_scope], tbaa = [#tbaa_tag]} : i32, !llvm.ptr
    llvm.cond_br %arg1, ^bb1, ^bb2 {loop_annotation = #loop_annotation2}
  ^bb2:  // pred: ^bb1
    llvm.return
  }
}
