// RUN: xcuf-opt --cfg-conversion %s | filecheck %s
// RUN: xcuf-opt --cfg-conversion="always-execute-loop-body=true set-nsw=false" %s | filecheck %s --check-prefix=OPTIONS

// The trips are counted beforehand. The results are the header's arguments.
func.func @do_loop(%first: index, %last: index, %step: index, %start: f32) -> (index, f32) {
  %final, %sum = fir.do_loop %i = %first to %last step %step iter_args(%x = %start) -> (index, f32) {
    %y = arith.addf %x, %x : f32
    fir.result %i, %y : index, f32
  }
  return %final, %sum : index, f32
}
// CHECK-LABEL: func.func @do_loop
// CHECK-NEXT:   %[[SPAN:.*]] = arith.subi %arg1, %arg0
// CHECK-NEXT:   %[[MORE:.*]] = arith.addi %[[SPAN]], %arg2
// CHECK-NEXT:   %[[TRIPS:.*]] = arith.divsi %[[MORE]], %arg2
// CHECK-NEXT:   cf.br ^bb1(%arg0, %arg3, %[[TRIPS]] :
// CHECK-NEXT: ^bb1(%[[I:.*]]: index, %[[X:.*]]: f32, %[[LEFT:.*]]: index):
// CHECK:        %[[GOES_ON:.*]] = arith.cmpi sgt, %[[LEFT]],
// CHECK-NEXT:   cf.cond_br %[[GOES_ON]], ^bb2, ^bb3
// CHECK:        %[[Y:.*]] = arith.addf %[[X]], %[[X]]
// CHECK-NEXT:   %[[NEXT:.*]] = arith.addi %[[I]], %arg2 overflow<nsw>
// CHECK:        %[[FEWER:.*]] = arith.subi %[[LEFT]],
// CHECK-NEXT:   cf.br ^bb1(%[[NEXT]], %[[Y]], %[[FEWER]] :
// CHECK:        return %[[I]], %[[X]]

// OPTIONS-LABEL: func.func @do_loop
// OPTIONS:      %[[TRIPS:.*]] = arith.select
// OPTIONS-NEXT: cf.br ^bb1(%arg0, %arg3, %[[TRIPS]] :
// OPTIONS-NOT:  overflow

// A directive goes on the branch that closes the loop.
func.func @annotated(%n: index) {
  fir.do_loop %i = %n to %n step %n attributes {loopAnnotation = #llvm.loop_annotation<mustProgress = true>} {
  }
  return
}
// CHECK-LABEL: func.func @annotated
// CHECK: ^bb2:
// CHECK: cf.br ^bb1({{.*}}) {loop_annotation = #loop_annotation}

// The flag that the body yields is tested together with the bounds.
func.func @iterate_while(%first: index, %last: index, %step: index, %ok: i1, %stop: i1) -> i1 {
  %r = fir.iterate_while (%i = %first to %last step %step) and (%go = %ok) {
    fir.result %stop : i1
  }
  return %r : i1
}
// CHECK-LABEL: func.func @iterate_while
// CHECK-NEXT:   cf.br ^bb1(%arg0, %arg3 :
// CHECK-NEXT: ^bb1(%[[I:.*]]: index, %[[GO:.*]]: i1):
// CHECK:        arith.cmpi sle, %[[I]], %arg1
// CHECK:        arith.cmpi sle, %arg1, %[[I]]
// CHECK:        %[[IN_RANGE:.*]] = arith.ori
// CHECK-NEXT:   %[[BOTH:.*]] = arith.andi %[[GO]], %[[IN_RANGE]]
// CHECK-NEXT:   cf.cond_br %[[BOTH]], ^bb2, ^bb3
// CHECK:        cf.br ^bb1(%{{.*}}, %arg4 :
// CHECK:        return %[[GO]]

// The condition's operands go to the body, and are the results.
func.func @while(%start: i32, %limit: i32) -> i32 {
  %r = scf.while (%x = %start) : (i32) -> i32 {
    %less = arith.cmpi slt, %x, %limit : i32
    scf.condition(%less) %x : i32
  } do {
  ^bb0(%y: i32):
    %z = arith.addi %y, %y : i32
    scf.yield %z : i32
  }
  return %r : i32
}
// CHECK-LABEL: func.func @while
// CHECK: ^bb1(%[[X:.*]]: i32):
// CHECK:   cf.cond_br %{{.*}}, ^bb2(%[[X]] : i32), ^bb3
// CHECK:   %[[Z:.*]] = arith.addi
// CHECK:   cf.br ^bb1(%[[Z]] : i32)
// CHECK:   return %[[X]]
