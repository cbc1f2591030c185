"""The poison value of MLIR's `ub` dialect, which folding can leave in Flang's IR."""

from __future__ import annotations

from xdsl.ir import Attribute, Dialect, ParametrizedAttribute
from xdsl.irdl import irdl_attr_definition, irdl_op_definition, prop_def, result_def, traits_def
from xdsl.traits import Pure

from xcuf.syntax.op import MlirOp


@irdl_attr_definition
class PoisonAttr(ParametrizedAttribute):
    """A value that is poison in all its parts."""

    name = "ub.poison"


@irdl_op_definition
class PoisonOp(MlirOp):
    """A value that makes the program's behaviour undefined if anything depends on it."""

    name = "ub.poison"

    value = prop_def(PoisonAttr, default_value=PoisonAttr())
    result = result_def()

    traits = traits_def(Pure())
    assembly_format = "attr-dict `:` type($result)"

    def __init__(self, type: Attribute) -> None:
        super().__init__(result_types=[type])


DIALECT = Dialect("ub", [PoisonOp], [PoisonAttr])
