"""Hints to the loop optimiser, which Flang derives from `!dir$` lines."""

from __future__ import annotations

from xdsl.dialects.builtin import FusedLoc, IntegerAttr
from xdsl.ir import Dialect
from xdsl.irdl import irdl_attr_definition

from xcuf.dialects.llvm.metadata import AccessGroupAttr
from xcuf.syntax.struct_attr import (
    BOOLEAN,
    AliasedStructAttr,
    Field,
    attribute,
    list_of,
    optional,
    stripped,
)

_SWITCH = optional(BOOLEAN)
_COUNT = optional(attribute(IntegerAttr))
_FOLLOWUP = optional(stripped(lambda: LoopAnnotationAttr))


@irdl_attr_definition(init=False)
class LoopVectorizeAttr(AliasedStructAttr):
    """Whether and how to vectorise a loop."""

    name = "llvm.loop_vectorize"
    FIELDS = {
        "disable": _SWITCH,
        "predicateEnable": _SWITCH,
        "scalableEnable": _SWITCH,
        "width": _COUNT,
        "followupVectorized": _FOLLOWUP,
        "followupEpilogue": _FOLLOWUP,
        "followupAll": _FOLLOWUP,
    }


@irdl_attr_definition(init=False)
class LoopInterleaveAttr(AliasedStructAttr):
    """How many iterations to interleave."""

    name = "llvm.loop_interleave"
    FIELDS = {"count": Field(attribute(IntegerAttr))}


@irdl_attr_definition(init=False)
class LoopUnrollAttr(AliasedStructAttr):
    """Whether and how far to unroll a loop."""

    name = "llvm.loop_unroll"
    FIELDS = {
        "disable": _SWITCH,
        "count": _COUNT,
        "runtimeDisable": _SWITCH,
        "full": _SWITCH,
        "followupUnrolled": _FOLLOWUP,
        "followupRemainder": _FOLLOWUP,
        "followupAll": _FOLLOWUP,
    }


@irdl_attr_definition(init=False)
class LoopUnrollAndJamAttr(AliasedStructAttr):
    """Whether to unroll an outer loop and fuse the copies of the inner one."""

    name = "llvm.loop_unroll_and_jam"
    FIELDS = {
        "disable": _SWITCH,
        "count": _COUNT,
        "followupOuter": _FOLLOWUP,
        "followupInner": _FOLLOWUP,
        "followupRemainderOuter": _FOLLOWUP,
        "followupRemainderInner": _FOLLOWUP,
        "followupAll": _FOLLOWUP,
    }


@irdl_attr_definition(init=False)
class LoopLICMAttr(AliasedStructAttr):
    """Whether to hoist invariant code."""

    name = "llvm.loop_licm"
    FIELDS = {"disable": _SWITCH, "versioningDisable": _SWITCH}


@irdl_attr_definition(init=False)
class LoopDistributeAttr(AliasedStructAttr):
    """Whether to split a loop into several."""

    name = "llvm.loop_distribute"
    FIELDS = {
        "disable": _SWITCH,
        "followupCoincident": _FOLLOWUP,
        "followupSequential": _FOLLOWUP,
        "followupFallback": _FOLLOWUP,
        "followupAll": _FOLLOWUP,
    }


@irdl_attr_definition(init=False)
class LoopPipelineAttr(AliasedStructAttr):
    """Whether and how to pipeline a loop."""

    name = "llvm.loop_pipeline"
    FIELDS = {"disable": _SWITCH, "initiationinterval": _COUNT}


@irdl_attr_definition(init=False)
class LoopPeeledAttr(AliasedStructAttr):
    """How many iterations were peeled off."""

    name = "llvm.loop_peeled"
    FIELDS = {"count": _COUNT}


@irdl_attr_definition(init=False)
class LoopUnswitchAttr(AliasedStructAttr):
    """Whether to move invariant branches out of a loop."""

    name = "llvm.loop_unswitch"
    FIELDS = {"partialDisable": _SWITCH}


@irdl_attr_definition(init=False)
class LoopAnnotationAttr(AliasedStructAttr):
    """All the hints for one loop."""

    name = "llvm.loop_annotation"
    FIELDS = {
        "disableNonforced": _SWITCH,
        "vectorize": optional(stripped(lambda: LoopVectorizeAttr)),
        "interleave": optional(stripped(lambda: LoopInterleaveAttr)),
        "unroll": optional(stripped(lambda: LoopUnrollAttr)),
        "unrollAndJam": optional(stripped(lambda: LoopUnrollAndJamAttr)),
        "licm": optional(stripped(lambda: LoopLICMAttr)),
        "distribute": optional(stripped(lambda: LoopDistributeAttr)),
        "pipeline": optional(stripped(lambda: LoopPipelineAttr)),
        "peeled": optional(stripped(lambda: LoopPeeledAttr)),
        "unswitch": optional(stripped(lambda: LoopUnswitchAttr)),
        "mustProgress": _SWITCH,
        "isVectorized": _SWITCH,
        "startLoc": optional(attribute(FusedLoc)),
        "endLoc": optional(attribute(FusedLoc)),
        "parallelAccesses": Field(list_of(stripped(lambda: AccessGroupAttr)), ()),
    }


DIALECT = Dialect(
    "llvm",
    [],
    [
        LoopAnnotationAttr,
        LoopDistributeAttr,
        LoopInterleaveAttr,
        LoopLICMAttr,
        LoopPeeledAttr,
        LoopPipelineAttr,
        LoopUnrollAndJamAttr,
        LoopUnrollAttr,
        LoopUnswitchAttr,
        LoopVectorizeAttr,
    ],
)
