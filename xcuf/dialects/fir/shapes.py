"""Ops that bundle the bounds of an array, or select a section of it."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition, result_def, traits_def, var_operand_def
from xdsl.traits import NoMemoryEffect

from xcuf.dialects.fir.common import INDEX, SEGMENTED, SIGNATURE, Value, require
from xcuf.dialects.fir.constraints import AnyComponentType, AnyIntegerType, IsShape, IsSlice
from xcuf.dialects.fir.types import RankedType, ShapeShiftType, ShapeType, ShiftType, SliceType
from xcuf.dialects.fir.values import UndefOp
from xcuf.syntax.constraints import one_of
from xcuf.syntax.op import MlirOp

__all__ = ["AssumedSizeExtentOp", "ShapeOp", "ShapeShiftOp", "ShiftOp", "SliceOp"]

_MAX_RANK = 16


class _PerDimensionOp(MlirOp):
    assembly_format = "operands" + SIGNATURE
    traits = traits_def(NoMemoryEffect())

    @property
    def rank(self) -> int:
        type = self.results[0].type
        assert isinstance(type, RankedType)
        return type.rank


@irdl_op_definition
class ShapeOp(_PerDimensionOp):
    """The extents of an array whose lower bounds are one."""

    name = "fir.shape"

    extents = var_operand_def(AnyIntegerType)
    result = result_def(IsShape)

    def __init__(self, extents: Sequence[Value]) -> None:
        super().__init__(operands=[extents], result_types=[ShapeType(len(extents))])

    def verify_(self) -> None:
        require(len(self.extents) == self.rank, "shape type rank mismatch")


@irdl_op_definition
class ShapeShiftOp(_PerDimensionOp):
    """The lower bound and the extent of each dimension of an array."""

    name = "fir.shape_shift"

    pairs = var_operand_def(AnyIntegerType)
    result = result_def(
        one_of("shape and origin of a multidimensional array object", ShapeShiftType)
    )

    def __init__(self, origins: Sequence[Value], extents: Sequence[Value]) -> None:
        pairs = [value for pair in zip(origins, extents, strict=True) for value in pair]
        super().__init__(operands=[pairs], result_types=[ShapeShiftType(len(extents))])

    @property
    def origins(self) -> Sequence[SSAValue]:
        return self.pairs[::2]

    @property
    def extents(self) -> Sequence[SSAValue]:
        return self.pairs[1::2]

    def verify_(self) -> None:
        count = len(self.pairs)
        require(2 <= count <= 2 * _MAX_RANK, "incorrect number of args")
        require(count % 2 == 0, "requires a multiple of 2 args")
        require(count == 2 * self.rank, "shape type rank mismatch")


@irdl_op_definition
class ShiftOp(_PerDimensionOp):
    """The lower bounds of an array whose extents are in a descriptor."""

    name = "fir.shift"

    origins = var_operand_def(AnyIntegerType)
    result = result_def(one_of("lower bounds of a multidimensional array object", ShiftType))

    def __init__(self, origins: Sequence[Value]) -> None:
        super().__init__(operands=[origins], result_types=[ShiftType(len(origins))])

    def verify_(self) -> None:
        require(len(self.origins) == self.rank, "shift type rank mismatch")


@irdl_op_definition
class SliceOp(_PerDimensionOp):
    """An array section: a triplet a dimension, then a component path and a substring."""

    name = "fir.slice"

    triples = var_operand_def(AnyIntegerType)
    fields = var_operand_def(AnyComponentType)
    substr = var_operand_def(AnyIntegerType)
    result = result_def(IsSlice)

    irdl_options = SEGMENTED
    assembly_format = "$triples (`path` $fields^)? (`substr` $substr^)?" + SIGNATURE

    def __init__(
        self, triples: Sequence[Value], fields: Sequence[Value] = (), substr: Sequence[Value] = ()
    ) -> None:
        super().__init__(
            operands=[triples, fields, substr], result_types=[SliceType(len(triples) // 3)]
        )

    @property
    def output_rank(self) -> int:
        """The rank of the section. An undefined upper bound marks a scalar subscript."""
        return sum(not isinstance(upper.owner, UndefOp) for upper in self.triples[1::3])

    def verify_(self) -> None:
        count = len(self.triples)
        require(3 <= count <= 3 * _MAX_RANK, "incorrect number of args for triple")
        require(count % 3 == 0, "requires a multiple of 3 args")
        require(count == 3 * self.rank, "slice type rank mismatch")


@irdl_op_definition
class AssumedSizeExtentOp(MlirOp):
    """The value that stands for the last extent of an assumed-size array."""

    name = "fir.assumed_size_extent"

    result = result_def(INDEX)

    assembly_format = "attr-dict `:` type($result)"
    traits = traits_def(NoMemoryEffect())

    def __init__(self) -> None:
        super().__init__(result_types=[INDEX])
