// RUN: %roundtrip
// Every op, with its optional parts.
module {
  func.func @variables(%arg0: !fir.ref<i32>, %arg1: !fir.dscope, %arg2: !fir.ref<!fir.array<?xi32>>, %arg3: !fir.shape<1>, %arg4: !fir.ref<!fir.array<2xi32>>, %arg5: !fir.shapeshift<1>, %arg6: !fir.ref<!fir.array<16xi8>>, %arg7: !fir.ref<!fir.char<1,?>>, %arg8: index, %arg9: !fir.box<!fir.heap<!fir.array<?xi32>>>, %arg10: i32, %arg11: !fir.boxchar<1>, %arg12: !fir.ref<!fir.box<!fir.heap<!fir.char<1,?>>>>, %arg13: !fir.box<!fir.array<?xi32>>, %arg14: !fir.ref<!fir.box<!fir.heap<!fir.array<?xi32>>>>, %arg15: i1) {
    %0:2 = hlfir.declare %arg0 dummy_scope %arg1 arg 1 {data_attr = #cuf.cuda<device>, fortran_attrs = #fir.var_attrs<intent_in, target>, uniq_name = "a"} : (!fir.ref<i32>, !fir.dscope) -> (!fir.ref<i32>, !fir.ref<i32>)
    %1:2 = hlfir.declare %arg2(%arg3) {uniq_name = "b"} : (!fir.ref<!fir.array<?xi32>>, !fir.shape<1>) -> (!fir.box<!fir.array<?xi32>>, !fir.ref<!fir.array<?xi32>>)
    %2:2 = hlfir.declare %arg4(%arg5) storage(%arg6[4]) {uniq_name = "c"} : (!fir.ref<!fir.array<2xi32>>, !fir.shapeshift<1>, !fir.ref<!fir.array<16xi8>>) -> (!fir.box<!fir.array<2xi32>>, !fir.ref<!fir.array<2xi32>>)
    %3:2 = hlfir.declare %arg7 typeparams %arg8 {uniq_name = "d"} : (!fir.ref<!fir.char<1,?>>, index) -> (!fir.boxchar<1>, !fir.ref<!fir.char<1,?>>)
    %4:2 = hlfir.declare %arg9 skip_rebox {uniq_name = "e"} : (!fir.box<!fir.heap<!fir.array<?xi32>>>) -> (!fir.box<!fir.array<?xi32>>, !fir.box<!fir.array<?xi32>>)
    %5:2 = hlfir.declare %arg0 storage(%arg6[0]) {uniq_name = "f"} : (!fir.ref<i32>, !fir.ref<!fir.array<16xi8>>) -> (!fir.ref<i32>, !fir.ref<i32>)
    hlfir.assign %arg10 to %arg0 temporary_lhs : i32, !fir.ref<i32>
    hlfir.assign %arg11 to %arg12 realloc keep_lhs_len : !fir.boxchar<1>, !fir.ref<!fir.box<!fir.heap<!fir.char<1,?>>>>
    %6 = hlfir.null !fir.ref<none>
    %7:2 = hlfir.copy_in %arg13 to %arg14 : (!fir.box<!fir.array<?xi32>>, !fir.ref<!fir.box<!fir.heap<!fir.array<?xi32>>>>) -> (!fir.box<!fir.array<?xi32>>, i1)
    %8:2 = hlfir.copy_in %arg13 to %arg14 handle_optional %arg15 : (!fir.box<!fir.array<?xi32>>, !fir.ref<!fir.box<!fir.heap<!fir.array<?xi32>>>>, i1) -> (!fir.box<!fir.array<?xi32>>, i1)
    hlfir.copy_out %arg14, %arg15 : (!fir.ref<!fir.box<!fir.heap<!fir.array<?xi32>>>>, i1) -> ()
    hlfir.copy_out %arg14, %arg15 to %arg13 : (!fir.ref<!fir.box<!fir.heap<!fir.array<?xi32>>>>, i1, !fir.box<!fir.array<?xi32>>) -> ()
    return
  }
  func.func @designators(%arg0: !fir.box<!fir.array<?x?xi32>>, %arg1: index, %arg2: i32, %arg3: !fir.shape<1>, %arg4: !fir.ref<!fir.type<t{a:!fir.array<2xi32>,p:!fir.box<!fir.ptr<i32>>}>>, %arg5: !fir.boxchar<1>, %arg6: !fir.ref<complex<f32>>) {
    %0 = hlfir.designate %arg0 (%arg1:%arg1:%arg1, %arg2)  shape %arg3 : (!fir.box<!fir.array<?x?xi32>>, index, index, index, i32, !fir.shape<1>) -> !fir.box<!fir.array<?xi32>>
    %1 = hlfir.designate %arg4{"a"} <%arg3> (%arg1)  : (!fir.ref<!fir.type<t{a:!fir.array<2xi32>,p:!fir.box<!fir.ptr<i32>>}>>, !fir.shape<1>, index) -> !fir.ref<i32>
    %2 = hlfir.designate %arg4{"p"}   {fortran_attrs = #fir.var_attrs<pointer>} : (!fir.ref<!fir.type<t{a:!fir.array<2xi32>,p:!fir.box<!fir.ptr<i32>>}>>) -> !fir.ref<!fir.box<!fir.ptr<i32>>>
    %3 = hlfir.designate %arg5  substr %arg1, %arg1  typeparams %arg1 : (!fir.boxchar<1>, index, index, index) -> !fir.boxchar<1>
    %4 = hlfir.designate %arg6  imag : (!fir.ref<complex<f32>>) -> !fir.ref<f32>
    %5 = hlfir.designate %arg6  real : (!fir.ref<complex<f32>>) -> !fir.ref<f32>
    %6 = hlfir.parent_comp %arg4 : (!fir.ref<!fir.type<t{a:!fir.array<2xi32>,p:!fir.box<!fir.ptr<i32>>}>>) -> !fir.ref<!fir.type<u{x:i32}>>
    return
  }
  func.func @characters(%arg0: !fir.boxchar<1>, %arg1: !hlfir.expr<!fir.char<1,?>>, %arg2: index, %arg3: i1) {
    %0 = hlfir.concat %arg0, %arg1 len %arg2 : (!fir.boxchar<1>, !hlfir.expr<!fir.char<1,?>>, index) -> !hlfir.expr<!fir.char<1,?>>
    %1 = hlfir.char_extremum max, %arg0, %arg1 : (!fir.boxchar<1>, !hlfir.expr<!fir.char<1,?>>) -> !hlfir.expr<!fir.char<1,?>>
    %2 = hlfir.cmpchar slt %arg0 %arg1 : (!fir.boxchar<1>, !hlfir.expr<!fir.char<1,?>>) -> i1
    %3 = hlfir.char_trim %arg0 : (!fir.boxchar<1>) -> !hlfir.expr<!fir.char<1,?>>
    %4 = hlfir.index %arg0 in %arg1 back %arg3 : (!fir.boxchar<1>, !hlfir.expr<!fir.char<1,?>>, i1) -> i32
    %5 = hlfir.set_length %arg0 len %arg2 : (!fir.boxchar<1>, index) -> !hlfir.expr<!fir.char<1,?>>
    %6 = hlfir.get_length %arg1 : (!hlfir.expr<!fir.char<1,?>>) -> index
    return
  }
  func.func @reductions(%arg0: !hlfir.expr<?x!fir.logical<4>>, %arg1: !hlfir.expr<2x?x!fir.logical<4>>, %arg2: i32, %arg3: !fir.box<!fir.array<?x?xi32>>, %arg4: !fir.box<!fir.array<?xi32>>, %arg5: !hlfir.expr<?x!fir.char<1,?>>, %arg6: i1) {
    %0 = hlfir.all %arg0 : (!hlfir.expr<?x!fir.logical<4>>) -> !fir.logical<4>
    %1 = hlfir.any %arg1 dim %arg2 : (!hlfir.expr<2x?x!fir.logical<4>>, i32) -> !hlfir.expr<?x!fir.logical<4>>
    %2 = hlfir.count %arg0 : (!hlfir.expr<?x!fir.logical<4>>) -> i32
    %3 = hlfir.sum %arg3 dim %arg2 mask %arg1 {fastmath = #arith.fastmath<contract>} : (!fir.box<!fir.array<?x?xi32>>, i32, !hlfir.expr<2x?x!fir.logical<4>>) -> !hlfir.expr<?xi32>
    %4 = hlfir.product %arg4 : (!fir.box<!fir.array<?xi32>>) -> i32
    %5 = hlfir.maxval %arg5 : (!hlfir.expr<?x!fir.char<1,?>>) -> !hlfir.expr<!fir.char<1,?>>
    %6 = hlfir.minval %arg4 mask %arg6 : (!fir.box<!fir.array<?xi32>>, i1) -> i32
    %7 = hlfir.maxloc %arg3 mask %arg1 back %arg6 : (!fir.box<!fir.array<?x?xi32>>, !hlfir.expr<2x?x!fir.logical<4>>, i1) -> !hlfir.expr<2xi32>
    %8 = hlfir.minloc %arg4 dim %arg2 : (!fir.box<!fir.array<?xi32>>, i32) -> i32
    return
  }
  func.func @arrays(%arg0: !fir.box<!fir.array<?xi32>>, %arg1: !hlfir.expr<?xi32>, %arg2: !fir.box<!fir.array<?x?xi32>>, %arg3: i32, %arg4: !fir.ref<!fir.array<2xi32>>) {
    %0 = hlfir.dot_product %arg0 %arg1 : (!fir.box<!fir.array<?xi32>>, !hlfir.expr<?xi32>) -> i32
    %1 = hlfir.matmul %arg2 %arg0 : (!fir.box<!fir.array<?x?xi32>>, !fir.box<!fir.array<?xi32>>) -> !hlfir.expr<?xi32>
    %2 = hlfir.matmul_transpose %arg2 %arg0 : (!fir.box<!fir.array<?x?xi32>>, !fir.box<!fir.array<?xi32>>) -> !hlfir.expr<?xi32>
    %3 = hlfir.transpose %arg2 : (!fir.box<!fir.array<?x?xi32>>) -> !hlfir.expr<?x?xi32>
    %4 = hlfir.cshift %arg2 %arg0 dim %arg3 : (!fir.box<!fir.array<?x?xi32>>, !fir.box<!fir.array<?xi32>>, i32) -> !hlfir.expr<?x?xi32>
    %5 = hlfir.eoshift %arg0 %arg3 boundary %arg3 dim %arg3 : (!fir.box<!fir.array<?xi32>>, i32, i32, i32) -> !hlfir.expr<?xi32>
    %6 = hlfir.reshape %arg0 %arg4 pad %arg0 order %arg4 : (!fir.box<!fir.array<?xi32>>, !fir.ref<!fir.array<2xi32>>, !fir.box<!fir.array<?xi32>>, !fir.ref<!fir.array<2xi32>>) -> !hlfir.expr<?x?xi32>
    return
  }
  func.func @expressions(%arg0: !hlfir.expr<?xi32>, %arg1: !fir.shape<1>, %arg2: !hlfir.expr<!fir.char<1,?>>, %arg3: index, %arg4: !fir.ref<!fir.array<?xi32>>, %arg5: i1, %arg6: !fir.class<!fir.array<?xnone>>, %arg7: i32, %arg8: !hlfir.expr<!fir.type<u{x:i32}>>, %arg9: !hlfir.expr<?x!fir.char<1,?>>) {
    %0:3 = hlfir.associate %arg0(%arg1) {uniq_name = "a"} : (!hlfir.expr<?xi32>, !fir.shape<1>) -> (!fir.box<!fir.array<?xi32>>, !fir.ref<!fir.array<?xi32>>, i1)
    %1:3 = hlfir.associate %arg2 typeparams %arg3 {adapt.valuebyref} : (!hlfir.expr<!fir.char<1,?>>, index) -> (!fir.boxchar<1>, !fir.ref<!fir.char<1,?>>, i1)
    hlfir.end_associate %arg4, %arg5 : !fir.ref<!fir.array<?xi32>>, i1
    %2 = hlfir.as_expr %arg6 move %arg5 : (!fir.class<!fir.array<?xnone>>, i1) -> !hlfir.expr<?xnone?>
    %3 = hlfir.no_reassoc %arg7 : i32
    %4 = hlfir.elemental %arg1 unordered : (!fir.shape<1>) -> !hlfir.expr<?xi32> {
    ^bb0(%arg10: index):
      hlfir.yield_element %arg7 : i32
    }
    %5 = hlfir.elemental %arg1 mold %arg6 typeparams %arg3 : (!fir.shape<1>, !fir.class<!fir.array<?xnone>>, index) -> !hlfir.expr<?xnone?> {
    ^bb0(%arg10: index):
      hlfir.yield_element %arg8 : !hlfir.expr<!fir.type<u{x:i32}>>
    }
    %6 = hlfir.apply %arg9, %arg3 typeparams %arg3 : (!hlfir.expr<?x!fir.char<1,?>>, index, index) -> !hlfir.expr<!fir.char<1,?>>
    %7 = hlfir.eval_in_mem shape %arg1 : (!fir.shape<1>) -> !hlfir.expr<?xi32> {
    ^bb0(%arg10: !fir.ref<!fir.array<?xi32>>):
    }
    %8 = hlfir.eval_in_mem : () -> !hlfir.expr<!fir.type<u{x:i32}>> {
    ^bb0(%arg10: !fir.ref<!fir.type<u{x:i32}>>):
    }
    hlfir.destroy %arg0 : !hlfir.expr<?xi32>
    hlfir.destroy %arg8 finalize : !hlfir.expr<!fir.type<u{x:i32}>>
    %9 = hlfir.shape_of %arg0 : (!hlfir.expr<?xi32>) -> !fir.shape<1>
    %10 = hlfir.get_extent %arg1 {dim = 0 : index} : (!fir.shape<1>) -> index
    return
  }
  func.func @assignments(%arg0: !hlfir.expr<?xi32>, %arg1: !fir.shape<1>, %arg2: !fir.ref<i32>, %arg3: i32, %arg4: i1, %arg5: !hlfir.expr<?x!fir.logical<4>>) {
    hlfir.region_assign {
      hlfir.yield %arg0 : !hlfir.expr<?xi32> cleanup {
        hlfir.destroy %arg0 : !hlfir.expr<?xi32>
      }
    } to {
      hlfir.elemental_addr %arg1 unordered : !fir.shape<1> {
      ^bb0(%arg6: index):
        hlfir.yield %arg2 : !fir.ref<i32> 
      } cleanup {
        hlfir.destroy %arg0 : !hlfir.expr<?xi32>
      }
    }
    hlfir.region_assign {
      hlfir.yield %arg3 : i32 
    } to {
      hlfir.yield %arg2 : !fir.ref<i32> 
    } user_defined_assign  (%arg6: i32) to (%arg7: !fir.ref<i32>) {
      hlfir.assign %arg6 to %arg7 : i32, !fir.ref<i32>
    }
    hlfir.forall lb {
      hlfir.yield %arg3 : i32 
    } ub {
      hlfir.yield %arg3 : i32 
    } step {
      hlfir.yield %arg3 : i32 
    }  (%arg6: i32) {
      %0 = hlfir.forall_index "k" %arg6 : (i32) -> !fir.ref<i32>
      hlfir.forall_mask {
        hlfir.yield %arg4 : i1 
      } do {
        hlfir.region_assign {
          hlfir.yield %arg3 : i32 
        } to {
          hlfir.yield %arg2 : !fir.ref<i32> 
        }
      }
    }
    hlfir.where {
      %0 = hlfir.exactly_once : !hlfir.expr<?x!fir.logical<4>> {
        hlfir.yield %arg5 : !hlfir.expr<?x!fir.logical<4>> 
      }
      hlfir.yield %0 : !hlfir.expr<?x!fir.logical<4>> 
    } do {
      hlfir.elsewhere mask {
        hlfir.yield %arg5 : !hlfir.expr<?x!fir.logical<4>> 
      } do {
        hlfir.elsewhere do {
          hlfir.region_assign {
            hlfir.yield %arg3 : i32 
          } to {
            hlfir.yield %arg2 : !fir.ref<i32> 
          }
        }
      }
    }
    return
  }
}

