// RUN: xcuf-opt --split-input-file --verify-diagnostics --cg-rewrite %s

func.func @shape_argument(%a: !fir.ref<!fir.array<?xf32>>, %shape: !fir.shape<1>) {
  // expected-error@+1 {{needs a shape that comes from 'fir.shape' or its like}}
  %box = fir.embox %a(%shape) : (!fir.ref<!fir.array<?xf32>>, !fir.shape<1>) -> !fir.box<!fir.array<?xf32>>
  return
}

// -----

func.func @slice_argument(%a: !fir.box<!fir.array<?xf32>>, %slice: !fir.slice<1>) {
  // expected-error@+1 {{needs a slice that comes from 'fir.slice'}}
  %box = fir.rebox %a [%slice] : (!fir.box<!fir.array<?xf32>>, !fir.slice<1>) -> !fir.box<!fir.array<?xf32>>
  return
}

// -----

func.func @no_extent(%a: !fir.ref<!fir.array<?xf32>>) {
  // expected-error@+1 {{needs a shape for an array whose extents are not constant}}
  %box = fir.embox %a : (!fir.ref<!fir.array<?xf32>>) -> !fir.box<!fir.array<?xf32>>
  return
}
