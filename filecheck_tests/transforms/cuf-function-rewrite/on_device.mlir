// RUN: xcuf-opt --cuf-function-rewrite %s | filecheck %s

// CHECK-LABEL: func.func @host_form
// CHECK-NEXT:    %[[ANSWER:.*]] = arith.constant false
// CHECK-NEXT:    %[[LOGICAL:.*]] = fir.convert %[[ANSWER]]
// CHECK-NEXT:    return %[[LOGICAL]]
func.func @host_form() -> !fir.logical<4> attributes {cuf.proc_attr = #cuf.cuda_proc<host_device>} {
  %answer = fir.call @on_device() : () -> !fir.logical<4>
  return %answer : !fir.logical<4>
}

// A device procedure is device code before it moves, too. A condition takes the constant itself.
// CHECK-LABEL: func.func @not_yet_moved
// CHECK-NEXT:    %[[ANSWER:.*]] = arith.constant true
// CHECK-NEXT:    return %[[ANSWER]]
func.func @not_yet_moved() -> i1 attributes {cuf.proc_attr = #cuf.cuda_proc<device>} {
  %answer = fir.call @on_device() : () -> !fir.logical<4>
  %condition = fir.convert %answer : (!fir.logical<4>) -> i1
  return %condition : i1
}
