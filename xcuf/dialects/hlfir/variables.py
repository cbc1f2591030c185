"""Ops that declare, assign and copy variables."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.builtin import IntegerAttr, NoneType, StringAttr, UnitAttr, i1
from xdsl.ir import Attribute
from xdsl.irdl import (
    irdl_op_definition,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.traits import (
    MemoryAllocEffect,
    MemoryFreeEffect,
    MemoryReadEffect,
    MemoryWriteEffect,
    NoMemoryEffect,
)
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects import fir
from xcuf.dialects.cuf_attrs import DataAttr
from xcuf.dialects.fir import type_queries as queries
from xcuf.dialects.fir.common import (
    SEGMENTED,
    SIGNATURE,
    UI32_ATTR,
    UI64_ATTR,
    Value,
    flag,
    require,
    type_of,
)
from xcuf.dialects.fir.constraints import (
    AnyIntegerType,
    AnyReferenceLike,
    AnyRefOrBox,
    AnyRefOrBoxLike,
    AnyShapeOrShiftType,
    BoxOrClassType,
)
from xcuf.dialects.fir.variables import verify_declaration
from xcuf.dialects.hlfir import types
from xcuf.syntax.op import MlirOp

__all__ = ["AssignOp", "CopyInOp", "CopyOutOp", "DeclareOp", "NullOp"]


def declared_types(memory: Attribute, has_lower_bounds: bool) -> tuple[Attribute, Attribute]:
    """The types of a variable in `memory`: for HLFIR's ops, and for FIR's."""
    if isinstance(memory, fir.BaseBoxType):
        # Only the address of a descriptor can be a POINTER or an ALLOCATABLE.
        box = memory.with_element_type(memory.entity_type)
        return box, box
    data = queries.unwrap_ref(memory)
    if queries.is_box(data):
        return memory, memory
    if isinstance(data, fir.CharacterType) and data.length is None:
        return fir.BoxCharType(data.kind), memory
    element = queries.unwrap_sequence(data)
    if (
        has_lower_bounds
        or (isinstance(data, fir.SequenceType) and not data.has_constant_shape)
        or queries.has_dynamic_length(element)
        or queries.has_length_parameters(element)
    ):
        return fir.BoxType(data, queries.is_volatile(memory)), memory
    return memory, memory


def _has_lower_bounds(shape: Value | None) -> bool:
    return shape is not None and isinstance(type_of(shape), fir.ShapeShiftType | fir.ShiftType)


@irdl_op_definition
class DeclareOp(MlirOp):
    """Makes memory a Fortran variable. `base` carries its bounds and lengths, `original` not."""

    name = "hlfir.declare"

    memref = operand_def(AnyRefOrBox)
    shape = opt_operand_def(AnyShapeOrShiftType)
    typeparams = var_operand_def(AnyIntegerType)
    dummy_scope = opt_operand_def(fir.DummyScopeType)
    storage = opt_operand_def(AnyReferenceLike)
    storage_offset = prop_def(UI64_ATTR, default_value=IntegerAttr(0, UI64_ATTR.type))
    uniq_name = prop_def(StringAttr)
    fortran_attrs = opt_prop_def(fir.FortranVariableFlagsAttr)
    data_attr = opt_prop_def(DataAttr)
    skip_rebox = opt_prop_def(UnitAttr)
    dummy_arg_no = opt_prop_def(UI32_ATTR)
    base = result_def(types.VARIABLE)
    original = result_def(AnyRefOrBoxLike)

    irdl_options = SEGMENTED
    traits = traits_def(MemoryAllocEffect())
    assembly_format = (
        "$memref (`(` $shape^ `)`)? (`typeparams` $typeparams^)? "
        "(`dummy_scope` $dummy_scope^ (`arg` $dummy_arg_no^)?)? "
        "(`storage` `(` $storage^ `[` $storage_offset `]` `)`)? "
        f"(`skip_rebox` $skip_rebox^)?{SIGNATURE}"
    )

    def __init__(
        self,
        memref: Value,
        uniq_name: str,
        shape: Value | None = None,
        typeparams: Sequence[Value] = (),
        *,
        dummy_scope: Value | None = None,
        fortran_attrs: fir.FortranVariableFlagsAttr | None = None,
        data_attr: DataAttr | None = None,
    ) -> None:
        super().__init__(
            operands=[memref, shape, typeparams, dummy_scope, None],
            result_types=declared_types(type_of(memref), _has_lower_bounds(shape)),
            properties={
                "uniq_name": StringAttr(uniq_name),
                "fortran_attrs": fortran_attrs,
                "data_attr": data_attr,
            },
        )

    def verify_(self) -> None:
        base, original = declared_types(self.memref.type, _has_lower_bounds(self.shape))
        require(
            self.original.type == original,
            "second result type must match input memref type, unless it is a box with heap or "
            "pointer attribute",
        )
        if self.base.type != base:
            raise VerifyException(
                f"first result type is inconsistent with variable properties: expected '{base}'"
            )
        require(
            self.skip_rebox is None or queries.is_box(self.memref.type),
            "skip_rebox attribute must only be set when the input is a box",
        )
        verify_declaration(self)


@irdl_op_definition
class AssignOp(MlirOp):
    """Fortran's intrinsic assignment. The two sides may overlap."""

    name = "hlfir.assign"

    rhs = operand_def(types.ENTITY)
    lhs = operand_def(types.VARIABLE)
    realloc = opt_prop_def(UnitAttr)
    keep_lhs_length_if_realloc = opt_prop_def(UnitAttr)
    temporary_lhs = opt_prop_def(UnitAttr)

    traits = traits_def(MemoryReadEffect(), MemoryWriteEffect())
    assembly_format = (
        "$rhs `to` $lhs (`realloc` $realloc^)? (`keep_lhs_len` $keep_lhs_length_if_realloc^)? "
        "(`temporary_lhs` $temporary_lhs^)? attr-dict `:` type($rhs) `,` type($lhs)"
    )

    def __init__(self, rhs: Value, lhs: Value, realloc: bool = False) -> None:
        super().__init__(operands=[rhs, lhs], properties={"realloc": flag(realloc)})

    def verify_(self) -> None:
        lhs, reallocates = self.lhs.type, self.realloc is not None
        require(
            not reallocates or (queries.is_box_address(lhs) and queries.is_allocatable(lhs)),
            "lhs must be an allocatable when `realloc` is set",
        )
        if self.keep_lhs_length_if_realloc is not None:
            require(
                reallocates and isinstance(types.element_type(lhs), fir.CharacterType),
                "`realloc` must be set and lhs must be a character allocatable when "
                "`keep_lhs_length_if_realloc` is set",
            )


@irdl_op_definition
class NullOp(MlirOp):
    """`NULL()` without a mold."""

    name = "hlfir.null"

    result = result_def(types.VARIABLE)

    traits = traits_def(NoMemoryEffect())
    assembly_format = "type($result) attr-dict"

    def __init__(self) -> None:
        super().__init__(result_types=[fir.ReferenceType(NoneType())])


@irdl_op_definition
class CopyInOp(MlirOp):
    """A contiguous form of a variable, and whether it had to be copied into `temp_box`."""

    name = "hlfir.copy_in"

    var = operand_def(BoxOrClassType)
    temp_box = operand_def(AnyReferenceLike)
    var_is_present = opt_operand_def(i1)
    copied_in = result_def(BoxOrClassType)
    was_copied = result_def(i1)

    traits = traits_def(MemoryAllocEffect(), MemoryReadEffect(), MemoryWriteEffect())
    assembly_format = f"$var `to` $temp_box (`handle_optional` $var_is_present^)?{SIGNATURE}"

    def __init__(self, var: Value, temp_box: Value, var_is_present: Value | None = None) -> None:
        super().__init__(operands=[var, temp_box, var_is_present], result_types=[type_of(var), i1])


@irdl_op_definition
class CopyOutOp(MlirOp):
    """Frees the copy that `hlfir.copy_in` made, after writing it back to `var` if that is given."""

    name = "hlfir.copy_out"

    temp = operand_def(AnyReferenceLike)
    was_copied = operand_def(i1)
    var = opt_operand_def(BoxOrClassType)

    traits = traits_def(MemoryFreeEffect(), MemoryReadEffect(), MemoryWriteEffect())
    assembly_format = f"$temp `,` $was_copied (`to` $var^)?{SIGNATURE}"

    def __init__(self, temp: Value, was_copied: Value, var: Value | None = None) -> None:
        super().__init__(operands=[temp, was_copied, var])
