"""Stack memory, addresses, loads, stores and block copies."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

from xdsl.dialects.builtin import BoolAttr, FunctionType, StringAttr, VectorType, i1, i8
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import (
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import EffectInstance, MemoryAllocEffect, MemoryEffect, MemoryEffectKind, Pure
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.llvm.attributes import NO_WRAP, ORDERING, DereferenceableAttr
from xcuf.dialects.llvm.base import AccessOp, LlvmOp, flag_def, i32_array
from xcuf.dialects.llvm.constraints import (
    DICTIONARIES,
    INTEGER,
    INTEGERS,
    LOADABLE,
    POINTER,
    POINTERS,
    is_pointer,
)
from xcuf.dialects.llvm.types import PTR, ArrayType, PointerType, StructType
from xcuf.syntax.attributes import scalar_width
from xcuf.syntax.constraints import I32_ARRAY, I64_ATTR, TYPE_ATTR, IntegerOf
from xcuf.syntax.custom import create_op, parse_attr_dict, print_attr_dict
from xcuf.syntax.hooks import UNIT
from xcuf.syntax.op import CustomDirective


@irdl_op_definition
class AllocaOp(LlvmOp):
    """Reserves `array_size` elements on the stack, until the function returns."""

    name = "llvm.alloca"
    array_size = operand_def(INTEGER)
    elem_type = prop_def(TYPE_ATTR)
    alignment = opt_prop_def(I64_ATTR)
    inalloca = flag_def()
    res = result_def(POINTER)
    traits = traits_def(MemoryAllocEffect())

    def __init__(
        self,
        array_size: SSAValue,
        elem_type: Attribute,
        alignment: int | None = None,
        type: PointerType = PTR,
    ) -> None:
        self._init((array_size,), (type,), elem_type=elem_type, alignment=alignment)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        inalloca = UNIT if parser.parse_optional_keyword("inalloca") else None
        size = parser.parse_unresolved_operand()
        parser.parse_keyword("x")
        entries = {"inalloca": inalloca, "elem_type": parser.parse_type()} | parse_attr_dict(parser)
        parser.parse_punctuation(":")
        start, type = parser.pos, parser.parse_type()
        if not isinstance(type, FunctionType) or (len(type.inputs), len(type.outputs)) != (1, 1):
            parser.raise_error(
                "expected trailing function type with one argument and one result", start
            )
        operand = parser.resolve_operand(size, type.inputs.data[0])
        return create_op(cls, entries, [operand], type.outputs.data)

    def print(self, printer: Printer) -> None:
        printer.print_string(" " if self.inalloca is None else " inalloca ")
        printer.print_ssa_value(self.array_size)
        printer.print_string(" x ")
        printer.print_attribute(self.elem_type)
        is_aligned = self.alignment is not None and self.alignment.value.data
        print_attr_dict(printer, self, ("elem_type", "inalloca", "" if is_aligned else "alignment"))
        printer.print_string(" : ")
        printer.print_function_type(self.operand_types, self.result_types)


_DYNAMIC = -(1 << 31)
"""Marks the place of an operand among the constant indices."""
_CONSTANT_INDICES = range(-(1 << 28), 1 << 28)


class GEPIndices(CustomDirective):
    @staticmethod
    def parse(parser: Parser, *references: Any) -> Sequence[Any]:
        operands: list[Any] = []

        def parse_index() -> int:
            start = parser.pos
            if (index := parser.parse_optional_integer(allow_boolean=False)) is None:
                operands.append(parser.parse_unresolved_operand())
                return _DYNAMIC
            if not _DYNAMIC < index < -_DYNAMIC:
                parser.raise_error("integer value too large", start)
            return index

        indices = parser.parse_comma_separated_list(parser.Delimiter.NONE, parse_index)
        return operands, i32_array(*indices)

    @staticmethod
    def print(printer: Printer, *arguments: Any) -> None:
        def print_index(index: int | SSAValue) -> None:
            if isinstance(index, int):
                printer.print_string(str(index))
            else:
                printer.print_ssa_value(index)

        printer.print_list(_merge_indices(*arguments), print_index)


def _merge_indices(operands: Sequence[SSAValue], constants: Any) -> list[int | SSAValue]:
    dynamic = iter(operands)
    return [next(dynamic) if index == _DYNAMIC else index for index in constants.get_values()]


@irdl_op_definition
class GEPOp(LlvmOp):
    """The address of a part of the `elem_type` array that starts at `base`."""

    name = "llvm.getelementptr"
    base = operand_def(POINTERS)
    dynamic_indices = var_operand_def(INTEGERS)
    constant_indices = prop_def(I32_ARRAY, prop_name="rawConstantIndices")
    elem_type = prop_def(TYPE_ATTR)
    no_wrap = prop_def(NO_WRAP, default_value=NO_WRAP.attr(()), prop_name="noWrapFlags")
    res = result_def(POINTERS)
    assembly_format = (
        "($noWrapFlags^)? $base `[` custom<GEPIndices>($dynamic_indices, $rawConstantIndices) `]` "
        "attr-dict `:` functional-type(operands, results) `,` $elem_type"
    )
    custom_directives = (GEPIndices,)  # pyright: ignore[reportAssignmentType]
    traits = traits_def(Pure())

    def __init__(
        self,
        base: SSAValue,
        elem_type: Attribute,
        indices: Sequence[int | SSAValue],
        no_wrap: Sequence[str] = (),
    ) -> None:
        """`no_wrap` may hold `inbounds`, `nusw` and `nuw`."""
        operands, constants = [base], []
        for index in indices:
            if not isinstance(index, int):
                operands.append(index)
                index = _DYNAMIC
            elif index not in _CONSTANT_INDICES:
                raise ValueError(f"index {index} needs more than 29 bits: pass it as a value")
            constants.append(index)
        self._init(
            operands,
            (base.type,),
            rawConstantIndices=i32_array(*constants),
            elem_type=elem_type,
            noWrapFlags=NO_WRAP.attr(no_wrap),
        )

    @property
    def indices(self) -> list[int | SSAValue]:
        return _merge_indices(self.dynamic_indices, self.constant_indices)

    def verify_(self) -> None:
        indices = self.constant_indices.get_values()
        if indices.count(_DYNAMIC) != len(self.dynamic_indices):
            raise VerifyException(
                "expected as many dynamic indices as specified in 'rawConstantIndices'"
            )
        if self.no_wrap == NO_WRAP.attr(["inbounds_flag"]):
            raise VerifyException("'inbounds_flag' cannot be used directly.")
        type: Attribute = self.elem_type
        for place, index in enumerate(indices[1:], 1):
            if isinstance(type, ArrayType | VectorType):
                type = type.element_type
            elif not isinstance(type, StructType):
                raise VerifyException(f"type '{type}' cannot be indexed (index #{place})")
            elif index == _DYNAMIC:
                raise VerifyException(f"expected index {place} indexing a struct to be constant")
            elif not 0 <= index < len(type.fields):
                raise VerifyException(f"index {place} indexing a struct is out of bounds")
            else:
                type = type.fields[index]


class _TransferEffect(MemoryEffect):
    """A volatile or ordered access must stay in place, so it counts as reading and writing."""

    @classmethod
    def get_effects(cls, op: Operation) -> set[EffectInstance]:
        assert isinstance(op, TransferOp)
        read, write = MemoryEffectKind.READ, MemoryEffectKind.WRITE
        if op.volatile_ or ORDERING.keyword(op.ordering) not in ("not_atomic", "unordered"):
            return {EffectInstance(read), EffectInstance(write)}
        return {EffectInstance(read if op.results else write)}


def is_atomic_type(type: Attribute) -> bool:
    width = scalar_width(type) or 0
    return is_pointer(type) or (width >= 8 and width.bit_count() == 1)


_ATOMIC = "(`atomic` (`syncscope` `(` $syncscope^ `)`)? $ordering^)?"


class TransferOp(AccessOp):
    """A load or a store."""

    alignment = opt_prop_def(I64_ATTR)
    volatile_ = flag_def()
    nontemporal = flag_def()
    invariant_group = flag_def("invariantGroup")
    ordering = prop_def(ORDERING, default_value=ORDERING.attr("not_atomic"))
    syncscope = opt_prop_def(StringAttr)
    traits = traits_def(_TransferEffect())

    def _verify_ordering(self, type: Attribute, *unsupported: str) -> None:
        if (ordering := ORDERING.keyword(self.ordering)) == "not_atomic":
            if self.syncscope is not None:
                raise VerifyException("expected syncscope to be null for non-atomic access")
        elif not is_atomic_type(type):
            raise VerifyException(f"unsupported type '{type}' for atomic access")
        elif ordering in unsupported:
            raise VerifyException(f"unsupported ordering '{ordering}'")
        elif self.alignment is None:
            raise VerifyException("expected alignment for atomic access")


@irdl_op_definition
class LoadOp(TransferOp):
    """Reads a value from memory."""

    name = "llvm.load"
    addr = operand_def(POINTER)
    invariant = flag_def()
    dereferenceable = opt_prop_def(DereferenceableAttr)
    res = result_def(LOADABLE)
    assembly_format = (
        f"(`volatile` $volatile_^)? $addr {_ATOMIC} (`invariant` $invariant^)? "
        "(`invariant_group` $invariantGroup^)? (`dereferenceable` `` $dereferenceable^)? "
        "attr-dict `:` type($addr) `->` type($res)"
    )

    def __init__(
        self,
        addr: SSAValue,
        type: Attribute,
        alignment: int | None = None,
        volatile: bool = False,
        ordering: str = "not_atomic",
    ) -> None:
        code = ORDERING.values[ordering]
        self._init((addr,), (type,), alignment=alignment, volatile_=volatile, ordering=code)

    def verify_(self) -> None:
        self._verify_ordering(self.res.type, "release", "acq_rel")


@irdl_op_definition
class StoreOp(TransferOp):
    """Writes a value to memory."""

    name = "llvm.store"
    value = operand_def(LOADABLE)
    addr = operand_def(POINTER)
    assembly_format = (
        f"(`volatile` $volatile_^)? $value `,` $addr {_ATOMIC} "
        "(`invariant_group` $invariantGroup^)? attr-dict `:` type($value) `,` type($addr)"
    )

    def __init__(
        self,
        value: SSAValue,
        addr: SSAValue,
        alignment: int | None = None,
        volatile: bool = False,
        ordering: str = "not_atomic",
    ) -> None:
        code = ORDERING.values[ordering]
        self._init((value, addr), alignment=alignment, volatile_=volatile, ordering=code)

    def verify_(self) -> None:
        self._verify_ordering(self.value.type, "acquire", "acq_rel")


_BOOLS = (BoolAttr.from_bool(False), BoolAttr.from_bool(True))


class BlockOp(AccessOp):
    """Writes `length` bytes at `dst`."""

    is_volatile = prop_def(IntegerOf(i1), prop_name="isVolatile")
    arg_attrs = opt_prop_def(DICTIONARIES)
    res_attrs = opt_prop_def(DICTIONARIES)

    def __init__(
        self, dst: SSAValue, source: SSAValue, length: SSAValue, volatile: bool = False
    ) -> None:
        self._init((dst, source, length), isVolatile=_BOOLS[volatile])


class CopyOp(BlockOp):
    dst = operand_def(POINTER)
    src = operand_def(POINTER)
    length = operand_def(INTEGER)


@irdl_op_definition
class MemcpyOp(CopyOp):
    """Copies bytes between blocks that do not overlap."""

    name = "llvm.intr.memcpy"


@irdl_op_definition
class MemmoveOp(CopyOp):
    """Copies bytes between blocks that may overlap."""

    name = "llvm.intr.memmove"


@irdl_op_definition
class MemsetOp(BlockOp):
    """Fills a block with one byte."""

    name = "llvm.intr.memset"
    dst = operand_def(POINTER)
    val = operand_def(i8)
    length = operand_def(INTEGER)


@irdl_op_definition
class StackSaveOp(LlvmOp):
    """The top of the stack."""

    name = "llvm.intr.stacksave"
    res = result_def(POINTER)
    assembly_format = "attr-dict `:` type($res)"

    def __init__(self, type: PointerType = PTR) -> None:
        self._init((), (type,))


@irdl_op_definition
class StackRestoreOp(LlvmOp):
    """Frees what was reserved on the stack since the matching `stacksave`."""

    name = "llvm.intr.stackrestore"
    ptr = operand_def(POINTER)
    assembly_format = "$ptr attr-dict `:` type($ptr)"

    def __init__(self, ptr: SSAValue) -> None:
        self._init((ptr,))


OPS = (AllocaOp, GEPOp, LoadOp, MemcpyOp, MemmoveOp, MemsetOp, StackRestoreOp, StackSaveOp, StoreOp)
