// RUN: %roundtrip
// Debug attributes, with a recursive type and a recursive subprogram.

#di_basic_type = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "integer", sizeInBits = 32, encoding = DW_ATE_signed>
#di_composite_type = #llvm.di_composite_type<recId = distinct[0]<>, isRecSelf = true>
#di_file = #llvm.di_file<"a.f90" in "src">
#di_namespace = #llvm.di_namespace<name = "n", exportSymbols = false>
#di_null_type = #llvm.di_null_type
#di_subprogram = #llvm.di_subprogram<recId = distinct[1]<>, isRecSelf = true>
#di_subprogram1 = #llvm.di_subprogram<name = "g", subprogramFlags = Optimized, annotations = #llvm.di_annotation<name = "a", value = "b">>
#di_compile_unit = #llvm.di_compile_unit<id = distinct[2]<>, sourceLanguage = DW_LANG_Fortran95, file = #di_file, producer = "flang", isOptimized = false, emissionKind = Full, nameTableKind = None, splitDebugFilename = "a.dwo">
#di_derived_type = #llvm.di_derived_type<tag = DW_TAG_pointer_type, name = "", baseType = #di_composite_type, sizeInBits = 64, dwarfAddressSpace = 0>
#di_lexical_block = #llvm.di_lexical_block<scope = #di_subprogram1, line = 7, column = 1>
#di_subroutine_type = #llvm.di_subroutine_type<callingConvention = DW_CC_normal, types = #di_null_type, #di_basic_type>
#di_derived_type1 = #llvm.di_derived_type<tag = DW_TAG_member, name = "next", baseType = #di_derived_type, alignInBits = 64, offsetInBits = 8>
#di_lexical_block_file = #llvm.di_lexical_block_file<scope = #di_lexical_block, discriminator = 0>
#di_module = #llvm.di_module<file = #di_file, scope = #di_compile_unit, name = "m", line = 1, isDecl = true>
#di_composite_type1 = #llvm.di_composite_type<recId = distinct[0]<>, tag = DW_TAG_structure_type, name = "node", file = #di_file, line = 2, scope = #di_module, flags = "Public|FwdDecl", sizeInBits = 64, elements = #di_derived_type1>
#di_imported_entity = #llvm.di_imported_entity<tag = DW_TAG_imported_module, scope = #di_subprogram, entity = #di_module, file = #di_file, line = 1>
#di_subprogram2 = #llvm.di_subprogram<recId = distinct[1]<>, id = distinct[3]<>, compileUnit = #di_compile_unit, scope = #di_namespace, name = "f", linkageName = "f_", file = #di_file, line = 5, scopeLine = 5, subprogramFlags = "Definition|Pure", type = #di_subroutine_type, retainedNodes = #di_imported_entity>
#di_common_block = #llvm.di_common_block<scope = #di_subprogram2, name = "c", file = #di_file, line = 3>
#di_label = #llvm.di_label<scope = #di_subprogram2, name = "10">
#di_local_variable = #llvm.di_local_variable<scope = #di_subprogram2, name = "n", file = #di_file, line = 6, arg = 1, type = #di_basic_type, flags = Artificial>
#di_global_variable = #llvm.di_global_variable<scope = #di_common_block, name = "g", file = #di_file, line = 0, type = #di_composite_type1, isDefined = true>
#di_string_type = #llvm.di_string_type<tag = DW_TAG_string_type, name = "", stringLength = #di_local_variable, stringLocationExp = <[DW_OP_deref]>, encoding = DW_ATE_ASCII>
#di_composite_type2 = #llvm.di_composite_type<tag = DW_TAG_array_type, baseType = #di_basic_type, flags = Private, dataLocation = <[DW_OP_push_object_address, DW_OP_deref]>, elements = #llvm.di_subrange<count = #di_local_variable, lowerBound = -1 : i64>, #llvm.di_generic_subrange<count = #llvm.di_expression<[DW_OP_plus_uconst(24)]>, lowerBound = 1 : i64, stride = 4 : i64>>
#di_global_variable_expression = #llvm.di_global_variable_expression<var = #di_global_variable, expr = <>>
#di_local_variable1 = #llvm.di_local_variable<scope = #di_lexical_block_file, name = "s", type = #di_string_type>
#di_local_variable2 = #llvm.di_local_variable<scope = #di_subprogram2, name = "a", type = #di_composite_type2, flags = Public>
module {
  llvm.mlir.global external @g() {addr_space = 0 : i32, dbg_exprs = [#di_global_variable_expression]} : i32
  llvm.func @f(%arg0: !llvm.ptr, %arg1: i32) {
    llvm.intr.dbg.value #di_local_variable #llvm.di_expression<[DW_OP_LLVM_convert(16, DW_ATE_signed)]> = %arg1 : i32
    llvm.intr.dbg.declare #di_local_variable2 = %arg0 : !llvm.ptr
    llvm.intr.dbg.declare #di_local_variable1 = %arg0 : !llvm.ptr
    llvm.intr.dbg.label #di_label
    llvm.return
  }
}
