// RUN: xcuf-opt --fir-to-llvm-ir=apply-tbaa %s | filecheck %s --check-prefix=TAGS
// RUN: xcuf-opt --fir-to-llvm-ir="target=arm64-apple-darwin datalayout=e-i64:32 target-cpu=apple-m1 tune-cpu=apple-m2 target-features=+neon,-sve" %s | filecheck %s --check-prefix=TARGET

!holder = !fir.type<_QTholder{p:!fir.box<!fir.ptr<f32>>}>

// The tree has the name that Flang's own tags use. What holds both kinds gets no tag.
func.func @f_(%box: !fir.box<f32>, %holder: !fir.ref<!holder>) attributes {fir.internal_name = "_QPf"} {
  %address = fir.box_addr %box : (!fir.box<f32>) -> !fir.ref<f32>
  %x = fir.load %address : !fir.ref<f32>
  %whole = fir.load %holder : !fir.ref<!holder>
  return
}
// TAGS-DAG: #llvm.tbaa_root<id = "Flang function root _QPf">
// TAGS-DAG: #[[MEMBER:.*]] = #llvm.tbaa_type_desc<id = "descriptor member"
// TAGS-DAG: #[[ANY_DATA:.*]] = #llvm.tbaa_type_desc<id = "any data access"
// TAGS:     #[[DESCRIPTOR:.*]] = #llvm.tbaa_tag<base_type = #[[MEMBER]],
// TAGS:     #[[DATA:.*]] = #llvm.tbaa_tag<base_type = #[[ANY_DATA]],
// TAGS:      %[[ADDRESS:.*]] = llvm.load %arg0 {tbaa = [#[[DESCRIPTOR]]]}
// TAGS-NEXT: llvm.load %[[ADDRESS]] {tbaa = [#[[DATA]]]}
// TAGS-NEXT: llvm.load %arg1 :

// The layout decides sizes, and this target has no comdats.
func.func @size() {
  %a = fir.allocmem tuple<i32, i64>
  return
}
fir.global linkonce @merged(1 : i32) : i32
// TARGET: module attributes {fir.target_cpu = "apple-m1", fir.target_features = #llvm.target_features<["+neon", "-sve"]>, fir.tune_cpu = "apple-m2", llvm.data_layout = "e-i64:32", llvm.target_triple = "arm64-apple-darwin"}
// TARGET: llvm.mlir.constant(12 : i64)
// TARGET-NOT: comdat
