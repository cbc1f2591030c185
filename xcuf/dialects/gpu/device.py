"""What a thread can ask and do on the device."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.builtin import IndexType, StringAttr
from xdsl.ir import SSAValue
from xdsl.irdl import (
    irdl_op_definition,
    opt_prop_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.traits import MemoryWriteEffect, Pure

from xcuf.dialects.gpu.attributes import Dimension, DimensionAttr
from xcuf.syntax.attributes import scalar_width
from xcuf.syntax.constraints import INDEX_ATTR, Described
from xcuf.syntax.op import MlirOp


class IndexOp(MlirOp):
    """Reads one axis of a position or of a size."""

    dimension = prop_def(DimensionAttr)
    upper_bound = opt_prop_def(INDEX_ATTR)
    result = result_def(IndexType())

    # MLIR prints two spaces before the axis.
    assembly_format = "` ` ` ` `` $dimension (`upper_bound` $upper_bound^)? attr-dict"
    traits = traits_def(Pure())

    def __init__(self, dimension: Dimension | str) -> None:
        super().__init__(
            properties={"dimension": DimensionAttr(Dimension(dimension))},
            result_types=[IndexType()],
        )

    def result_names(self) -> Sequence[str]:
        return (f"{self.name.removeprefix('gpu.')}_{self.dimension.data}",)


@irdl_op_definition
class ThreadIdOp(IndexOp):
    """The thread's position in its block, from 0."""

    name = "gpu.thread_id"


@irdl_op_definition
class BlockIdOp(IndexOp):
    """The block's position in the grid, from 0."""

    name = "gpu.block_id"


@irdl_op_definition
class BlockDimOp(IndexOp):
    """The threads in a block."""

    name = "gpu.block_dim"


@irdl_op_definition
class GridDimOp(IndexOp):
    """The blocks in the grid."""

    name = "gpu.grid_dim"


@irdl_op_definition
class GlobalIdOp(IndexOp):
    """The thread's position in the whole grid, from 0."""

    name = "gpu.global_id"


@irdl_op_definition
class ClusterIdOp(IndexOp):
    """The cluster's position in the grid, from 0."""

    name = "gpu.cluster_id"


@irdl_op_definition
class ClusterDimOp(IndexOp):
    """The clusters in the grid."""

    name = "gpu.cluster_dim"


@irdl_op_definition
class ClusterDimBlocksOp(IndexOp):
    """The blocks in a cluster."""

    name = "gpu.cluster_dim_blocks"


@irdl_op_definition
class ClusterBlockIdOp(IndexOp):
    """The block's position in its cluster, from 0."""

    name = "gpu.cluster_block_id"


@irdl_op_definition
class LaneIdOp(MlirOp):
    """The thread's position in its warp, from 0."""

    name = "gpu.lane_id"

    upper_bound = opt_prop_def(INDEX_ATTR)
    result = result_def(IndexType())

    assembly_format = "(`upper_bound` $upper_bound^)? attr-dict"
    traits = traits_def(Pure())

    def __init__(self) -> None:
        super().__init__(result_types=[IndexType()])


@irdl_op_definition
class BarrierOp(MlirOp):
    """Waits until all threads of the block have come this far."""

    name = "gpu.barrier"

    assembly_format = "attr-dict"

    def __init__(self) -> None:
        super().__init__()


@irdl_op_definition
class PrintfOp(MlirOp):
    """Prints scalars from the device, by a C format string."""

    name = "gpu.printf"

    format = prop_def(StringAttr)
    args = var_operand_def(
        Described("integer or index or floating-point", lambda t: scalar_width(t) is not None)
    )

    assembly_format = "$format attr-dict (`,` $args^ `:` type($args))?"
    traits = traits_def(MemoryWriteEffect())

    def __init__(self, format: str, *args: SSAValue) -> None:
        super().__init__(operands=[args], properties={"format": StringAttr(format)})
