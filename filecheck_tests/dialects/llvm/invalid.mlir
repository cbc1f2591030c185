// RUN: xcuf-opt --split-input-file --verify-diagnostics %s

// expected-error @below {{invalid array element type}}
llvm.func @f(!llvm.array<1 x void>)

// -----

// expected-error @below {{invalid LLVM structure element type}}
llvm.func @f(!llvm.struct<(void)>)

// -----

// expected-error @below {{invalid function argument type}}
func.func private @f(!llvm.func<void (void)>)

// -----

// expected-error @below {{only allowed in a recursive struct}}
llvm.func @f(!llvm.struct<"a">)

// -----

// expected-error @below {{identified type already used with a different body}}
llvm.func @f(!llvm.struct<"a", (i8)>, !llvm.struct<"a", (i16)>)

// -----

// expected-error @below {{redeclaring defined struct as opaque}}
llvm.func @f(!llvm.struct<"a", (i8)>, !llvm.struct<"a", opaque>)

// -----

// expected-error @below {{duplicate or unknown struct parameter name: size}}
module attributes {x.a = #llvm.dereferenceable<size = 1>} {}

// -----

// expected-error @below {{struct is missing required parameter: bytes}}
module attributes {x.a = #llvm.dereferenceable<mayBeNull = true>} {}

// -----

// expected-error @below {{target features must start with '+' or '-'}}
module attributes {x.a = #llvm.target_features<["avx"]>} {}

// -----

llvm.func @f(%x: f32) {
  // expected-error @below {{operand #0 must be signless integer or LLVM dialect-compatible vector of signless integer, but got 'f32'}}
  %0 = llvm.add %x, %x : f32
  llvm.return
}

// -----

llvm.func @f(%i: i32) {
  // expected-error @below {{integer width of the output type is smaller or equal}}
  %0 = llvm.sext %i : i32 to i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{can only cast pointers from and to pointers}}
  %0 = llvm.bitcast %p : !llvm.ptr to i64
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{cannot cast pointers of different address spaces}}
  %0 = llvm.bitcast %p : !llvm.ptr to !llvm.ptr<1>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{expected integer type}}
  %0 = llvm.mlir.constant(1 : i32) : f32
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{attribute and type have different float semantics}}
  %0 = llvm.mlir.constant(1.0 : f32) : f64
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{expected array type of 2 i8 elements}}
  %0 = llvm.mlir.constant("ab") : !llvm.array<3 x i8>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{different number of elements: 3 vs. 2}}
  %0 = llvm.mlir.constant(dense<0> : vector<2xi8>) : vector<3xi8>
  llvm.return
}

// -----

llvm.func @f(%s: !llvm.struct<(i8)>) {
  // expected-error @below {{position out of bounds: 1}}
  %0 = llvm.extractvalue %s[1] : !llvm.struct<(i8)>
  llvm.return
}

// -----

llvm.func @f(%s: !llvm.struct<(i8)>) {
  // expected-error @below {{expected LLVM IR structure/array type}}
  %0 = llvm.extractvalue %s[0, 0] : !llvm.struct<(i8)>
  llvm.return
}

// -----

llvm.func @f(%s: !llvm.struct<(i8)>, %i: i32) {
  // expected-error @below {{Type mismatch: cannot insert}}
  %0 = "llvm.insertvalue"(%s, %i) <{position = array<i64: 0>}> : (!llvm.struct<(i8)>, i32) -> !llvm.struct<(i8)>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %i: i32) {
  // expected-error @below {{expected index 1 indexing a struct to be constant}}
  %0 = llvm.getelementptr %p[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8)>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{index 1 indexing a struct is out of bounds}}
  %0 = llvm.getelementptr %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8)>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{type 'i8' cannot be indexed (index #1)}}
  %0 = llvm.getelementptr %p[0, 0] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{expected alignment for atomic access}}
  %0 = llvm.load %p atomic acquire : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %i: i32) {
  // expected-error @below {{unsupported ordering 'acquire'}}
  llvm.store %i, %p atomic acquire {alignment = 4} : i32, !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %i: i32) {
  // expected-error @below {{expected LLVM IR floating point type}}
  %0 = llvm.atomicrmw fadd %p, %i seq_cst : !llvm.ptr, i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %i: i32) {
  // expected-error @below {{expected at least 'monotonic' ordering}}
  %0 = llvm.atomicrmw add %p, %i unordered : !llvm.ptr, i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %i: i32) {
  // expected-error @below {{failure ordering cannot be 'release' or 'acq_rel'}}
  %0 = llvm.cmpxchg %p, %i, %i seq_cst release : !llvm.ptr, i32
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{can be given only acquire, release, acq_rel, and seq_cst orderings}}
  llvm.fence monotonic
  llvm.return
}

// -----

llvm.func @f(%i: i32) {
  // expected-error @below {{type mismatch for bb argument #0 of successor #0}}
  llvm.br ^next(%i : i32)
^next(%x: i64):
  llvm.return
}

// -----

llvm.func @f(%c: i1) {
  // expected-error @below {{expects number of branch weights to match number of successors: 1 vs 2}}
  llvm.cond_br %c weights([1]), ^next, ^next
^next:
  llvm.return
}

// -----

llvm.func @f(%i: i32) {
  // expected-error @below {{expected no operands}}
  llvm.return %i : i32
}

// -----

llvm.func @f() {
  // expected-error @below {{'g' does not reference a symbol in the current scope}}
  llvm.call @g() : () -> ()
  llvm.return
}

// -----

func.func private @g()
llvm.func @f() {
  // expected-error @below {{'g' does not reference a valid LLVM function}}
  llvm.call @g() : () -> ()
  llvm.return
}

// -----

llvm.func @g(i64) -> i32
llvm.func @f() {
  // expected-error @below {{incorrect number of operands (0) for callee (expecting: 1)}}
  %0 = llvm.call @g() : () -> i32
  llvm.return
}

// -----

llvm.func @g(i64) -> i32
llvm.func @f(%i: i32) {
  // expected-error @below {{operand type mismatch for operand 0: 'i32' != 'i64'}}
  %0 = llvm.call @g(%i) : (i32) -> i32
  llvm.return
}

// -----

llvm.func @g(i64) -> i32
llvm.func @f(%n: i64) {
  // expected-error @below {{expected function call to produce a value}}
  llvm.call @g(%n) : (i64) -> ()
  llvm.return
}

// -----

llvm.func @g(...)
llvm.func @f() {
  // expected-error @below {{missing var_callee_type attribute for vararg call}}
  llvm.call @g() : () -> ()
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{intrinsic name must start with 'llvm.'}}
  llvm.call_intrinsic "sqrt"() : () -> ()
  llvm.return
}

// -----

llvm.func @f(%i: i32) {
  // expected-error @below {{operand #0 must be floating point LLVM type}}
  %0 = llvm.intr.sqrt(%i) : (i32) -> i32
  llvm.return
}

// -----

// expected-error @below {{external functions must have 'external' or 'extern_weak' linkage}}
llvm.func internal @f()

// -----

// expected-error @below {{expected zero or one function result}}
llvm.func @f() -> (i8, i8)

// -----

// expected-error @below {{"llvm.noalias" attribute attached to non-pointer LLVM type}}
llvm.func @f(i8 {llvm.noalias})

// -----

// expected-error @below {{expected comdat symbol}}
llvm.func @f() comdat(@table::@f)

// -----

llvm.comdat @table {
  // expected-error @below {{only comdat selector symbols can appear in a comdat region}}
  llvm.func @f()
}

// -----

// expected-error @below {{requires an i8 array type of the length equal}}
llvm.mlir.global @g("ab") : !llvm.array<3 x i8>

// -----

// expected-error @below {{expected zero value for 'common' linkage}}
llvm.mlir.global common @g(1 : i8) : i8

// -----

// expected-error @below {{alignment attribute is not a power of 2}}
llvm.mlir.global @g() {alignment = 3} : i8

// -----

// expected-error @below {{initializer region type 'i16' does not match global type 'i8'}}
llvm.mlir.global @g() : i8 {
  %0 = llvm.mlir.zero : i16
  llvm.return %0 : i16
}

// -----

llvm.mlir.global @g() : i8 {
  %0 = llvm.mlir.zero : !llvm.ptr
// expected-error @below {{ops with side effects not allowed in global initializers}}
  %1 = llvm.load %0 : !llvm.ptr -> i8
  llvm.return %1 : i8
}

// -----

llvm.func @f() {
  // expected-error @below {{must reference a global defined by}}
  %0 = llvm.mlir.addressof @g : !llvm.ptr
  llvm.return
}

// -----

llvm.mlir.global @g() {addr_space = 3 : i32} : i8
llvm.func @f() {
  // expected-error @below {{pointer address space must match address space of the referenced global}}
  %0 = llvm.mlir.addressof @g : !llvm.ptr
  llvm.return
}

// -----

// expected-error @below {{must have the same number of elements}}
llvm.mlir.global_ctors ctors = [], priorities = [0 : i32], data = []

// -----

llvm.func @f()
// expected-error @below {{'f' does not have a definition}}
llvm.mlir.global_ctors ctors = [@f], priorities = [0 : i32], data = [#llvm.zero]

// -----

llvm.func @f(%v: vector<2xi32>) {
  // expected-error @below {{requires the same element type for all operands and results}}
  %0 = "llvm.intr.vector.reduce.add"(%v) : (vector<2xi32>) -> i64
  llvm.return
}

// -----

llvm.func @f(%x: f32) {
  // expected-error @below {{struct}}
  %0 = llvm.intr.sincos(%x) : (f32) -> !llvm.struct<(f32, f64)>
  llvm.return
}
