// RUN: xcuf-opt --split-input-file --verify-diagnostics %s

func.func @f() {
  // expected-error@+1 {{invalid type for allocation}}
  %0 = fir.alloca !fir.array<?xf32>
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{LEN params do not correspond to type}}
  %0 = fir.allocmem !fir.char<1,?>
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{invalid allocate type}}
  %0 = fir.alloca !fir.ref<i32>
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{cannot build a reference to type}}
  %0 = fir.undefined !fir.ref<!fir.ref<i32>>
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{invalid element type}}
  %0 = fir.undefined !fir.box<!fir.box<i32>>
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{duplicate member name}}
  %0 = fir.undefined !fir.type<t{a:i32,a:f32}>
  return
}

// -----

func.func @f(%t: !fir.type<t{a:i32}>) {
  // expected-error@+1 {{cannot redefine record type members}}
  %0 = fir.undefined !fir.type<t{b:i32}>
  return
}

// -----

func.func @f(%n: i32) {
  // expected-error@+1 {{must be any reference}}
  %0 = fir.load %n : i32
  return
}

// -----

func.func @f(%n: i64, %r: !fir.ref<i32>) {
  // expected-error@+1 {{store value type must match memory reference type}}
  "fir.store"(%n, %r) : (i64, !fir.ref<i32>) -> ()
  return
}

// -----

func.func @f(%a: !fir.ref<!fir.array<?xf32>>) {
  // expected-error@+1 {{constant size}}
  fir.copy %a to %a : !fir.ref<!fir.array<?xf32>>, !fir.ref<!fir.array<?xf32>>
  return
}

// -----

func.func @f(%n: i32, %s: !fir.ref<!fir.char<1,?>>) {
  // expected-error@+1 {{buffers must have different KIND values}}
  fir.char_convert %s for %n to %s : !fir.ref<!fir.char<1,?>>, i32, !fir.ref<!fir.char<1,?>>
  return
}

// -----

func.func @f(%v: !fir.type<t{a:i32}>, %r: !fir.ref<i32>) {
  // expected-error@+1 {{value type must match memory reference type}}
  fir.save_result %v to %r : !fir.type<t{a:i32}>, !fir.ref<i32>
  return
}

// -----

func.func @f(%s: !fir.ref<!fir.char<1,?>>) {
  // expected-error@+1 {{exactly one type parameter}}
  %0 = fir.declare %s {uniq_name = "s"} : (!fir.ref<!fir.char<1,?>>) -> !fir.ref<!fir.char<1,?>>
  return
}

// -----

func.func @f(%b: !fir.box<!fir.array<?xf32>>, %s: !fir.shift<2>) {
  // expected-error@+1 {{has conflicting shape and base operand ranks}}
  %0 = fir.declare %b(%s) {uniq_name = "b"} : (!fir.box<!fir.array<?xf32>>, !fir.shift<2>) -> !fir.box<!fir.array<?xf32>>
  return
}

// -----

func.func @f(%r: !fir.ref<i32>) {
  // expected-error@+1 {{storage must be a vector}}
  %0 = fir.declare %r storage(%r[0]) {uniq_name = "r"} : (!fir.ref<i32>, !fir.ref<i32>) -> !fir.ref<i32>
  return
}

// -----

func.func @f(%b: !fir.box<!fir.array<?xf32>>) {
  // expected-error@+1 {{invalid for 1D arrays}}
  %0 = fir.pack_array %b heap innermost : (!fir.box<!fir.array<?xf32>>) -> !fir.box<!fir.array<?xf32>>
  return
}

// -----

func.func @f(%b: !fir.box<!fir.array<?xf32>>) {
  %0 = fir.pack_array %b heap whole : (!fir.box<!fir.array<?xf32>>) -> !fir.box<!fir.array<?xf32>>
  // expected-error@+1 {{uses different memory for the temporary}}
  fir.unpack_array %0 to %b stack : !fir.box<!fir.array<?xf32>>
  return
}

// -----

func.func @f(%l: !fir.logical<4>) {
  // expected-error@+1 {{invalid type conversion}}
  %0 = fir.convert %l : (!fir.logical<4>) -> !fir.ref<i32>
  return
}

// -----

func.func @f(%r: !fir.ref<i32>) {
  // expected-error@+1 {{types must be identical except for volatility}}
  %0 = fir.volatile_cast %r : (!fir.ref<i32>) -> !fir.ref<f32, volatile>
  return
}

// -----

func.func @f(%a: !fir.array<2x2xi32>, %n: i32) {
  // expected-error@+1 {{empty range}}
  %0 = fir.insert_on_range %a, %n from (0, 1) to (1, 0) : (!fir.array<2x2xi32>, i32) -> !fir.array<2x2xi32>
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{values in initializer must be integers}}
  %0 = fir.string_lit [1.0](1) : !fir.char<2>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error@+1 {{must be any floating point complex type}}
  %0 = fir.addc %x, %x : f32
  return
}

// -----

func.func @f(%c: !fir.class<!fir.type<t{a:i32}>>, %n: i32) {
  // expected-error@+1 {{pass_arg_pos must be a polymorphic operand}}
  fir.dispatch "m"(%c : !fir.class<!fir.type<t{a:i32}>>) (%n : i32) {pass_arg_pos = 0 : i32}
  return
}

// -----

func.func @f(%n: index) {
  // expected-error@+1 {{shape type rank mismatch}}
  %0 = fir.shape %n : (index) -> !fir.shape<2>
  return
}

// -----

func.func @f(%n: index) {
  // expected-error@+1 {{requires a multiple of 2 args}}
  %0 = fir.shape_shift %n, %n, %n : (index, index, index) -> !fir.shapeshift<1>
  return
}

// -----

func.func @f(%n: index) {
  // expected-error@+1 {{incorrect number of args for triple}}
  %0 = fir.slice %n, %n : (index, index) -> !fir.slice<1>
  return
}

// -----

func.func @f(%r: !fir.ref<i32>, %s: !fir.shape<1>) {
  // expected-error@+1 {{shape must not be provided for a scalar}}
  %0 = fir.embox %r(%s) : (!fir.ref<i32>, !fir.shape<1>) -> !fir.box<i32>
  return
}

// -----

func.func @f(%r: !fir.ref<!fir.char<1,2>>, %n: index) {
  // expected-error@+1 {{CHARACTER already has static LEN}}
  %0 = fir.embox %r typeparams %n : (!fir.ref<!fir.char<1,2>>, index) -> !fir.box<!fir.char<1,?>>
  return
}

// -----

func.func @f(%b: !fir.box<!fir.array<?xf32>>) {
  // expected-error@+1 {{element types must match for intrinsic types}}
  %0 = fir.rebox %b : (!fir.box<!fir.array<?xf32>>) -> !fir.box<!fir.array<?xi32>>
  return
}

// -----

func.func @f(%b: !fir.box<!fir.array<?xf32>>, %n: index) {
  %0 = fir.undefined index
  %1 = fir.slice %n, %0, %0 : (index, index, index) -> !fir.slice<1>
  // expected-error@+1 {{rank after applying slice operand must match}}
  %2 = fir.rebox %b [%1] : (!fir.box<!fir.array<?xf32>>, !fir.slice<1>) -> !fir.box<!fir.array<?xf32>>
  return
}

// -----

func.func @f(%r: !fir.ref<!fir.box<!fir.array<?xf32>>>) {
  // expected-error@+1 {{can only address derived_type field}}
  %0 = fir.box_offset %r derived_type : (!fir.ref<!fir.box<!fir.array<?xf32>>>) -> !fir.llvm_ptr<!fir.tdesc<f32>>
  return
}

// -----

func.func @f(%r: !fir.ref<!fir.type<t{a:i32}>>) {
  // expected-error@+1 {{field 'z' is not a component}}
  %0 = fir.coordinate_of %r, z : (!fir.ref<!fir.type<t{a:i32}>>) -> !fir.ref<i32>
  return
}

// -----

func.func @f(%r: !fir.ref<!fir.array<?xf32>>, %n: index) {
  // expected-error@+1 {{invalid parameters (too many)}}
  %0 = fir.coordinate_of %r, %n, %n : (!fir.ref<!fir.array<?xf32>>, index, index) -> !fir.ref<f32>
  return
}

// -----

func.func @f(%r: !fir.ref<!fir.array<?xf32>>, %s: !fir.shift<1>, %n: index) {
  // expected-error@+1 {{shift can only be provided with fir.box memref}}
  %0 = fir.array_coor %r(%s) %n : (!fir.ref<!fir.array<?xf32>>, !fir.shift<1>, index) -> !fir.ref<f32>
  return
}

// -----

func.func @f(%v: !fir.array<?xf32>, %n: index) {
  // expected-error@+1 {{argument #0 must be result of fir.array_load}}
  %0 = fir.array_fetch %v, %n : (!fir.array<?xf32>, index) -> f32
  return
}

// -----

func.func @f(%v: !fir.array<?xf32>, %n: index) {
  // expected-error@+1 {{merged value}}
  %0 = fir.array_update %v, %n, %n : (!fir.array<?xf32>, index, index) -> !fir.array<?xf32>
  return
}

// -----

func.func @f(%n: index) {
  // expected-error@+1 {{unordered loop has no final value}}
  %0 = fir.do_loop %i = %n to %n step %n unordered -> index {
    fir.result %i : index
  }
  return
}

// -----

func.func @f(%n: index) {
  fir.do_loop %i = %n to %n step %n {
    // expected-error@+1 {{parent of result must have same arity}}
    fir.result %i : index
  }
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error@+1 {{must have an else block if defining values}}
  %0 = fir.if %c -> (i1) {
    fir.result %c : i1
  }
  return
}

// -----

func.func @f(%n: index) {
  fir.do_concurrent {
    // expected-error@+1 {{different number of tuple elements}}
    fir.do_concurrent.loop (%i) = (%n, %n) to (%n) step (%n) {
    }
  }
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error@+1 {{must be an integer}}
  fir.select %x : f32 [unit, ^bb1]
^bb1:
  return
}

// -----

func.func @f(%n: i32) {
  // expected-error@+1 {{branch has 0 operands for successor #0}}
  fir.select_case %n : i32 [#fir.point, %n, ^bb1]
^bb1(%m: i32):
  return
}

// -----

func.func @f(%c: !fir.class<none>) {
  // expected-error@+1 {{default must be the last attribute}}
  fir.select_type %c : !fir.class<none> [unit, ^bb1, #fir.type_is<i32>, ^bb1]
^bb1:
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{expects parent op 'fir.type_info'}}
  fir.dt_entry "m", @f
  return
}

// -----

// expected-error@+1 {{expected a linkage}}
fir.global private @g : i32

// -----

// expected-error@+1 {{type must be a fir.type}}
fir.type_info @t : i32

// -----

// expected-error@+1 {{require at least a `copy` region}}
fir.local {type = local_init} @l : i32

// -----

// expected-error@+1 {{expects reduction region with two arguments}}
fir.declare_reduction @r : i32 init {
^bb0(%a: i32):
  fir.yield(%a : i32)
} combiner {
^bb0(%a: i32):
  fir.yield(%a : i32)
}
