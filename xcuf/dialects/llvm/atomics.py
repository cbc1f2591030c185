"""Atomic updates and fences."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from xdsl.dialects.builtin import IntegerType, StringAttr, i1
from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import (
    VarConstraint,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    result_def,
)
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.llvm.attributes import ORDERING
from xcuf.dialects.llvm.base import AccessOp, LlvmOp, flag_def
from xcuf.dialects.llvm.constraints import ANY, FLOATS, POINTER, is_float
from xcuf.dialects.llvm.memory import is_atomic_type
from xcuf.dialects.llvm.types import StructType
from xcuf.syntax.constraints import I64_ATTR, IntegerEnum
from xcuf.syntax.op import Types

_OPERATIONS = """
    xchg add sub _and nand _or _xor max min umax umin fadd fsub fmax fmin uinc_wrap udec_wrap
    usub_cond usub_sat fmaximum fminimum
"""
ATOMIC_OPERATION = IntegerEnum(_OPERATIONS.split())
_SCOPE = "(`syncscope` `(` $syncscope^ `)`)?"
_UNORDERED = ("not_atomic", "unordered")


class UpdateOp(AccessOp):
    """Reads and writes one location in a single step."""

    syncscope = opt_prop_def(StringAttr)
    alignment = opt_prop_def(I64_ATTR)
    volatile_ = flag_def()


@irdl_op_definition
class AtomicRMWOp(UpdateOp):
    """Combines a value with the one in memory, and gives the old one."""

    name = "llvm.atomicrmw"
    T: ClassVar = VarConstraint("T", ANY)
    bin_op = prop_def(ATOMIC_OPERATION)
    ptr = operand_def(POINTER)
    val = operand_def(T)
    ordering = prop_def(ORDERING)
    res = result_def(T)
    assembly_format = (
        f"(`volatile` $volatile_^)? $bin_op $ptr `,` $val {_SCOPE} $ordering attr-dict "
        "`:` type($ptr) `,` type($val)"
    )

    def __init__(
        self,
        bin_op: str,
        ptr: SSAValue,
        val: SSAValue,
        ordering: str = "seq_cst",
        syncscope: str | None = None,
    ) -> None:
        self._init(
            (ptr, val),
            (val.type,),
            bin_op=ATOMIC_OPERATION.values[bin_op],
            ordering=ORDERING.values[ordering],
            syncscope=syncscope,
        )

    def verify_(self) -> None:
        operation, type = ATOMIC_OPERATION.keyword(self.bin_op), self.val.type
        if operation.startswith("f"):
            if not FLOATS.accepts(type):
                raise VerifyException("expected LLVM IR floating point type")
        elif operation == "xchg":
            if not is_atomic_type(type):
                raise VerifyException("unexpected LLVM IR type for 'xchg' bin_op")
        elif not isinstance(type, IntegerType) or type.bitwidth not in (8, 16, 32, 64):
            raise VerifyException("expected LLVM IR integer type")
        if ORDERING.keyword(self.ordering) in _UNORDERED:
            raise VerifyException("expected at least 'monotonic' ordering")


@irdl_op_definition
class AtomicCmpXchgOp(UpdateOp):
    """Stores `val` if memory holds `cmp`. Gives the old value, and whether it did."""

    name = "llvm.cmpxchg"
    T: ClassVar = VarConstraint("T", ANY)
    ptr = operand_def(POINTER)
    cmp = operand_def(T)
    val = operand_def(T)
    success_ordering = prop_def(ORDERING)
    failure_ordering = prop_def(ORDERING)
    weak = flag_def()
    res = result_def(StructType)
    assembly_format = (
        f"(`weak` $weak^)? (`volatile` $volatile_^)? $ptr `,` $cmp `,` $val {_SCOPE} "
        "$success_ordering $failure_ordering attr-dict `:` type($ptr) `,` type($val)"
    )

    def __init__(
        self,
        ptr: SSAValue,
        cmp: SSAValue,
        val: SSAValue,
        success_ordering: str = "seq_cst",
        failure_ordering: str = "seq_cst",
        syncscope: str | None = None,
    ) -> None:
        self._init(
            (ptr, cmp, val),
            (StructType((val.type, i1)),),
            success_ordering=ORDERING.values[success_ordering],
            failure_ordering=ORDERING.values[failure_ordering],
            syncscope=syncscope,
        )

    @classmethod
    def infer_types(cls, types: Types, properties: Mapping[str, Attribute]) -> None:
        types["res"] = [StructType((types["val"][0], i1))]

    def verify_(self) -> None:
        if not is_atomic_type(self.val.type) or is_float(self.val.type):
            raise VerifyException("unexpected LLVM IR type")
        if self.res.type != StructType((self.val.type, i1)):
            raise VerifyException(
                "failed to verify that result #0 has an LLVM struct type consisting of the type "
                "of operand #2 and a bool"
            )
        failure = ORDERING.keyword(self.failure_ordering)
        if failure in _UNORDERED or ORDERING.keyword(self.success_ordering) in _UNORDERED:
            raise VerifyException("ordering must be at least 'monotonic'")
        if failure in ("release", "acq_rel"):
            raise VerifyException("failure ordering cannot be 'release' or 'acq_rel'")


@irdl_op_definition
class FenceOp(LlvmOp):
    """Orders the memory accesses before and after it."""

    name = "llvm.fence"
    ordering = prop_def(ORDERING)
    syncscope = opt_prop_def(StringAttr)
    assembly_format = f"{_SCOPE} $ordering attr-dict"

    def __init__(self, ordering: str = "seq_cst", syncscope: str | None = None) -> None:
        self._init(ordering=ORDERING.values[ordering], syncscope=syncscope)

    def verify_(self) -> None:
        if ORDERING.keyword(self.ordering) in (*_UNORDERED, "monotonic"):
            raise VerifyException(
                "can be given only acquire, release, acq_rel, and seq_cst orderings"
            )


OPS = (AtomicCmpXchgOp, AtomicRMWOp, FenceOp)
