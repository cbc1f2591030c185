"""Flang's code generation dialect: fir ops with their shapes and slices as plain operands."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.builtin import IntegerAttr, IntegerType, Signedness, StringAttr, i32
from xdsl.ir import Attribute, Dialect, SSAValue
from xdsl.irdl import (
    AttrSizedOperandSegments,
    irdl_op_definition,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    prop_def,
    result_def,
    var_operand_def,
)

from xcuf.dialects.fir.constraints import (
    AnyCoordinateType,
    AnyIntegerType,
    AnyReferenceLike,
    AnyRefOrBox,
    BoxOrClassType,
    IsReference,
)
from xcuf.dialects.fir.types import DummyScopeType
from xcuf.syntax.constraints import I32_ATTR, IntegerOf
from xcuf.syntax.op import MlirOp

_UI32 = IntegerType(32, Signedness.UNSIGNED)
_UI64 = IntegerType(64, Signedness.UNSIGNED)

_BOUNDS = "(`(` $shape^ `)`)? (`origin` $shift^)?"
_SECTION = f"{_BOUNDS} (`[` $slice^ `]`)? (`path` $subcomponent^)?"
_TYPES = "attr-dict `:` functional-type(operands, results)"


@irdl_op_definition
class XEmboxOp(MlirOp):
    """Builds a descriptor for memory, or for a section, a component or a substring of it."""

    name = "fircg.ext_embox"

    memref = operand_def(AnyReferenceLike)
    shape = var_operand_def(AnyIntegerType)
    shift = var_operand_def(AnyIntegerType)
    slice = var_operand_def(AnyIntegerType)
    subcomponent = var_operand_def(AnyCoordinateType)
    substr = var_operand_def(AnyIntegerType)
    len_params = var_operand_def(AnyIntegerType)
    source_box = opt_operand_def(BoxOrClassType)
    allocator_idx = opt_prop_def(I32_ATTR)
    result = result_def(BoxOrClassType)

    irdl_options = (AttrSizedOperandSegments(as_property=True),)
    assembly_format = f"""
        $memref {_SECTION} (`substr` $substr^)? (`typeparams` $len_params^)?
        (`source_box` $source_box^)? {_TYPES}
    """

    def __init__(
        self,
        memref: SSAValue,
        result_type: Attribute,
        *,
        shape: Sequence[SSAValue] = (),
        shift: Sequence[SSAValue] = (),
        slice: Sequence[SSAValue] = (),
        subcomponent: Sequence[SSAValue] = (),
        substr: Sequence[SSAValue] = (),
        len_params: Sequence[SSAValue] = (),
        source_box: SSAValue | None = None,
        allocator_idx: int | None = None,
    ) -> None:
        allocator = None if allocator_idx is None else IntegerAttr(allocator_idx, i32)
        super().__init__(
            operands=[memref, shape, shift, slice, subcomponent, substr, len_params, source_box],
            properties={"allocator_idx": allocator},
            result_types=[result_type],
        )


@irdl_op_definition
class XReboxOp(MlirOp):
    """Builds a descriptor from another, with new bounds or for a part of its array."""

    name = "fircg.ext_rebox"

    box = operand_def(BoxOrClassType)
    shape = var_operand_def(AnyIntegerType)
    shift = var_operand_def(AnyIntegerType)
    slice = var_operand_def(AnyIntegerType)
    subcomponent = var_operand_def(AnyCoordinateType)
    substr = var_operand_def(AnyIntegerType)
    result = result_def(BoxOrClassType)

    irdl_options = (AttrSizedOperandSegments(as_property=True),)
    assembly_format = f"$box {_SECTION} (`substr` $substr^)? {_TYPES}"

    def __init__(
        self,
        box: SSAValue,
        result_type: Attribute,
        *,
        shape: Sequence[SSAValue] = (),
        shift: Sequence[SSAValue] = (),
        slice: Sequence[SSAValue] = (),
        subcomponent: Sequence[SSAValue] = (),
        substr: Sequence[SSAValue] = (),
    ) -> None:
        super().__init__(
            operands=[box, shape, shift, slice, subcomponent, substr], result_types=[result_type]
        )


@irdl_op_definition
class XArrayCoorOp(MlirOp):
    """The address of an array element, from its Fortran subscripts."""

    name = "fircg.ext_array_coor"

    memref = operand_def(AnyRefOrBox)
    shape = var_operand_def(AnyIntegerType)
    shift = var_operand_def(AnyIntegerType)
    slice = var_operand_def(AnyIntegerType)
    subcomponent = var_operand_def(AnyCoordinateType)
    indices = var_operand_def(AnyCoordinateType)
    len_params = var_operand_def(AnyIntegerType)
    result = result_def(IsReference)

    irdl_options = (AttrSizedOperandSegments(as_property=True),)
    assembly_format = f"$memref {_SECTION} `<` $indices `>` (`typeparams` $len_params^)? {_TYPES}"

    def __init__(
        self,
        memref: SSAValue,
        indices: Sequence[SSAValue],
        result_type: Attribute,
        *,
        shape: Sequence[SSAValue] = (),
        shift: Sequence[SSAValue] = (),
        slice: Sequence[SSAValue] = (),
        subcomponent: Sequence[SSAValue] = (),
        len_params: Sequence[SSAValue] = (),
    ) -> None:
        super().__init__(
            operands=[memref, shape, shift, slice, subcomponent, indices, len_params],
            result_types=[result_type],
        )


@irdl_op_definition
class XDeclareOp(MlirOp):
    """Marks a variable for debug information, and gives back its address."""

    name = "fircg.ext_declare"

    memref = operand_def(AnyRefOrBox)
    shape = var_operand_def(AnyIntegerType)
    shift = var_operand_def(AnyIntegerType)
    typeparams = var_operand_def(AnyIntegerType)
    dummy_scope = opt_operand_def(DummyScopeType())
    storage = opt_operand_def(AnyReferenceLike)
    storage_offset = prop_def(IntegerOf(_UI64), default_value=IntegerAttr(0, _UI64))
    uniq_name = prop_def(StringAttr)
    dummy_arg_no = opt_prop_def(IntegerOf(_UI32))
    result = result_def(AnyRefOrBox)

    irdl_options = (AttrSizedOperandSegments(as_property=True),)
    assembly_format = f"""
        $memref {_BOUNDS} (`typeparams` $typeparams^)?
        (`dummy_scope` $dummy_scope^ (`arg` $dummy_arg_no^)?)?
        (`storage` `(` $storage^ `[` $storage_offset `]` `)`)? {_TYPES}
    """

    def __init__(
        self,
        memref: SSAValue,
        uniq_name: str,
        *,
        shape: Sequence[SSAValue] = (),
        shift: Sequence[SSAValue] = (),
        typeparams: Sequence[SSAValue] = (),
        dummy_scope: SSAValue | None = None,
    ) -> None:
        super().__init__(
            operands=[memref, shape, shift, typeparams, dummy_scope, None],
            properties={"uniq_name": StringAttr(uniq_name)},
            result_types=[memref.type],
        )


DIALECT = Dialect("fircg", [XArrayCoorOp, XDeclareOp, XEmboxOp, XReboxOp], [])
