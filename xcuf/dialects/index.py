"""The ops of MLIR's `index` dialect that Flang emits, and that they fold to."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.builtin import IndexType, IntegerAttr, IntegerType
from xdsl.ir import Attribute, Dialect, Operation, SSAValue
from xdsl.irdl import irdl_op_definition, operand_def, prop_def, result_def, traits_def
from xdsl.traits import Pure
from xdsl.utils.exceptions import VerifyException

from xcuf.syntax.constraints import INDEX_ATTR, one_of
from xcuf.syntax.op import MlirOp

_INTEGER_OR_INDEX = one_of("integer or index", IntegerType, IndexType)


class _CastOp(MlirOp):
    input = operand_def(_INTEGER_OR_INDEX)
    result = result_def(_INTEGER_OR_INDEX)

    traits = traits_def(Pure())
    assembly_format = "$input attr-dict `:` type($input) `to` type($result)"

    def __init__(self, input: SSAValue | Operation, target_type: Attribute) -> None:
        super().__init__(operands=[input], result_types=[target_type])

    def verify_(self) -> None:
        source, target = self.input.type, self.result.type
        if isinstance(source, IndexType) == isinstance(target, IndexType):
            raise VerifyException(
                f"operand type '{source}' and result type '{target}' are cast incompatible"
            )


@irdl_op_definition
class CastSOp(_CastOp):
    """Converts between `index` and an integer, extending the sign."""

    name = "index.casts"


@irdl_op_definition
class CastUOp(_CastOp):
    """Converts between `index` and an integer, extending with zeros."""

    name = "index.castu"


@irdl_op_definition
class ConstantOp(MlirOp):
    """A constant of type `index`."""

    name = "index.constant"

    value = prop_def(INDEX_ATTR)
    result = result_def(IndexType())

    traits = traits_def(Pure())
    assembly_format = "attr-dict $value"

    def __init__(self, value: int) -> None:
        properties = {"value": IntegerAttr(value, IndexType())}
        super().__init__(properties=properties, result_types=[IndexType()])

    def result_names(self) -> Sequence[str]:
        return (f"idx{self.value.value.data}",)


DIALECT = Dialect("index", [CastSOp, CastUOp, ConstantOp], [])
