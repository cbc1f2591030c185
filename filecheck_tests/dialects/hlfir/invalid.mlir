// RUN: xcuf-opt --split-input-file --verify-diagnostics %s

func.func @f(%r: !fir.ref<i32>) {
  // expected-error@+1 {{second result type must match input memref type}}
  %0:2 = hlfir.declare %r {uniq_name = "a"} : (!fir.ref<i32>) -> (!fir.ref<i32>, !fir.ref<!fir.array<2xi32>>)
  return
}

// -----

func.func @f(%fixed: !fir.ref<!fir.array<2xi32>>, %ss: !fir.shapeshift<1>) {
  // expected-error@+1 {{first result type is inconsistent with variable properties}}
  %0:2 = hlfir.declare %fixed(%ss) {uniq_name = "a"} : (!fir.ref<!fir.array<2xi32>>, !fir.shapeshift<1>) -> (!fir.ref<!fir.array<2xi32>>, !fir.ref<!fir.array<2xi32>>)
  return
}

// -----

func.func @f(%r: !fir.ref<i32>) {
  // expected-error@+1 {{skip_rebox attribute must only be set when the input is a box}}
  %0:2 = hlfir.declare %r skip_rebox {uniq_name = "a"} : (!fir.ref<i32>) -> (!fir.ref<i32>, !fir.ref<i32>)
  return
}

// -----

func.func @f(%rs: !fir.ref<!fir.char<1,?>>) {
  // expected-error@+1 {{must be provided exactly one type parameter}}
  %0:2 = hlfir.declare %rs {uniq_name = "a"} : (!fir.ref<!fir.char<1,?>>) -> (!fir.boxchar<1>, !fir.ref<!fir.char<1,?>>)
  return
}

// -----

func.func @f(%raw: !fir.ref<!fir.array<?xi32>>, %sh2: !fir.shape<2>) {
  // expected-error@+1 {{has conflicting shape and base operand ranks}}
  %0:2 = hlfir.declare %raw(%sh2) {uniq_name = "a"} : (!fir.ref<!fir.array<?xi32>>, !fir.shape<2>) -> (!fir.box<!fir.array<?xi32>>, !fir.ref<!fir.array<?xi32>>)
  return
}

// -----

func.func @f(%n: i32, %raw: !fir.ref<!fir.array<?xi32>>) {
  // expected-error@+1 {{operand #1 must be any HLFIR variable type}}
  hlfir.assign %n to %raw : i32, !fir.ref<!fir.array<?xi32>>
  return
}

// -----

func.func @f(%n: i32, %v: !fir.box<!fir.array<?xi32>>) {
  // expected-error@+1 {{lhs must be an allocatable when `realloc` is set}}
  hlfir.assign %n to %v realloc : i32, !fir.box<!fir.array<?xi32>>
  return
}

// -----

func.func @f(%n: i32, %al: !fir.ref<!fir.box<!fir.heap<!fir.array<?xi32>>>>) {
  // expected-error@+1 {{lhs must be a character allocatable}}
  hlfir.assign %n to %al realloc keep_lhs_len : i32, !fir.ref<!fir.box<!fir.heap<!fir.array<?xi32>>>>
  return
}

// -----

func.func @f(%r: !fir.ref<i32>) {
  // expected-error@+1 {{component must be provided only when the memref is a derived type}}
  %0 = hlfir.designate %r{"a"} : (!fir.ref<i32>) -> !fir.ref<i32>
  return
}

// -----

func.func @f(%t: !fir.ref<!fir.type<t{a:!fir.array<2xi32>,p:!fir.box<!fir.ptr<i32>>}>>) {
  // expected-error@+1 {{component "b" is not a component of memref element type}}
  %0 = hlfir.designate %t{"b"} : (!fir.ref<!fir.type<t{a:!fir.array<2xi32>,p:!fir.box<!fir.ptr<i32>>}>>) -> !fir.ref<i32>
  return
}

// -----

func.func @f(%t: !fir.ref<!fir.type<t{a:!fir.array<2xi32>,p:!fir.box<!fir.ptr<i32>>}>>, %i: index) {
  // expected-error@+1 {{component_shape must be provided when indexing a component}}
  %0 = hlfir.designate %t{"a"} (%i) : (!fir.ref<!fir.type<t{a:!fir.array<2xi32>,p:!fir.box<!fir.ptr<i32>>}>>, index) -> !fir.ref<i32>
  return
}

// -----

func.func @f(%m: !fir.box<!fir.array<?x?xi32>>, %i: index) {
  // expected-error@+1 {{indices number must match memref rank}}
  %0 = hlfir.designate %m (%i) : (!fir.box<!fir.array<?x?xi32>>, index) -> !fir.ref<i32>
  return
}

// -----

func.func @f(%r: !fir.ref<i32>, %i: index) {
  // expected-error@+1 {{must have character type if substring indices are provided}}
  %0 = hlfir.designate %r substr %i, %i : (!fir.ref<i32>, index, index) -> !fir.ref<i32>
  return
}

// -----

func.func @f(%r: !fir.ref<i32>) {
  // expected-error@+1 {{must have complex type if complex_part is provided}}
  %0 = hlfir.designate %r imag : (!fir.ref<i32>) -> !fir.ref<i32>
  return
}

// -----

func.func @f(%v: !fir.box<!fir.array<?xi32>>, %i: index) {
  // expected-error@+1 {{expected rank 1}}
  %0 = hlfir.designate %v (%i:%i:%i) : (!fir.box<!fir.array<?xi32>>, index, index, index) -> !fir.ref<i32>
  return
}

// -----

func.func @f(%v: !fir.box<!fir.array<?xi32>>, %i: index) {
  // expected-error@+1 {{result element type is not consistent with operands}}
  %0 = hlfir.designate %v (%i) : (!fir.box<!fir.array<?xi32>>, index) -> !fir.ref<complex<f32>>
  return
}

// -----

func.func @f(%v: !fir.box<!fir.array<?xi32>>, %i: index) {
  // expected-error@+1 {{shape must be provided if and only if the result is an array}}
  %0 = hlfir.designate %v (%i:%i:%i) : (!fir.box<!fir.array<?xi32>>, index, index, index) -> !fir.box<!fir.array<?xi32>>
  return
}

// -----

func.func @f(%v: !fir.box<!fir.array<?xi32>>, %i: index, %sh: !fir.shape<1>) {
  // expected-error@+1 {{result type must only be a box address type}}
  %0 = hlfir.designate %v (%i:%i:%i) shape %sh : (!fir.box<!fir.array<?xi32>>, index, index, index, !fir.shape<1>) -> !fir.ref<!fir.box<!fir.heap<!fir.array<?xi32>>>>
  return
}

// -----

func.func @f(%s: !fir.boxchar<1>, %i: index) {
  // expected-error@+1 {{must be provided one length parameter}}
  %0 = hlfir.designate %s substr %i, %i : (!fir.boxchar<1>, index, index) -> !fir.boxchar<1>
  return
}

// -----

func.func @f(%r: !fir.ref<i32>) {
  // expected-error@+1 {{result type and input type must be derived types}}
  %0 = hlfir.parent_comp %r : (!fir.ref<i32>) -> !fir.ref<i32>
  return
}

// -----

func.func @f(%s: !fir.boxchar<1>, %i: index) {
  // expected-error@+1 {{must be provided at least two string operands}}
  %0 = hlfir.concat %s len %i : (!fir.boxchar<1>, index) -> !hlfir.expr<!fir.char<1,?>>
  return
}

// -----

func.func @f(%s: !fir.boxchar<1>, %s4: !fir.boxchar<4>) {
  // expected-error@+1 {{strings must have the same KIND as the result type}}
  %0 = hlfir.char_extremum min, %s, %s4 : (!fir.boxchar<1>, !fir.boxchar<4>) -> !hlfir.expr<!fir.char<1,?>>
  return
}

// -----

func.func @f(%s: !fir.boxchar<1>) {
  // expected-error@+1 {{expected signed predicate}}
  %0 = hlfir.cmpchar ult %s %s : (!fir.boxchar<1>, !fir.boxchar<1>) -> i1
  return
}

// -----

func.func @f(%s: !fir.boxchar<1>, %s4: !fir.boxchar<4>) {
  // expected-error@+1 {{character arguments must have the same KIND}}
  %0 = hlfir.index %s in %s4 : (!fir.boxchar<1>, !fir.boxchar<4>) -> i32
  return
}

// -----

func.func @f(%v: !fir.box<!fir.array<?xi32>>) {
  // expected-error@+1 {{operand #0 must be any array-like object containing logicals}}
  %0 = hlfir.all %v : (!fir.box<!fir.array<?xi32>>) -> !fir.logical<4>
  return
}

// -----

func.func @f(%lv: !hlfir.expr<?x!fir.logical<4>>) {
  // expected-error@+1 {{result must be of logical type}}
  %0 = hlfir.any %lv : (!hlfir.expr<?x!fir.logical<4>>) -> i32
  return
}

// -----

func.func @f(%lv: !hlfir.expr<?x!fir.logical<4>>) {
  // expected-error@+1 {{result must be of numerical array type}}
  %0 = hlfir.count %lv : (!hlfir.expr<?x!fir.logical<4>>) -> !hlfir.expr<?xi32>
  return
}

// -----

func.func @f(%m: !fir.box<!fir.array<?x?xi32>>, %lv: !hlfir.expr<?x!fir.logical<4>>) {
  // expected-error@+1 {{MASK must be conformable to ARRAY}}
  %0 = hlfir.sum %m mask %lv : (!fir.box<!fir.array<?x?xi32>>, !hlfir.expr<?x!fir.logical<4>>) -> i32
  return
}

// -----

func.func @f(%m: !fir.box<!fir.array<?x?xi32>>, %n: i32) {
  // expected-error@+1 {{result rank must be one less than ARRAY}}
  %0 = hlfir.sum %m dim %n : (!fir.box<!fir.array<?x?xi32>>, i32) -> !hlfir.expr<?x?xi32>
  return
}

// -----

func.func @f(%sv: !hlfir.expr<?x!fir.char<1,?>>) {
  // expected-error@+1 {{result must be scalar character}}
  %0 = hlfir.maxval %sv : (!hlfir.expr<?x!fir.char<1,?>>) -> !hlfir.expr<?x!fir.char<1,?>>
  return
}

// -----

func.func @f(%v: !fir.box<!fir.array<?xi32>>, %n: i32) {
  // expected-error@+1 {{result must be scalar integer}}
  %0 = hlfir.minloc %v dim %n : (!fir.box<!fir.array<?xi32>>, i32) -> !hlfir.expr<?xi32>
  return
}

// -----

func.func @f(%v: !fir.box<!fir.array<?xi32>>) {
  // expected-error@+1 {{result must have integer elements}}
  %0 = hlfir.maxloc %v : (!fir.box<!fir.array<?xi32>>) -> !hlfir.expr<3xf32>
  return
}

// -----

func.func @f(%m: !fir.box<!fir.array<?x?xi32>>, %v: !fir.box<!fir.array<?xi32>>) {
  // expected-error@+1 {{both arrays must have rank 1}}
  %0 = hlfir.dot_product %m %v : (!fir.box<!fir.array<?x?xi32>>, !fir.box<!fir.array<?xi32>>) -> i32
  return
}

// -----

func.func @f(%v: !fir.box<!fir.array<?xi32>>) {
  // expected-error@+1 {{at least one array must have rank 2}}
  %0 = hlfir.matmul %v %v : (!fir.box<!fir.array<?xi32>>, !fir.box<!fir.array<?xi32>>) -> !hlfir.expr<?xi32>
  return
}

// -----

func.func @f(%m: !fir.box<!fir.array<?x?xi32>>, %lv: !hlfir.expr<?x!fir.logical<4>>) {
  // expected-error@+1 {{if one array is logical, so should the other be}}
  %0 = hlfir.matmul %m %lv : (!fir.box<!fir.array<?x?xi32>>, !hlfir.expr<?x!fir.logical<4>>) -> !hlfir.expr<?xi32>
  return
}

// -----

func.func @f(%v: !fir.box<!fir.array<?xi32>>) {
  // expected-error@+1 {{input and output arrays should have rank 2}}
  %0 = hlfir.transpose %v : (!fir.box<!fir.array<?xi32>>) -> !hlfir.expr<?xi32>
  return
}

// -----

func.func @f(%fixed: !fir.ref<!fir.array<2xi32>>, %n: i32) {
  // expected-error@+1 {{output array's shape conflicts with the input array's shape}}
  %0 = hlfir.cshift %fixed %n : (!fir.ref<!fir.array<2xi32>>, i32) -> !hlfir.expr<3xi32>
  return
}

// -----

func.func @f(%v: !fir.box<!fir.array<?xi32>>) {
  // expected-error@+1 {{SHIFT's rank must be 1 less than the input array's rank}}
  %0 = hlfir.cshift %v %v : (!fir.box<!fir.array<?xi32>>, !fir.box<!fir.array<?xi32>>) -> !hlfir.expr<?xi32>
  return
}

// -----

func.func @f(%v: !fir.box<!fir.array<?xi32>>, %n: i32, %z: !fir.ref<complex<f32>>) {
  // expected-error@+1 {{ARRAY and BOUNDARY operands must have the same element type}}
  %0 = hlfir.eoshift %v %n boundary %z : (!fir.box<!fir.array<?xi32>>, i32, !fir.ref<complex<f32>>) -> !hlfir.expr<?xi32>
  return
}

// -----

func.func @f(%v: !fir.box<!fir.array<?xi32>>) {
  // expected-error@+1 {{SHAPE must have known size}}
  %0 = hlfir.reshape %v %v : (!fir.box<!fir.array<?xi32>>, !fir.box<!fir.array<?xi32>>) -> !hlfir.expr<?xi32>
  return
}

// -----

func.func @f(%v: !fir.box<!fir.array<?xi32>>, %fixed: !fir.ref<!fir.array<2xi32>>) {
  // expected-error@+1 {{SHAPE's extent must match the result rank}}
  %0 = hlfir.reshape %v %fixed : (!fir.box<!fir.array<?xi32>>, !fir.ref<!fir.array<2xi32>>) -> !hlfir.expr<?xi32>
  return
}

// -----

func.func @f(%rawrec: !fir.ref<!fir.array<?x!fir.type<w{a:!fir.box<!fir.heap<i32>>}>>>, %c: i1) {
  // expected-error@+1 {{must have var operand that is a Fortran entity}}
  hlfir.end_associate %rawrec, %c : !fir.ref<!fir.array<?x!fir.type<w{a:!fir.box<!fir.heap<i32>>}>>>, i1
  return
}

// -----

func.func @f(%sh: !fir.shape<1>, %poly: !fir.class<!fir.array<?xnone>>, %n: i32) {
  // expected-error@+1 {{result must be polymorphic when mold is present}}
  %0 = hlfir.elemental %sh mold %poly : (!fir.shape<1>, !fir.class<!fir.array<?xnone>>) -> !hlfir.expr<?xi32> {
^bb0(%k: index):
    hlfir.yield_element %n : i32
  }
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{`shape` rank must match the result rank}}
  %0 = hlfir.eval_in_mem : () -> !hlfir.expr<?xi32> {
^bb0(%k: !fir.ref<!fir.array<?xi32>>):
  }
  return
}

// -----

func.func @f(%e: !hlfir.expr<?xi32>) {
  // expected-error@+1 {{the element type must be finalizable}}
  hlfir.destroy %e finalize : !hlfir.expr<?xi32>
  return
}

// -----

func.func @f(%e: !hlfir.expr<?xi32>) {
  // expected-error@+1 {{result rank and expr rank do not match}}
  %0 = hlfir.shape_of %e : (!hlfir.expr<?xi32>) -> !fir.shape<2>
  return
}

// -----

func.func @f(%sh: !fir.shape<1>) {
  // expected-error@+1 {{dimension index out of bounds}}
  %0 = hlfir.get_extent %sh {dim = 1 : index} : (!fir.shape<1>) -> index
  return
}

// -----

func.func @f(%n: i32) {
  // expected-error@+1 {{right-hand side region must be terminated by an hlfir.yield}}
  hlfir.region_assign { "fir.end"() : () -> () } to { hlfir.yield %n : i32 }
  return
}

// -----

func.func @f(%n: i32, %sh: !fir.shape<1>, %r: !fir.ref<i32>) {
  hlfir.region_assign { hlfir.yield %n : i32 } to {
    // expected-error@+1 {{body number of indices must match shape rank}}
    hlfir.elemental_addr %sh : !fir.shape<1> { hlfir.yield %r : !fir.ref<i32> }
  }
  return
}

// -----

func.func @f(%r: !fir.ref<i32>, %n: i32) {
  // expected-error@+1 {{single block region that yields an integer scalar value}}
  hlfir.forall lb { hlfir.yield %r : !fir.ref<i32> } ub { hlfir.yield %n : i32 } (%k: i32) {}
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error@+1 {{must be inside the body region of an hlfir.forall}}
  hlfir.forall_mask { hlfir.yield %c : i1 } do {}
  return
}

// -----

func.func @f(%n: i32) {
  // expected-error@+1 {{mask region must yield a logical array}}
  hlfir.where { hlfir.yield %n : i32 } do {}
  return
}

// -----

func.func @f(%lv: !hlfir.expr<?x!fir.logical<4>>, %e: !hlfir.expr<?xi32>) {
  // expected-error@+1 {{body region must only contain OrderedAssignmentTreeOpInterface}}
  hlfir.where { hlfir.yield %lv : !hlfir.expr<?x!fir.logical<4>> } do { hlfir.destroy %e : !hlfir.expr<?xi32> }
  return
}
