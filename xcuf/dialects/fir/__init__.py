"""Flang's FIR dialect. Questions about types are in `type_queries`."""

# ruff: noqa: F403

from xdsl.ir import Dialect

from xcuf.dialects.fir import attributes, types
from xcuf.dialects.fir.attributes import *
from xcuf.dialects.fir.types import *

_FAMILIES = ()

DIALECT = Dialect(
    "fir", [op for family in _FAMILIES for op in family.OPS], [*types.TYPES, *attributes.ATTRIBUTES]
)
