"""The attributes of the cuf dialect. They stand apart because fir's ops hold some of them."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum

from xdsl.dialects.builtin import IntegerAttr, NoneAttr
from xdsl.ir import Attribute, Operation, ParametrizedAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from xcuf.syntax.enums import KeywordAttr

# The names under which these attributes sit on ops of other dialects.
DATA_ATTR = "cuf.data_attr"
PROC_ATTR = "cuf.proc_attr"
LAUNCH_BOUNDS_ATTR = "cuf.launch_bounds"
CLUSTER_DIMS_ATTR = "cuf.cluster_dims"


class DataKind(StrEnum):
    CONSTANT = "constant"
    DEVICE = "device"
    MANAGED = "managed"
    PINNED = "pinned"
    SHARED = "shared"
    UNIFIED = "unified"


class ProcKind(StrEnum):
    HOST = "host"
    DEVICE = "device"
    HOST_DEVICE = "host_device"
    GLOBAL = "global"
    GRID_GLOBAL = "grid_global"


class TransferKind(StrEnum):
    DEVICE_HOST = "device_host"
    HOST_DEVICE = "host_device"
    DEVICE_DEVICE = "device_device"


@irdl_attr_definition
class DataAttr(KeywordAttr[DataKind]):
    """The memory in which a variable lives."""

    name = "cuf.cuda"


@irdl_attr_definition
class ProcAttr(KeywordAttr[ProcKind]):
    """Where a procedure runs, and from where it is called."""

    name = "cuf.cuda_proc"


@irdl_attr_definition
class TransferAttr(KeywordAttr[TransferKind]):
    """The source and the destination of a copy."""

    name = "cuf.cuda_transfer"


class _IntegerFields(ParametrizedAttribute):
    """`<key = 1 : i64, ...>`, in any order. The keys are the names of the parameters."""

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> Sequence[Attribute]:
        keys = [key for key, _ in cls.get_irdl_definition().parameters]
        values: dict[str, Attribute] = {}

        def parse_field() -> None:
            start, key = parser.pos, parser.parse_identifier()
            if key not in keys or key in values:
                parser.raise_error(f"duplicate or unknown struct parameter name: {key}", start)
            parser.parse_punctuation("=")
            values[key] = parser.parse_attribute()

        parser.parse_comma_separated_list(parser.Delimiter.ANGLE, parse_field)
        return [values.get(key, NoneAttr()) for key in keys]

    def print_parameters(self, printer: Printer) -> None:
        def print_field(key: str) -> None:
            printer.print_string(f"{key} = ")
            printer.print_attribute(getattr(self, key))

        keys = (key for key, _ in self.get_irdl_definition().parameters)
        with printer.in_angle_brackets():
            printer.print_list((k for k in keys if getattr(self, k) != NoneAttr()), print_field)


@irdl_attr_definition
class LaunchBoundsAttr(_IntegerFields):
    """A kernel's most threads a block, fewest blocks a multiprocessor, and largest cluster."""

    name = "cuf.launch_bounds"

    maxTPB: IntegerAttr
    minBPM: IntegerAttr
    upperBoundClusterSize: IntegerAttr | NoneAttr


@irdl_attr_definition
class ClusterDimsAttr(_IntegerFields):
    """The blocks in each cluster of a kernel's grid."""

    name = "cuf.cluster_dims"

    x: IntegerAttr
    y: IntegerAttr
    z: IntegerAttr


def data_kind(op: Operation) -> DataKind | None:
    """The CUDA attribute of a declaration, a global or an allocation."""
    attr = op.get_attr_or_prop("data_attr") or op.attributes.get(DATA_ATTR)
    return attr.data if isinstance(attr, DataAttr) else None


def proc_kind(op: Operation) -> ProcKind | None:
    """The CUDA attribute of a function or a launch."""
    attr = op.attributes.get(PROC_ATTR)
    return attr.data if isinstance(attr, ProcAttr) else None
