module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr<270> = dense<32> : vector<4xi64>, !llvm.ptr<271> = dense<32> : vector<4xi64>, !llvm.ptr<272> = dense<64> : vector<4xi64>, i64 = dense<64> : vector<2xi64>, i128 = dense<128> : vector<2xi64>, f80 = dense<128> : vector<2xi64>, !llvm.ptr = dense<64> : vector<4xi64>, i1 = dense<8> : vector<2xi64>, i8 = dense<8> : vector<2xi64>, i16 = dense<16> : vector<2xi64>, i32 = dense<32> : vector<2xi64>, f16 = dense<16> : vector<2xi64>, f64 = dense<64> : vector<2xi64>, f128 = dense<128> : vector<2xi64>, "dlti.endianness" = "little", "dlti.mangling_mode" = "e", "dlti.legal_int_widths" = array<i32: 8, 16, 32, 64>, "dlti.stack_alignment" = 128 : i64>, fir.defaultkind = "a1c4d8i4l4r4", fir.kindmap = "", llvm.data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", llvm.ident = "Debian flang version 22.1.8", llvm.target_triple = "x86_64-pc-linux-gnu"} {
  fir.global @_QMscalingEfactor {data_attr = #cuf.cuda<constant>} : f32 {
    %cst = arith.constant 2.500000e+00 : f32
    fir.has_value %cst : f32
  }
  func.func @_QMscalingPreverse_and_scale(%arg0: !fir.ref<!fir.array<8xf32>> {cuf.data_attr = #cuf.cuda<device>, fir.bindc_name = "a"}) attributes {cuf.proc_attr = #cuf.cuda_proc<global>} {
    %c9_i32 = arith.constant 9 : i32
    %c8 = arith.constant 8 : index
    %0 = fir.dummy_scope : !fir.dscope
    %1 = fir.address_of(@_QMscalingEfactor) : !fir.ref<f32>
    %2 = fir.declare %1 {data_attr = #cuf.cuda<constant>, uniq_name = "_QMscalingEfactor"} : (!fir.ref<f32>) -> !fir.ref<f32>
    %3 = fir.shape %c8 : (index) -> !fir.shape<1>
    %4 = fir.declare %arg0(%3) dummy_scope %0 arg 1 {data_attr = #cuf.cuda<device>, uniq_name = "_QMscalingFreverse_and_scaleEa"} : (!fir.ref<!fir.array<8xf32>>, !fir.shape<1>, !fir.dscope) -> !fir.ref<!fir.array<8xf32>>
    %5 = fir.address_of(@_QM__fortran_builtinsE__builtin_blockdim) : !fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>
    %6 = fir.declare %5 {uniq_name = "_QM__fortran_builtinsE__builtin_blockdim"} : (!fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>) -> !fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>
    %7 = fir.address_of(@_QM__fortran_builtinsE__builtin_blockidx) : !fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>
    %8 = fir.declare %7 {uniq_name = "_QM__fortran_builtinsE__builtin_blockidx"} : (!fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>) -> !fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>
    %9 = cuf.shared_memory !fir.array<8xf32> {bindc_name = "copy", uniq_name = "_QMscalingFreverse_and_scaleEcopy"} -> !fir.ref<!fir.array<8xf32>>
    %10 = fir.declare %9(%3) {data_attr = #cuf.cuda<shared>, uniq_name = "_QMscalingFreverse_and_scaleEcopy"} : (!fir.ref<!fir.array<8xf32>>, !fir.shape<1>) -> !fir.ref<!fir.array<8xf32>>
    %11 = fir.address_of(@_QM__fortran_builtinsE__builtin_griddim) : !fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>
    %12 = fir.declare %11 {uniq_name = "_QM__fortran_builtinsE__builtin_griddim"} : (!fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>) -> !fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>
    %13 = fir.address_of(@_QM__fortran_builtinsE__builtin_threadidx) : !fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>
    %14 = fir.declare %13 {uniq_name = "_QM__fortran_builtinsE__builtin_threadidx"} : (!fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>) -> !fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>
    %15 = fir.alloca i32 {bindc_name = "__builtin_warpsize", uniq_name = "_QM__fortran_builtinsEC__builtin_warpsize"}
    %16 = fir.declare %15 {uniq_name = "_QM__fortran_builtinsEC__builtin_warpsize"} : (!fir.ref<i32>) -> !fir.ref<i32>
    %17 = fir.field_index x, !fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>
    %18 = fir.coordinate_of %14, x : (!fir.ref<!fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>>) -> !fir.ref<i32>
    %19 = fir.load %18 : !fir.ref<i32>
    %20 = fir.convert %19 : (i32) -> i64
    %21 = fir.array_coor %4(%3) %20 : (!fir.ref<!fir.array<8xf32>>, !fir.shape<1>, i64) -> !fir.ref<f32>
    %22 = fir.load %21 : !fir.ref<f32>
    %23 = fir.array_coor %10(%3) %20 : (!fir.ref<!fir.array<8xf32>>, !fir.shape<1>, i64) -> !fir.ref<f32>
    fir.store %22 to %23 : !fir.ref<f32>
    nvvm.barrier0
    %24 = fir.load %2 : !fir.ref<f32>
    %25 = fir.load %18 : !fir.ref<i32>
    %26 = arith.subi %c9_i32, %25 overflow<nsw> : i32
    %27 = fir.convert %26 : (i32) -> i64
    %28 = fir.array_coor %10(%3) %27 : (!fir.ref<!fir.array<8xf32>>, !fir.shape<1>, i64) -> !fir.ref<f32>
    %29 = fir.load %28 : !fir.ref<f32>
    %30 = arith.mulf %24, %29 fastmath<contract> : f32
    %31 = fir.convert %25 : (i32) -> i64
    %32 = fir.array_coor %4(%3) %31 : (!fir.ref<!fir.array<8xf32>>, !fir.shape<1>, i64) -> !fir.ref<f32>
    fir.store %30 to %32 : !fir.ref<f32>
    return
  }
  func.func @_QMscalingPscale_on_device(%arg0: !fir.ref<!fir.array<8xf32>> {fir.bindc_name = "a"}) {
    %c8_i32 = arith.constant 8 : i32
    %c1_i32 = arith.constant 1 : i32
    %c8 = arith.constant 8 : index
    %0 = fir.dummy_scope : !fir.dscope
    %1 = fir.address_of(@_QMscalingEfactor) : !fir.ref<f32>
    %2 = fir.declare %1 {data_attr = #cuf.cuda<constant>, uniq_name = "_QMscalingEfactor"} : (!fir.ref<f32>) -> !fir.ref<f32>
    %3 = fir.shape %c8 : (index) -> !fir.shape<1>
    %4 = fir.declare %arg0(%3) dummy_scope %0 arg 1 {uniq_name = "_QMscalingFscale_on_deviceEa"} : (!fir.ref<!fir.array<8xf32>>, !fir.shape<1>, !fir.dscope) -> !fir.ref<!fir.array<8xf32>>
    %5 = cuf.alloc !fir.array<8xf32> {bindc_name = "a_d", data_attr = #cuf.cuda<device>, uniq_name = "_QMscalingFscale_on_deviceEa_d"} -> !fir.ref<!fir.array<8xf32>>
    %6 = fir.declare %5(%3) {data_attr = #cuf.cuda<device>, uniq_name = "_QMscalingFscale_on_deviceEa_d"} : (!fir.ref<!fir.array<8xf32>>, !fir.shape<1>) -> !fir.ref<!fir.array<8xf32>>
    cuf.data_transfer %4 to %6 {transfer_kind = #cuf.cuda_transfer<host_device>} : !fir.ref<!fir.array<8xf32>>, !fir.ref<!fir.array<8xf32>>
    cuf.kernel_launch @_QMscalingPreverse_and_scale<<<%c1_i32, %c1_i32, %c1_i32, %c8_i32, %c1_i32, %c1_i32>>>(%6) : (!fir.ref<!fir.array<8xf32>>)
    cuf.data_transfer %6 to %4 {transfer_kind = #cuf.cuda_transfer<device_host>} : !fir.ref<!fir.array<8xf32>>, !fir.ref<!fir.array<8xf32>>
    cuf.free %6 : !fir.ref<!fir.array<8xf32>> {data_attr = #cuf.cuda<device>}
    return
  }
  fir.global @_QM__fortran_builtinsE__builtin_blockdim : !fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>
  fir.global @_QM__fortran_builtinsE__builtin_blockidx : !fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>
  fir.global @_QM__fortran_builtinsE__builtin_griddim : !fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>
  fir.global @_QM__fortran_builtinsE__builtin_threadidx : !fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}>
  fir.type_info @_QM__fortran_type_infoTderivedtype : !fir.type<_QM__fortran_type_infoTderivedtype{binding:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTbinding{proc:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>,name:!fir.box<!fir.ptr<!fir.char<1,?>>>}>>>>,name:!fir.box<!fir.ptr<!fir.char<1,?>>>,sizeinbytes:i64,uninstantiated:!fir.box<!fir.ptr<!fir.type<_QM__fortran_type_infoTderivedtype>>>,kindparameter:!fir.box<!fir.ptr<!fir.array<?xi64>>>,lenparameterkind:!fir.box<!fir.ptr<!fir.array<?xi8>>>,component:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTcomponent{name:!fir.box<!fir.ptr<!fir.char<1,?>>>,genre:i8,category:i8,kind:i8,rank:i8,__padding0:!fir.array<4xi8>,offset:i64,characterlen:!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>,derived:!fir.box<!fir.ptr<!fir.type<_QM__fortran_type_infoTderivedtype>>>,lenvalue:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>>>>,bounds:!fir.box<!fir.ptr<!fir.array<?x?x!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>>>>,initialization:!fir.type<_QM__fortran_builtinsT__builtin_c_ptr{__address:i64}>}>>>>,procptr:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTprocptrcomponent{name:!fir.box<!fir.ptr<!fir.char<1,?>>>,offset:i64,initialization:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>}>>>>,special:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTspecialbinding{which:i8,isargdescriptorset:i8,istypebound:i8,specialcaseflag:i8,__padding0:!fir.array<4xi8>,proc:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>}>>>>,specialbitset:i32,hasparent:i8,noinitializationneeded:i8,nodestructionneeded:i8,nofinalizationneeded:i8,nodefinedassignment:i8,__padding0:!fir.array<3xi8>}>
  fir.type_info @_QM__fortran_builtinsT__builtin_dim3 nodestroy nofinal : !fir.type<_QM__fortran_builtinsT__builtin_dim3{x:i32,y:i32,z:i32}> component_info {
    fir.dt_component "x" init @_QM__fortran_builtinsE.di.__builtin_dim3.x
    fir.dt_component "y" init @_QM__fortran_builtinsE.di.__builtin_dim3.y
    fir.dt_component "z" init @_QM__fortran_builtinsE.di.__builtin_dim3.z
  }
  fir.type_info @_QM__fortran_builtinsT__builtin_c_funptr noinit nodestroy nofinal : !fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>
  fir.type_info @_QM__fortran_builtinsT__builtin_c_ptr noinit nodestroy nofinal : !fir.type<_QM__fortran_builtinsT__builtin_c_ptr{__address:i64}>
}
