// RUN: %roundtrip
module {
  func.func private @scalars(!fir.int<4>, !fir.logical<1>, !fir.char<1>, !fir.char<2,0>, !fir.char<4,?>, !fir.vector<4:f32>)
  func.func private @addresses(!fir.ref<i32>, !fir.ref<f32, volatile>, !fir.ptr<i32>, !fir.heap<i32>, !fir.llvm_ptr<!fir.ref<i8>>)
  func.func private @boxes(!fir.box<!fir.heap<i32>>, !fir.box<i32, volatile>, !fir.class<none, volatile>, !fir.boxchar<1>, !fir.boxproc<(i32) -> f32>)
  func.func private @arrays(!fir.array<0x10x?xi32>, !fir.array<*:f32>, !fir.array<2xindex, affine_map<(d0) -> (d0)>>)
  func.func private @records(!fir.type<opaque>, !fir.type<packed<{a:i8,b:i32}>>, !fir.type<sized(n:i32){a:f32}>, !fir.type<list{next:!fir.box<!fir.ptr<!fir.type<list>>>}>)
  func.func private @mutual(!fir.type<a{b:!fir.ptr<!fir.type<b{a:!fir.ptr<!fir.type<a>>}>>}>, !fir.type<b{a:!fir.ptr<!fir.type<a{b:!fir.ptr<!fir.type<b>>}>>}>)
  func.func private @others(!fir.shape<1>, !fir.shapeshift<2>, !fir.shift<3>, !fir.slice<4>, !fir.field, !fir.len, !fir.tdesc<i32>, !fir.dscope)
  func.func private @flags() attributes {a = #fir.var_attrs<None>, b = #fir.var_attrs<allocatable, volatile, cray_pointee>, c = #fir.proc_attrs<none>, d = #fir.inline_attrs<always_inline>, e = #fir.pack_array_heuristics<none>}
  func.func private @attributes() attributes {a = #fir<loc_kind base>, b = #fir<loc_kind_array[ base,  inclusion]>, c = #fir<locality_specifier_type{type = local}>, d = #fir.real<4, i x3FC00000>, e = #fir.real<16, i x4000>}
}
