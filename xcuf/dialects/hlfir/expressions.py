"""Ops that make, take apart and release expression values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from xdsl.dialects.builtin import IndexType, IntegerAttr, StringAttr, UnitAttr, i1
from xdsl.ir import Block, Region
from xdsl.irdl import (
    VarConstraint,
    irdl_op_definition,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    prop_def,
    region_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.traits import (
    HasParent,
    IsTerminator,
    MemoryAllocEffect,
    MemoryFreeEffect,
    NoMemoryEffect,
    Pure,
    RecursiveMemoryEffect,
    SingleBlockImplicitTerminator,
)

from xcuf.dialects import fir
from xcuf.dialects.fir import type_queries as queries
from xcuf.dialects.fir.common import (
    SEGMENTED,
    SIGNATURE,
    Value,
    flag,
    optional_string,
    require,
    type_of,
)
from xcuf.dialects.fir.constraints import (
    AnyIntegerType,
    AnyRefOrBoxLike,
    AnyShapeOrShiftType,
    AnyShapeType,
    IsShape,
)
from xcuf.dialects.hlfir import types
from xcuf.dialects.hlfir.base import IntrinsicOp, clauses, shape_rank, verify_length_parameters
from xcuf.dialects.hlfir.types import ExprType
from xcuf.dialects.hlfir.variables import declared_types
from xcuf.syntax.constraints import INDEX_ATTR
from xcuf.syntax.op import MlirOp

__all__ = [
    "ApplyOp",
    "AsExprOp",
    "AssociateOp",
    "DestroyOp",
    "ElementalOp",
    "EndAssociateOp",
    "EvaluateInMemoryOp",
    "GetExtentOp",
    "NoReassocOp",
    "ShapeOfOp",
    "YieldElementOp",
]


@irdl_op_definition
class AssociateOp(MlirOp):
    """Gives a value an address until the matching `hlfir.end_associate`."""

    name = "hlfir.associate"

    source = operand_def(types.VALUE)
    shape = opt_operand_def(AnyShapeOrShiftType)
    typeparams = var_operand_def(AnyIntegerType)
    uniq_name = opt_prop_def(StringAttr)
    fortran_attrs = opt_prop_def(fir.FortranVariableFlagsAttr)
    base = result_def(types.VARIABLE)
    original = result_def(AnyRefOrBoxLike)
    must_free = result_def(i1)

    irdl_options = SEGMENTED
    traits = traits_def(MemoryAllocEffect())
    assembly_format = f"$source (`(` $shape^ `)`)? {clauses('typeparams')}{SIGNATURE}"

    def __init__(
        self,
        source: Value,
        shape: Value | None = None,
        typeparams: Sequence[Value] = (),
        uniq_name: str | None = None,
    ) -> None:
        holder = fir.ClassType if types.is_polymorphic(type_of(source)) else fir.ReferenceType
        memory = holder(types.data_type(type_of(source)))
        super().__init__(
            operands=[source, shape, typeparams],
            result_types=[*declared_types(memory, has_lower_bounds=False), i1],
            properties={"uniq_name": optional_string(uniq_name)},
        )


@irdl_op_definition
class EndAssociateOp(MlirOp):
    """Releases the memory of an `hlfir.associate`."""

    name = "hlfir.end_associate"

    var = operand_def(AnyRefOrBoxLike)
    must_free = operand_def(i1)

    traits = traits_def(MemoryFreeEffect())
    assembly_format = "$var `,` $must_free attr-dict `:` type($var) `,` type($must_free)"

    def __init__(self, var: Value, must_free: Value) -> None:
        super().__init__(operands=[var, must_free])

    def verify_(self) -> None:
        type = self.var.type
        require(
            types.is_entity(type)
            or not queries.is_record_with_allocatable_member(types.element_type(type)),
            "that requires components deallocation must have var operand that is a Fortran entity",
        )


@irdl_op_definition
class AsExprOp(IntrinsicOp):
    """The value of a variable. With `must_free`, the value takes over the variable's memory."""

    name = "hlfir.as_expr"

    var = operand_def(types.VARIABLE)
    must_free = opt_operand_def(i1)
    result = result_def(types.EXPR)

    assembly_format = f"$var (`move` $must_free^)?{SIGNATURE}"

    def __init__(self, var: Value, must_free: Value | None = None) -> None:
        super().__init__(operands=[var, must_free], result_types=[types.expr_type(type_of(var))])


@irdl_op_definition
class NoReassocOp(MlirOp):
    """Fortran's parentheses, across which arithmetic may not be regrouped."""

    name = "hlfir.no_reassoc"

    T: ClassVar = VarConstraint("T", types.ENTITY)

    val = operand_def(T)
    result = result_def(T)

    traits = traits_def(NoMemoryEffect())
    assembly_format = "$val attr-dict `:` type($val)"

    def __init__(self, val: Value) -> None:
        super().__init__(operands=[val], result_types=[type_of(val)])


@irdl_op_definition
class ElementalOp(MlirOp):
    """An array whose region computes one element from its one-based indices."""

    name = "hlfir.elemental"

    shape = operand_def(AnyShapeType)
    mold = opt_operand_def(types.POLYMORPHIC)
    typeparams = var_operand_def(AnyIntegerType)
    unordered = opt_prop_def(UnitAttr)
    result = result_def(types.EXPR)
    body = region_def("single_block")

    irdl_options = SEGMENTED
    traits = traits_def(RecursiveMemoryEffect(), MemoryAllocEffect())
    assembly_format = f"$shape {clauses('mold', 'typeparams', 'unordered')}{SIGNATURE} $body"

    def __init__(
        self,
        shape: Value,
        result_type: ExprType,
        mold: Value | None = None,
        typeparams: Sequence[Value] = (),
        unordered: bool = False,
    ) -> None:
        """The body starts empty, with an argument for each index."""
        super().__init__(
            operands=[shape, mold, typeparams],
            result_types=[result_type],
            properties={"unordered": flag(unordered)},
            regions=[Region(Block(arg_types=[IndexType()] * result_type.rank))],
        )

    def verify_(self) -> None:
        require(
            (self.mold is not None) == types.is_polymorphic(self.result.type),
            "result must be polymorphic when mold is present and vice versa",
        )


@irdl_op_definition
class YieldElementOp(MlirOp):
    """Ends an `hlfir.elemental` with the element's value."""

    name = "hlfir.yield_element"

    element_value = operand_def()

    traits = traits_def(IsTerminator(), HasParent(ElementalOp), Pure())
    assembly_format = "$element_value attr-dict `:` type($element_value)"

    def __init__(self, element_value: Value) -> None:
        super().__init__(operands=[element_value])


@irdl_op_definition
class ApplyOp(MlirOp):
    """One element of an array expression, by its one-based indices."""

    name = "hlfir.apply"

    expr = operand_def(types.EXPR)
    indices = var_operand_def(IndexType())
    typeparams = var_operand_def(AnyIntegerType)
    result = result_def(types.VALUE)

    irdl_options = SEGMENTED
    traits = traits_def(NoMemoryEffect())
    assembly_format = f"$expr `,` $indices {clauses('typeparams')}{SIGNATURE}"

    def __init__(
        self, expr: Value, indices: Sequence[Value], typeparams: Sequence[Value] = ()
    ) -> None:
        element = types.element_type(type_of(expr))
        if not queries.is_trivial(element):
            element = ExprType((), element, types.is_polymorphic(type_of(expr)))
        super().__init__(operands=[expr, indices, typeparams], result_types=[element])


@irdl_op_definition
class EvaluateInMemoryOp(MlirOp):
    """A value that the region computes by writing to the address it is given."""

    name = "hlfir.eval_in_mem"

    shape = opt_operand_def(IsShape)
    typeparams = var_operand_def(AnyIntegerType)
    result = result_def(types.EXPR)
    body = region_def("single_block")

    irdl_options = SEGMENTED
    traits = traits_def(RecursiveMemoryEffect(), SingleBlockImplicitTerminator(fir.FirEndOp))
    assembly_format = f"{clauses('shape', 'typeparams')}{SIGNATURE} $body"

    def __init__(
        self, result_type: ExprType, shape: Value | None = None, typeparams: Sequence[Value] = ()
    ) -> None:
        """The body starts with just its terminator."""
        memory = fir.ReferenceType(types.data_type(result_type))
        body = Region(Block([fir.FirEndOp()], arg_types=[memory]))
        super().__init__(operands=[shape, typeparams], result_types=[result_type], regions=[body])

    def verify_(self) -> None:
        require(
            shape_rank(self.shape) == types.rank_of(self.result.type),
            "`shape` rank must match the result rank",
        )
        verify_length_parameters(types.element_type(self.result.type), len(self.typeparams))


@irdl_op_definition
class DestroyOp(MlirOp):
    """Marks the end of an expression's life."""

    name = "hlfir.destroy"

    expr = operand_def(types.EXPR)
    finalize = opt_prop_def(UnitAttr)

    traits = traits_def(MemoryFreeEffect())
    assembly_format = f"$expr {clauses('finalize')} attr-dict `:` type($expr)"

    def __init__(self, expr: Value, finalize: bool = False) -> None:
        super().__init__(operands=[expr], properties={"finalize": flag(finalize)})

    def verify_(self) -> None:
        require(
            self.finalize is None or isinstance(types.element_type(self.expr.type), fir.RecordType),
            "the element type must be finalizable, when 'finalize' is set",
        )


@irdl_op_definition
class ShapeOfOp(MlirOp):
    """The shape of an array expression."""

    name = "hlfir.shape_of"

    expr = operand_def(types.EXPR)
    result = result_def(IsShape)

    traits = traits_def(Pure())
    assembly_format = f"$expr{SIGNATURE}"

    def __init__(self, expr: Value) -> None:
        result_type = fir.ShapeType(types.rank_of(type_of(expr)))
        super().__init__(operands=[expr], result_types=[result_type])

    def verify_(self) -> None:
        rank = types.rank_of(self.expr.type)
        require(rank, "cannot get the shape of a shape-less expression")
        require(rank == shape_rank(self.result), "result rank and expr rank do not match")


@irdl_op_definition
class GetExtentOp(MlirOp):
    """One extent of a shape. Dimensions count from zero."""

    name = "hlfir.get_extent"

    shape = operand_def(IsShape)
    dim = prop_def(INDEX_ATTR)
    result = result_def(IndexType())

    traits = traits_def(Pure())
    assembly_format = f"$shape{SIGNATURE}"

    def __init__(self, shape: Value, dim: int) -> None:
        properties = {"dim": IntegerAttr(dim, IndexType())}
        super().__init__(operands=[shape], result_types=[IndexType()], properties=properties)

    def verify_(self) -> None:
        require(self.dim.value.data < shape_rank(self.shape), "dimension index out of bounds")
