// RUN: xcuf-opt --mlir-print-debuginfo %s | filecheck %s

// An argument's location is spelled out, and its alias comes first. Those of ops come last, the
// inner ones before those that hold them. An op without a location has its place in this file.

func.func @f(%a: i32 loc("a.f90":1:14)) {
  %0 = arith.addi %a, %a : i32 loc(#defined_later)
  %1 = arith.addi %a, %a : i32 loc(callsite("name"("a.f90":3:1) at "a.f90":4:1 to :9))
  return
} loc("a.f90":1:1)
#defined_later = loc(fused<"why">["a.f90":2:1, "a.f90":2:1, unknown])

// CHECK:      #[[ARG:loc[0-9]*]] = loc("a.f90":1:14)
// CHECK:      func.func @f(%arg0: i32 loc("a.f90":1:14))
// CHECK-NEXT:   arith.addi {{.*}} loc(#[[FUSED:loc[0-9]*]])
// CHECK-NEXT:   arith.addi {{.*}} loc(#[[CALL:loc[0-9]*]])
// CHECK-NEXT:   return loc(#[[RETURN:loc[0-9]*]])
// CHECK:      #[[PART:loc[0-9]*]] = loc("a.f90":2:1)
// CHECK:      #[[RANGE:loc[0-9]*]] = loc("a.f90":4:1 to :9)
// CHECK:      #[[RETURN]] = loc("{{.*}}locations.mlir":9:3)
// CHECK:      #[[FUSED]] = loc(fused<"why">[#[[PART]]])
// CHECK:      #[[NAMED:loc[0-9]*]] = loc("name"(#loc{{[0-9]*}}))
// CHECK:      #[[CALL]] = loc(callsite(#[[NAMED]] at #[[RANGE]]))
