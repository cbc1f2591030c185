// RUN: xcuf-opt --split-input-file --verify-diagnostics %s

func.func @f(%i: i32) {
  // expected-error@+1 {{barrier id is missing}}
  nvvm.barrier number_of_threads = %i
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{async_shared fence requires space attribute}}
  nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.shared>}
  return
}

// -----

func.func @f(%i: i32, %p: i1) {
  // expected-error@+1 {{vote.sync 'ballot' returns an i32}}
  %0 = nvvm.vote.sync ballot %i, %p -> i1
  return
}

// -----

func.func @f(%i: i32, %p: i1) {
  // expected-error@+1 {{vote.sync 'any', 'all' and 'uni' returns an i1}}
  %0 = nvvm.vote.sync any %i, %p -> i32
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error@+1 {{match.sync 'all' returns a two element struct}}
  %0 = nvvm.match.sync all %i, %i : i32 -> i32
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error@+1 {{expected return type to be of type 'i32' but got 'f32' instead}}
  %0 = nvvm.shfl.sync up %i, %i, %i, %i : i32 -> f32
  return
}

// -----

func.func @f(%a: !llvm.ptr<1>, %i: i32) {
  // expected-error@+1 {{operand #0 must be LLVM pointer in address space 0 or LLVM pointer in address space 3}}
  nvvm.mbarrier.init %a, %i : !llvm.ptr<1>, i32
  return
}

// -----

func.func @f(%a: !llvm.ptr<7>) {
  // expected-error@+1 {{mbarrier in shared_cluster space cannot return any value}}
  %0 = nvvm.mbarrier.arrive %a : !llvm.ptr<7> -> i64
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{result #0 must be LLVM dialect-compatible type, but got 'index'}}
  %0 = nvvm.read.ptx.sreg.tid.x : index
  return
}
