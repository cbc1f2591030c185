"""Flang's FIR dialect. Questions about its types are in `type_queries`."""

# ruff: noqa: F403

from xdsl.ir import Attribute, Dialect, Operation

from xcuf.dialects.fir.array_values import *
from xcuf.dialects.fir.attributes import *
from xcuf.dialects.fir.boxes import *
from xcuf.dialects.fir.branches import *
from xcuf.dialects.fir.calls import *
from xcuf.dialects.fir.complex_numbers import *
from xcuf.dialects.fir.concurrent import *
from xcuf.dialects.fir.coordinates import *
from xcuf.dialects.fir.inquiries import *
from xcuf.dialects.fir.memory import *
from xcuf.dialects.fir.shapes import *
from xcuf.dialects.fir.structured import *
from xcuf.dialects.fir.symbols import *
from xcuf.dialects.fir.types import *
from xcuf.dialects.fir.values import *
from xcuf.dialects.fir.variables import *

# The shared base classes have no name of their own.
_NAMED = [cls for cls in globals().values() if isinstance(cls, type) and "name" in vars(cls)]

DIALECT = Dialect(
    "fir",
    [cls for cls in _NAMED if issubclass(cls, Operation) and cls is not Operation],
    [cls for cls in _NAMED if issubclass(cls, Attribute) and cls is not Attribute],
)
