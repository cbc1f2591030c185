// RUN: %roundtrip
// Every op, with each optional flag, and the names that constants give their results.
module {
  func.func @constants() {
    %true = arith.constant true
    %false = arith.constant false
    %c0 = arith.constant 0 : index
    %c-1 = arith.constant -1 : index
    %c1_i32 = arith.constant 1 : i32
    %c-128_i8 = arith.constant -128 : i8
    %c-1_i8 = arith.constant -1 : i8
    %c170141183460469231731687303715884105727_i128 = arith.constant 170141183460469231731687303715884105727 : i128
    %cst = arith.constant 1.500000e+00 : f16
    %cst_0 = arith.constant 1.000000e-01 : f32
    %cst_1 = arith.constant 0x7FF0000000000001 : f64
    %cst_2 = arith.constant 0.100000000000000005551 : f80
    %cst_3 = arith.constant 0.100000000000000005551115123125782702 : f128
    %cst_4 = arith.constant dense<[1, 2]> : vector<2xi32>
    %cst_5 = arith.constant dense<1.000000e+00> : vector<4096xf32>
    %c7_i64 = arith.constant {note} 7 : i64
    return
  }
  func.func @integers(%arg0: i32, %arg1: i32) {
    %0 = arith.addi %arg0, %arg1 : i32
    %1 = arith.subi %arg0, %arg1 : i32
    %2 = arith.muli %arg0, %arg1 : i32
    %3 = arith.shli %arg0, %arg1 : i32
    %4 = arith.divsi %arg0, %arg1 : i32
    %5 = arith.divui %arg0, %arg1 : i32
    %6 = arith.ceildivsi %arg0, %arg1 : i32
    %7 = arith.ceildivui %arg0, %arg1 : i32
    %8 = arith.floordivsi %arg0, %arg1 : i32
    %9 = arith.remsi %arg0, %arg1 : i32
    %10 = arith.remui %arg0, %arg1 : i32
    %11 = arith.andi %arg0, %arg1 : i32
    %12 = arith.ori %arg0, %arg1 : i32
    %13 = arith.xori %arg0, %arg1 : i32
    %14 = arith.shrsi %arg0, %arg1 : i32
    %15 = arith.shrui %arg0, %arg1 : i32
    %16 = arith.maxsi %arg0, %arg1 : i32
    %17 = arith.maxui %arg0, %arg1 : i32
    %18 = arith.minsi %arg0, %arg1 : i32
    %19 = arith.minui %arg0, %arg1 : i32
    %low, %high = arith.mulsi_extended %arg0, %arg1 : i32
    %low_0, %high_1 = arith.mului_extended %arg0, %arg1 : i32
    %sum, %overflow = arith.addui_extended %arg0, %arg1 : i32, i1
    %20 = arith.addi %arg0, %arg1 overflow<nsw> : i32
    %21 = arith.muli %arg0, %arg1 overflow<nsw, nuw> {note} : i32
    %22 = arith.divsi %arg0, %arg1 exact : i32
    %23 = arith.divui %arg0, %arg1 exact : i32
    %24 = arith.shrsi %arg0, %arg1 exact : i32
    %25 = arith.shrui %arg0, %arg1 exact : i32
    return
  }
  func.func @floats(%arg0: f32, %arg1: f32) {
    %0 = arith.addf %arg0, %arg1 : f32
    %1 = arith.subf %arg0, %arg1 : f32
    %2 = arith.mulf %arg0, %arg1 : f32
    %3 = arith.divf %arg0, %arg1 : f32
    %4 = arith.remf %arg0, %arg1 : f32
    %5 = arith.maximumf %arg0, %arg1 : f32
    %6 = arith.minimumf %arg0, %arg1 : f32
    %7 = arith.maxnumf %arg0, %arg1 : f32
    %8 = arith.minnumf %arg0, %arg1 : f32
    %9 = arith.addf %arg0, %arg1 fastmath<contract> : f32
    %10 = arith.addf %arg0, %arg1 fastmath<fast> : f32
    %11 = arith.addf %arg0, %arg1 fastmath<reassoc,nnan,afn> : f32
    %12 = arith.negf %arg0 fastmath<contract> : f32
    return
  }
  func.func @comparisons(%arg0: index, %arg1: f64, %arg2: i1, %arg3: vector<2xi8>, %arg4: vector<2xi1>) {
    %0 = arith.cmpi eq, %arg0, %arg0 : index
    %1 = arith.cmpi uge, %arg0, %arg0 : index
    %2 = arith.cmpf false, %arg1, %arg1 : f64
    %3 = arith.cmpf oeq, %arg1, %arg1 : f64
    %4 = arith.cmpf true, %arg1, %arg1 : f64
    %5 = arith.cmpf une, %arg1, %arg1 fastmath<contract> : f64
    %6 = arith.cmpi slt, %arg3, %arg3 : vector<2xi8>
    %7 = arith.select %arg2, %arg1, %arg1 : f64
    %8 = arith.select %arg2, %arg3, %arg3 : vector<2xi8>
    %9 = arith.select %arg4, %arg3, %arg3 {note} : vector<2xi1>, vector<2xi8>
    return
  }
  func.func @casts(%arg0: i32, %arg1: f32, %arg2: vector<2xi8>) {
    %0 = arith.extsi %arg0 : i32 to i64
    %1 = arith.extui %arg0 : i32 to i64
    %2 = arith.sitofp %arg0 : i32 to f32
    %3 = arith.uitofp %arg0 : i32 to f32
    %4 = arith.bitcast %arg0 : i32 to f32
    %5 = arith.fptosi %arg1 : f32 to i64
    %6 = arith.fptoui %arg1 : f32 to i64
    %7 = arith.index_cast %arg0 : i32 to index
    %8 = arith.index_castui %arg0 : i32 to index
    %9 = arith.trunci %arg0 : i32 to i8
    %10 = arith.trunci %arg0 overflow<nuw> : i32 to i8
    %11 = arith.extf %arg1 : f32 to f64
    %12 = arith.extf %arg1 fastmath<contract> : f32 to f128
    %13 = arith.truncf %arg1 : f32 to f16
    %14 = arith.truncf %arg1 downward fastmath<nnan> : f32 to bf16
    %15 = arith.extsi %arg2 : vector<2xi8> to vector<2xi32>
    return
  }
}

