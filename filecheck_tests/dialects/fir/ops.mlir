// RUN: %roundtrip
#loop_annotation = #llvm.loop_annotation<mustProgress = true>
#tbaa_root = #llvm.tbaa_root<id = "root">
#tbaa_type_desc = #llvm.tbaa_type_desc<id = "any", members = {<#tbaa_root, 0>}>
#tbaa_tag = #llvm.tbaa_tag<base_type = #tbaa_type_desc, access_type = #tbaa_type_desc, offset = 0>
module {
  fir.global @external : i32
  fir.global common @block(dense<0> : vector<8xi8>) {alignment = 4 : i64} : !fir.array<8xi8>
  fir.global linkonce_odr @sized {data_attr = #cuf.cuda<device>} constant target : !fir.type<p(n:i32){a:i32}> {
    fir.global_len "n", 1 : i32
    %0 = fir.undefined !fir.type<p(n:i32){a:i32}>
    fir.has_value %0 : !fir.type<p(n:i32){a:i32}>
  }
  fir.type_info @u noinit nodestroy nofinal : !fir.type<u{c:f32}>
  fir.type_info @t abstract extends !fir.type<u{c:f32}> : !fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}> dispatch_table {
    fir.dt_entry "run", @calls
    fir.dt_entry "later", @calls deferred
  } component_info {
    fir.dt_component "b" lbs [-1] init @external
  }
  fir.local {type = local} @own : i32
  fir.local {type = local_init} @copied : i32 init {
  ^bb0(%arg0: !fir.ref<i32>, %arg1: !fir.ref<i32>):
    fir.yield(%arg1 : !fir.ref<i32>)
  } copy {
  ^bb0(%arg0: !fir.ref<i32>, %arg1: !fir.ref<i32>):
    fir.yield(%arg1 : !fir.ref<i32>)
  } dealloc {
  ^bb0(%arg0: !fir.ref<i32>):
    fir.yield
  }
  fir.declare_reduction @sum : i32 init {
  ^bb0(%arg0: i32):
    fir.yield(%arg0 : i32)
  } combiner {
  ^bb0(%arg0: i32, %arg1: i32):
    fir.yield(%arg1 : i32)
  }
  fir.declare_reduction @by_address : !fir.ref<i32> attributes {byref_element_type = i32} alloc {
    %0 = fir.alloca i32
    fir.yield(%0 : !fir.ref<i32>)
  } init {
  ^bb0(%arg0: !fir.ref<i32>, %arg1: !fir.ref<i32>):
    fir.yield(%arg1 : !fir.ref<i32>)
  } combiner {
  ^bb0(%arg0: !fir.ref<i32>, %arg1: !fir.ref<i32>):
    fir.yield(%arg0 : !fir.ref<i32>)
  } cleanup {
  ^bb0(%arg0: !fir.ref<i32>):
    fir.yield
  }
  func.func @memory(%arg0: index, %arg1: i32, %arg2: !fir.ref<!fir.array<2xf32>>, %arg3: !fir.array<2xf32>, %arg4: !fir.shape<1>, %arg5: !fir.ref<!fir.char<1,?>>, %arg6: !fir.ref<!fir.char<4,?>>, %arg7: !fir.box<!fir.array<?xf32>>, %arg8: !fir.ref<!fir.box<!fir.array<?xf32>>>) {
    %0 = fir.alloca i32 {bindc_name = "i", pinned, uniq_name = "_QEi"}
    %1 = fir.alloca !fir.array<?x!fir.char<1,?>>(%arg1 : i32), %arg0
    %2 = fir.allocmem !fir.array<?x?xf32>, %arg0, %arg0
    fir.freemem %2 : !fir.heap<!fir.array<?x?xf32>>
    %3 = fir.load %0 {tbaa = [#tbaa_tag]} : !fir.ref<i32>
    fir.store %3 to %0 {nontemporal} : !fir.ref<i32>
    fir.prefetch %0 {read, data, localityHint = 3 : i32} : !fir.ref<i32>
    fir.prefetch %0 {write, instruction, localityHint = 0 : i32} : !fir.ref<i32>
    fir.copy %arg2 to %arg2 no_overlap : !fir.ref<!fir.array<2xf32>>, !fir.ref<!fir.array<2xf32>>
    fir.save_result %arg3 to %arg2(%arg4) : !fir.array<2xf32>, !fir.ref<!fir.array<2xf32>>, !fir.shape<1>
    fir.save_result %arg7 to %arg8 : !fir.box<!fir.array<?xf32>>, !fir.ref<!fir.box<!fir.array<?xf32>>>
    fir.char_convert %arg5 for %arg0 to %arg6 : !fir.ref<!fir.char<1,?>>, index, !fir.ref<!fir.char<4,?>>
    return
  }
  func.func @variables(%arg0: index, %arg1: !fir.ref<!fir.array<?x!fir.char<1,?>>>, %arg2: !fir.shape<1>, %arg3: !fir.ref<i32>, %arg4: !fir.box<!fir.array<?x?x!fir.char<1,?>>>) {
    fir.use_stmt "m" only_symbols[[@external]] renames[[#fir.use_rename<"x", @external>]]
    %0 = fir.dummy_scope : !fir.dscope
    %1 = fir.declare %arg1(%arg2) typeparams %arg0 dummy_scope %0 arg 1 {data_attr = #cuf.cuda<managed>, fortran_attrs = #fir.var_attrs<intent_in, target>, uniq_name = "s"} : (!fir.ref<!fir.array<?x!fir.char<1,?>>>, !fir.shape<1>, index, !fir.dscope) -> !fir.ref<!fir.array<?x!fir.char<1,?>>>
    %2 = fir.address_of(@block) : !fir.ref<!fir.array<8xi8>>
    %3 = fir.declare %arg3 storage(%2[4]) {uniq_name = "i"} : (!fir.ref<i32>, !fir.ref<!fir.array<8xi8>>) -> !fir.ref<i32>
    %4 = fir.declare %arg3 storage(%2[0]) {uniq_name = "j"} : (!fir.ref<i32>, !fir.ref<!fir.array<8xi8>>) -> !fir.ref<i32>
    %5 = fir.absent !fir.ref<i32>
    %6 = fir.is_present %5 : (!fir.ref<i32>) -> i1
    %7 = fir.pack_array %arg4 heap whole : (!fir.box<!fir.array<?x?x!fir.char<1,?>>>) -> !fir.box<!fir.array<?x?x!fir.char<1,?>>>
    fir.unpack_array %7 to %arg4 heap : !fir.box<!fir.array<?x?x!fir.char<1,?>>>
    %8 = fir.pack_array %arg4 stack innermost no_copy constraints  {max_size = 64 : ui64, min_stride = 2 : ui64} heuristics <loop_only> typeparams %arg0 is_safe [#fir.omp_safe_temp_array_copy] : (!fir.box<!fir.array<?x?x!fir.char<1,?>>>, index) -> !fir.box<!fir.array<?x?x!fir.char<1,?>>>
    fir.unpack_array %8 to %arg4 stack no_copy is_safe [#fir.acc_safe_temp_array_copy] : !fir.box<!fir.array<?x?x!fir.char<1,?>>>
    return
  }
  func.func @values(%arg0: i32, %arg1: !fir.ref<i32>, %arg2: complex<f32>, %arg3: !fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>) {
    %0 = fir.zero_bits !fir.array<2x3xi32>
    %1 = fir.insert_on_range %0, %arg0 from (1, 0) to (0, 2) : (!fir.array<2x3xi32>, i32) -> !fir.array<2x3xi32>
    %2 = fir.insert_value %arg3, %arg0, ["a", !fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>] : (!fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>, i32) -> !fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>
    %3 = fir.extract_value %arg2, [1 : index] : (complex<f32>) -> f32
    %4 = fir.convert %arg0 : (i32) -> f64
    %5 = fir.volatile_cast %arg1 : (!fir.ref<i32>) -> !fir.ref<i32, volatile>
    %6 = fir.no_reassoc %4 : f64
    %7 = fir.string_lit "a\22\FF"(3) : !fir.char<1,3>
    %8 = fir.string_lit [1, 2](2) : !fir.char<2,2>
    %9 = fir.string_lit dense<[1, 2]> : vector<2xi32>(2) : !fir.char<4,2>
    %10 = fir.type_desc !fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>
    %11 = fir.addc %arg2, %arg2 {fastmath = #arith.fastmath<contract>} : complex<f32>
    %12 = fir.subc %arg2, %arg2 : complex<f32>
    %13 = fir.mulc %arg2, %arg2 : complex<f32>
    %14 = fir.divc %arg2, %arg2 : complex<f32>
    %15 = fir.negc %arg2 : complex<f32>
    %16 = fir.cmpc "une", %arg2, %arg2 {fastmath = #arith.fastmath<none>} : complex<f32>
    return
  }
  func.func @calls(%arg0: (i32) -> f32, %arg1: i32, %arg2: !fir.class<!fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>>) {
    fir.call @none() : () -> ()
    %0:2 = fir.call @pair(%arg1) proc_attrs<elemental, pure> fastmath<fast> {inline_attr = #fir.inline_attrs<no_inline>} : (i32) -> (i32, i1)
    %1 = fir.call %arg0(%arg1) : (i32 {llvm.signext}) -> (f32 {llvm.noundef})
    fir.dispatch "run"(%arg2 : !fir.class<!fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>>)
    %2 = fir.dispatch "run"(%arg2 : !fir.class<!fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>>) (%arg1, %arg2 : i32, !fir.class<!fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>>) -> i32 proc_attrs <pure> {pass_arg_pos = 1 : i32}
    return
  }
  func.func @boxes(%arg0: index, %arg1: !fir.ref<!fir.array<?xf32>>, %arg2: !fir.ref<!fir.char<1,?>>, %arg3: !fir.ref<!fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>>, %arg4: !fir.class<!fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>>, %arg5: !fir.box<!fir.array<*:f32>>, %arg6: () -> (), %arg7: !fir.ref<tuple<i32>>) {
    %0 = fir.shape %arg0 : (index) -> !fir.shape<1>
    %1 = fir.shape_shift %arg0, %arg0 : (index, index) -> !fir.shapeshift<1>
    %2 = fir.shift %arg0 : (index) -> !fir.shift<1>
    %3 = fir.slice %arg0, %arg0, %arg0 : (index, index, index) -> !fir.slice<1>
    %4 = fir.field_index a, !fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>
    %5 = fir.slice %arg0, %arg0, %arg0 path %4 substr %arg0, %arg0 : (index, index, index, !fir.field, index, index) -> !fir.slice<1>
    %6 = fir.embox %arg1(%1) [%3] {allocator_idx = 2 : i32} : (!fir.ref<!fir.array<?xf32>>, !fir.shapeshift<1>, !fir.slice<1>) -> !fir.box<!fir.array<?xf32>>
    %7 = fir.embox %arg2 typeparams %arg0 : (!fir.ref<!fir.char<1,?>>, index) -> !fir.box<!fir.char<1,?>>
    %8 = fir.embox %arg3 source_box %arg4 : (!fir.ref<!fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>>, !fir.class<!fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>>) -> !fir.class<!fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>>
    %9 = fir.rebox %6(%2) [%3] : (!fir.box<!fir.array<?xf32>>, !fir.shift<1>, !fir.slice<1>) -> !fir.box<!fir.array<?xf32>>
    %10 = fir.rebox %arg4 : (!fir.class<!fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>>) -> !fir.class<none>
    %11 = fir.rebox_assumed_rank %arg5 lbs ones : (!fir.box<!fir.array<*:f32>>) -> !fir.box<!fir.array<*:f32>>
    %12 = fir.emboxchar %arg2, %arg0 : (!fir.ref<!fir.char<1,?>>, index) -> !fir.boxchar<1>
    %13:2 = fir.unboxchar %12 : (!fir.boxchar<1>) -> (!fir.ref<!fir.char<1,?>>, index)
    %14 = fir.emboxproc %arg6, %arg7 : (() -> (), !fir.ref<tuple<i32>>) -> !fir.boxproc<() -> ()>
    %15, %refTuple = fir.unboxproc %14 : (!fir.boxproc<() -> ()>) -> (() -> (), !fir.ref<tuple<i32>>)
    return
  }
  func.func @inquiries(%arg0: index, %arg1: !fir.box<!fir.array<?xf32>>, %arg2: !fir.ref<!fir.class<!fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>>>, %arg3: !fir.boxchar<1>, %arg4: !fir.boxproc<() -> ()>) {
    %0 = fir.box_addr %arg1 : (!fir.box<!fir.array<?xf32>>) -> !fir.ref<!fir.array<?xf32>>
    %1 = fir.box_addr %arg4 : (!fir.boxproc<() -> ()>) -> (() -> ())
    %2:3 = fir.box_dims %arg1, %arg0 : (!fir.box<!fir.array<?xf32>>, index) -> (index, index, index)
    %3 = fir.box_elesize %arg1 : (!fir.box<!fir.array<?xf32>>) -> i64
    %4 = fir.box_typecode %arg1 : (!fir.box<!fir.array<?xf32>>) -> i32
    %5 = fir.box_total_elements %arg1 : (!fir.box<!fir.array<?xf32>>) -> index
    %6 = fir.box_rank %arg2 : (!fir.ref<!fir.class<!fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>>>) -> i8
    %7 = fir.box_tdesc %arg1 : (!fir.box<!fir.array<?xf32>>) -> !fir.tdesc<f32>
    %8 = fir.box_isalloc %arg1 : (!fir.box<!fir.array<?xf32>>) -> i1
    %9 = fir.box_isarray %arg1 : (!fir.box<!fir.array<?xf32>>) -> i1
    %10 = fir.box_isptr %arg1 : (!fir.box<!fir.array<?xf32>>) -> i1
    %11 = fir.is_assumed_size %arg1 : (!fir.box<!fir.array<?xf32>>) -> i1
    %12 = fir.assumed_size_extent : index
    %13 = fir.is_assumed_size_extent %12 : (index) -> i1
    %14 = fir.is_contiguous_box %arg1 innermost : (!fir.box<!fir.array<?xf32>>) -> i1
    %15 = fir.is_contiguous_box %arg1 whole : (!fir.box<!fir.array<?xf32>>) -> i1
    %16 = fir.box_offset %arg2 base_addr : (!fir.ref<!fir.class<!fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>>>) -> !fir.llvm_ptr<!fir.ref<!fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>>>
    %17 = fir.box_offset %arg2 derived_type : (!fir.ref<!fir.class<!fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>>>) -> !fir.llvm_ptr<!fir.tdesc<!fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>>>
    %18 = fir.boxchar_len %arg3 : (!fir.boxchar<1>) -> index
    %19 = fir.boxproc_host %arg4 : (!fir.boxproc<() -> ()>) -> !fir.ref<tuple<i32>>
    return
  }
  func.func @coordinates(%arg0: index, %arg1: !fir.ref<!fir.array<?xf32>>, %arg2: !fir.ref<!fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>>, %arg3: !fir.box<!fir.type<p(n:i32){a:i32}>>, %arg4: !fir.ref<!fir.array<?x!fir.char<1,?>>>, %arg5: !fir.shape<1>, %arg6: !fir.slice<1>) {
    %0 = fir.coordinate_of %arg1, %arg0 : (!fir.ref<!fir.array<?xf32>>, index) -> !fir.ref<f32>
    %1 = fir.coordinate_of %arg2, b, %arg0, c : (!fir.ref<!fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>>, index) -> !fir.ref<f32>
    %2 = fir.len_param_index n, !fir.type<p(n:i32){a:i32}>
    %3 = fir.coordinate_of %arg3, %2 : (!fir.box<!fir.type<p(n:i32){a:i32}>>, !fir.len) -> !fir.ref<i32>
    %4 = fir.array_coor %arg4(%arg5) [%arg6] %arg0 typeparams %arg0 : (!fir.ref<!fir.array<?x!fir.char<1,?>>>, !fir.shape<1>, !fir.slice<1>, index, index) -> !fir.ref<!fir.char<1,?>>
    return
  }
  func.func @array_values(%arg0: index, %arg1: !fir.ref<!fir.array<?xf32>>, %arg2: !fir.shape<1>, %arg3: !fir.slice<1>) {
    %0 = fir.array_load %arg1(%arg2) [%arg3] : (!fir.ref<!fir.array<?xf32>>, !fir.shape<1>, !fir.slice<1>) -> !fir.array<?xf32>
    %1 = fir.array_fetch %0, %arg0 : (!fir.array<?xf32>, index) -> f32
    %2 = fir.array_update %0, %1, %arg0 : (!fir.array<?xf32>, f32, index) -> !fir.array<?xf32>
    %3:2 = fir.array_modify %2, %arg0 : (!fir.array<?xf32>, index) -> (!fir.ref<f32>, !fir.array<?xf32>)
    %4 = fir.array_access %0, %arg0 : (!fir.array<?xf32>, index) -> !fir.ref<f32>
    %5 = fir.array_amend %0, %4 : (!fir.array<?xf32>, !fir.ref<f32>) -> !fir.array<?xf32>
    fir.array_merge_store %0, %5 to %arg1[%arg3] : !fir.array<?xf32>, !fir.array<?xf32>, !fir.ref<!fir.array<?xf32>>, !fir.slice<1>
    return
  }
  func.func @structured(%arg0: index, %arg1: i1, %arg2: i32, %arg3: !fir.ref<i32>) {
    fir.do_loop %arg4 = %arg0 to %arg0 step %arg0 {
    }
    %0 = fir.do_loop %arg4 = %arg0 to %arg0 step %arg0 -> index {
      fir.result %arg4 : index
    }
    %1:2 = fir.do_loop %arg4 = %arg0 to %arg0 step %arg0 iter_args(%arg5 = %arg2) -> (index, i32) attributes {loopAnnotation = #loop_annotation} {
      fir.result %arg4, %arg5 : index, i32
    }
    fir.do_loop %arg4 = %arg0 to %arg0 step %arg0 unordered reduce(#fir.reduce_attr<add> -> %arg3 : !fir.ref<i32>, #fir.reduce_attr<max> -> %arg3 : !fir.ref<i32>) {
      fir.result
    }
    %2 = fir.iterate_while (%arg4 = %arg0 to %arg0 step %arg0) and (%arg5 = %arg1) {
      fir.result %arg5 : i1
    }
    %3:2 = fir.iterate_while (%arg4 = %arg0 to %arg0 step %arg0) and (%arg5 = %arg1) -> (index, i1) {
      fir.result %arg4, %arg5 : index, i1
    }
    %4:2 = fir.iterate_while (%arg4 = %arg0 to %arg0 step %arg0) and (%arg5 = %arg1) iter_args(%arg6 = %arg2) -> (i32) {
      fir.result %arg5, %arg6 : i1, i32
    }
    %5:3 = fir.iterate_while (%arg4 = %arg0 to %arg0 step %arg0) and (%arg5 = %arg1) iter_args(%arg6 = %arg2) -> (index, i1, i32) {
      fir.result %arg4, %arg5, %arg6 : index, i1, i32
    }
    fir.if %arg1 weights([9, 1]) {
    } else {
    } {note}
    fir.if %arg1 {
    }
    %6 = fir.if %arg1 -> (i32) {
      fir.result %arg2 : i32
    } else {
      fir.result %arg2 : i32
    }
    fir.do_concurrent {
      fir.do_concurrent.loop (%arg4) = (%arg0) to (%arg0) step (%arg0) {
      }
    }
    fir.do_concurrent {
      %7 = fir.alloca i32
      fir.do_concurrent.loop (%arg4, %arg5) = (%arg0, %arg0) to (%arg0, %arg0) step (%arg0, %arg0) local(@own %arg3 -> %arg6 : !fir.ref<i32>) reduce(byref @by_address #fir.reduce_attr<add> %arg3 -> %arg7, @sum #fir.reduce_attr<ieor> %7 -> %arg8 : !fir.ref<i32>, !fir.ref<i32>) {
        fir.store %arg2 to %arg6 : !fir.ref<i32>
      } {loopAnnotation = #loop_annotation}
    }
    return
  }
  func.func @branches(%arg0: i32, %arg1: !fir.class<none>) {
    fir.select %arg0 : i32 [-1, ^bb1(%arg0 : i32), unit, ^bb2]
  ^bb1(%0: i32):  // 4 preds: ^bb0, ^bb1, ^bb1, ^bb2
    fir.select_case %arg0 : i32 [#fir.point, %arg0, ^bb1(%0 : i32), #fir.interval, %arg0, %0, ^bb2, #fir.lower, %0, ^bb3, #fir.upper, %arg0, ^bb1(%arg0 : i32), unit, ^bb4]
  ^bb2:  // 3 preds: ^bb0, ^bb1, ^bb3
    fir.select_type %arg1 : !fir.class<none> [#fir.type_is<i32>, ^bb3, #fir.class_is<!fir.type<t{a:i32,b:!fir.array<2x!fir.type<u{c:f32}>>}>>, ^bb1(%arg0 : i32), unit, ^bb4]
  ^bb3:  // 2 preds: ^bb1, ^bb2
    fir.select_rank %arg0 : i32 [1, ^bb2, unit, ^bb4]
  ^bb4:  // 3 preds: ^bb1, ^bb2, ^bb3
    fir.unreachable
  }
}
