// RUN: %roundtrip
module {
  func.func @ops(%arg0: !fir.ref<!fir.array<?x!fir.type<t{c:!fir.char<1,4>}>>>, %arg1: !fir.box<!fir.array<?x!fir.type<t{c:!fir.char<1,4>}>>>, %arg2: index, %arg3: !fir.field, %arg4: !fir.ref<f32>, %arg5: !fir.dscope) {
    %0 = fircg.ext_embox %arg4 {allocator_idx = 2 : i32} : (!fir.ref<f32>) -> !fir.box<f32>
    %1 = fircg.ext_embox %arg0(%arg2) origin %arg2[%arg2, %arg2, %arg2] path %arg3 substr %arg2, %arg2 typeparams %arg2 source_box %0 : (!fir.ref<!fir.array<?x!fir.type<t{c:!fir.char<1,4>}>>>, index, index, index, index, index, !fir.field, index, index, index, !fir.box<f32>) -> !fir.box<!fir.array<?x!fir.char<1,?>>>
    %2 = fircg.ext_rebox %0 : (!fir.box<f32>) -> !fir.box<f32>
    %3 = fircg.ext_rebox %arg1(%arg2) origin %arg2[%arg2, %arg2, %arg2] path %arg3 substr %arg2, %arg2 : (!fir.box<!fir.array<?x!fir.type<t{c:!fir.char<1,4>}>>>, index, index, index, index, index, !fir.field, index, index) -> !fir.box<!fir.array<?x!fir.char<1,?>>>
    %4 = fircg.ext_array_coor %1<%arg2> : (!fir.box<!fir.array<?x!fir.char<1,?>>>, index) -> !fir.ref<!fir.char<1,?>>
    %5 = fircg.ext_array_coor %arg0(%arg2) origin %arg2[%arg2, %arg2, %arg2] path %arg3<%arg2> typeparams %arg2 : (!fir.ref<!fir.array<?x!fir.type<t{c:!fir.char<1,4>}>>>, index, index, index, index, index, !fir.field, index, index) -> !fir.ref<!fir.char<1,4>>
    %6 = fircg.ext_declare %arg4 {uniq_name = "_QFEs"} : (!fir.ref<f32>) -> !fir.ref<f32>
    %7 = fircg.ext_declare %1(%arg2) origin %arg2 typeparams %arg2 dummy_scope %arg5 arg 2 {uniq_name = "_QFEa"} : (!fir.box<!fir.array<?x!fir.char<1,?>>>, index, index, index, !fir.dscope) -> !fir.box<!fir.array<?x!fir.char<1,?>>>
    %8 = fircg.ext_declare %arg4 storage(%arg4[8]) {uniq_name = "_QFEc"} : (!fir.ref<f32>, !fir.ref<f32>) -> !fir.ref<f32>
    return
  }
}
