"""Ops that tie memory to Fortran's variables and dummy arguments."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, StringAttr, SymbolRefAttr, UnitAttr, i8
from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import (
    irdl_op_definition,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import (
    MemoryAllocEffect,
    MemoryFreeEffect,
    MemoryReadEffect,
    MemoryWriteEffect,
    NoMemoryEffect,
)
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.fir import type_queries as queries
from xcuf.dialects.fir.attributes import (
    FortranVariableFlagsAttr,
    OpenACCSafeTempArrayCopyAttr,
    OpenMPSafeTempArrayCopyAttr,
    PackArrayHeuristicsAttr,
    UseRenameAttr,
    VariableFlag,
)
from xcuf.dialects.fir.common import (
    CUDA_DATA_ATTR,
    SEGMENTED,
    SIGNATURE,
    UI32_ATTR,
    UI64_ATTR,
    Value,
    array_of,
    flag,
    require,
    type_of,
    verify_type_params,
)
from xcuf.dialects.fir.constraints import (
    AnyBoxedArray,
    AnyIntegerType,
    AnyReferenceLike,
    AnyRefOrBox,
    AnyRefOrBoxLike,
    AnyShapeOrShiftType,
)
from xcuf.dialects.fir.types import (
    BoxCharType,
    CharacterType,
    DummyScopeType,
    RankedType,
    RecordType,
    SequenceType,
    ShiftType,
)
from xcuf.syntax.constraints import one_of
from xcuf.syntax.op import CustomDirective, MlirOp, Types
from xcuf.syntax.symbols import SymbolTables

__all__ = ["AbsentOp", "DeclareOp", "DummyScopeOp", "PackArrayOp", "UnpackArrayOp", "UseStmtOp"]

_DUMMY_SCOPE = one_of("Dummy scope type", DummyScopeType)


def _verify_lengths(memory: Attribute, entity: Attribute, count: int) -> None:
    has_box = queries.is_box(queries.unwrap_ref(memory))
    match queries.unwrap_sequence(entity):
        case CharacterType() | BoxCharType():
            require(count <= 1, "of character entity must have at most one length parameter")
            require(
                count or has_box,
                "must be provided exactly one type parameter when its base is a character that "
                "is not a box",
            )
        case RecordType(len_params=len_params):
            require(
                count >= len(len_params) or has_box,
                "must be provided all the derived type length parameters when the base is not a "
                "box",
            )
            require(count <= len(len_params), "has too many length parameters")
        case _:
            message = "of numeric, logical, or assumed type entity must not have length parameters"
            require(not count, message)


def _verify_shape(memory: Attribute, entity: Attribute, shape: Attribute | None) -> None:
    if not isinstance(entity, SequenceType):
        return
    if queries.is_box_address(memory):
        return require(shape is None, "for box address must not have a shape operand")
    require(
        queries.is_box(memory) or not (shape is None or isinstance(shape, ShiftType)),
        "of array entity with a raw address base must have a shape operand that is a shape or "
        "shapeshift",
    )
    if isinstance(shape, RankedType):
        require(shape.rank == entity.rank, "has conflicting shape and base operand ranks")


def _verify_storage(storage: SSAValue | None, offset: int) -> None:
    if storage is None:
        return require(not offset, "storage offset specified without the storage reference")
    block = queries.unwrap_ref(storage.type)
    if not isinstance(block, SequenceType) or block.rank != 1:
        raise VerifyException("storage must be a vector")
    require(block.has_constant_shape, "storage must have known extent")
    require(block.element_type == i8, "storage must be an array of i8 elements")


def verify_declaration(op: Any) -> None:
    """Checks a `fir.declare`, or an `hlfir.declare`, whose fields have the same names."""
    entity = queries.entity_type(op.results[0].type)
    _verify_lengths(op.memref.type, entity, len(op.typeparams))
    _verify_shape(op.memref.type, entity, None if op.shape is None else op.shape.type)
    _verify_storage(op.storage, op.storage_offset.value.data)


@irdl_op_definition
class DeclareOp(MlirOp):
    """Says which Fortran variable lives in `memref`, and gives `memref` back."""

    name = "fir.declare"

    memref = operand_def(AnyRefOrBox)
    shape = opt_operand_def(AnyShapeOrShiftType)
    typeparams = var_operand_def(AnyIntegerType)
    dummy_scope = opt_operand_def(_DUMMY_SCOPE)
    storage = opt_operand_def(AnyReferenceLike)
    result = result_def(AnyRefOrBox)
    storage_offset = prop_def(UI64_ATTR, default_value=IntegerAttr(0, UI64_ATTR.type))
    uniq_name = prop_def(StringAttr)
    fortran_attrs = opt_prop_def(FortranVariableFlagsAttr)
    data_attr = opt_prop_def(CUDA_DATA_ATTR)
    dummy_arg_no = opt_prop_def(UI32_ATTR)

    irdl_options = SEGMENTED
    assembly_format = (
        "$memref (`(` $shape^ `)`)? (`typeparams` $typeparams^)?"
        " (`dummy_scope` $dummy_scope^ (`arg` $dummy_arg_no^)?)?"
        " (`storage` `(` $storage^ `[` $storage_offset `]` `)`)?" + SIGNATURE
    )
    traits = traits_def(MemoryAllocEffect())

    def __init__(
        self,
        memref: Value,
        uniq_name: str,
        shape: Value | None = None,
        typeparams: Sequence[Value] = (),
        *,
        flags: Iterable[VariableFlag] = (),
        data_attr: Attribute | None = None,
        dummy_scope: Value | None = None,
    ) -> None:
        attrs = FortranVariableFlagsAttr.of(*flags)
        super().__init__(
            operands=[memref, shape, typeparams, dummy_scope, None],
            result_types=[type_of(memref)],
            properties={
                "uniq_name": StringAttr(uniq_name),
                "fortran_attrs": attrs if attrs.data else None,
                "data_attr": data_attr,
            },
        )

    def has_flag(self, flag: VariableFlag) -> bool:
        return self.fortran_attrs is not None and flag in self.fortran_attrs

    def verify_(self) -> None:
        verify_declaration(self)


@irdl_op_definition
class DummyScopeOp(MlirOp):
    """Marks one invocation of a procedure, for the declarations of its dummy arguments."""

    name = "fir.dummy_scope"

    result = result_def(_DUMMY_SCOPE)

    assembly_format = "attr-dict `:` type($result)"
    traits = traits_def(MemoryWriteEffect())

    def __init__(self) -> None:
        super().__init__(result_types=[DummyScopeType()])


@irdl_op_definition
class UseStmtOp(MlirOp):
    """Records a USE statement for debug information."""

    name = "fir.use_stmt"

    module_name = prop_def(StringAttr)
    only_symbols = opt_prop_def(ArrayAttr)
    renames = opt_prop_def(ArrayAttr)

    assembly_format = (
        "$module_name (`only_symbols` `[` $only_symbols^ `]`)? (`renames` `[` $renames^ `]`)?"
        " attr-dict"
    )
    traits = traits_def(MemoryWriteEffect())

    def __init__(
        self, module_name: str, only: Sequence[str] = (), renames: Sequence[UseRenameAttr] = ()
    ) -> None:
        super().__init__(
            properties={
                "module_name": StringAttr(module_name),
                "only_symbols": ArrayAttr(map(SymbolRefAttr, only)) if only else None,
                "renames": ArrayAttr(renames) if renames else None,
            }
        )


@irdl_op_definition
class AbsentOp(MlirOp):
    """The argument that stands for an OPTIONAL that is left out."""

    name = "fir.absent"

    result = result_def(AnyRefOrBoxLike)

    assembly_format = "type($result) attr-dict"
    traits = traits_def(NoMemoryEffect())

    def __init__(self, type: Attribute) -> None:
        super().__init__(result_types=[type])


_SAFETY_ATTRS = array_of(
    "array of SafeTempArrayCopyAttr attributes",
    OpenACCSafeTempArrayCopyAttr.name,
    OpenMPSafeTempArrayCopyAttr.name,
)


class _RepackOp(MlirOp):
    stack = opt_prop_def(UnitAttr)
    no_copy = opt_prop_def(UnitAttr)
    is_safe = opt_prop_def(_SAFETY_ATTRS)


_PACK_LIMITS = ("max_size", "max_element_size", "min_stride")


class PackArrayConstraints(CustomDirective):
    @staticmethod
    def parse(parser: Parser, *references: Any) -> Sequence[Any]:
        entries = parser.parse_optional_attr_dict()
        return [entries.get(name) for name in _PACK_LIMITS]

    @staticmethod
    def print(printer: Printer, *arguments: Any) -> None:
        limits = zip(_PACK_LIMITS, arguments, strict=True)
        entries = [f"{name} = {limit}" for name, limit in limits if limit is not None]
        printer.print_string(f" {{{', '.join(entries)}}}")


@irdl_op_definition
class PackArrayOp(_RepackOp):
    """Gives a contiguous array: the operand if it is one, and else a temporary copy."""

    name = "fir.pack_array"

    array = operand_def(AnyBoxedArray)
    typeparams = var_operand_def(AnyIntegerType)
    result = result_def(AnyBoxedArray)
    innermost = opt_prop_def(UnitAttr)
    max_size = opt_prop_def(UI64_ATTR)
    max_element_size = opt_prop_def(UI64_ATTR)
    min_stride = opt_prop_def(UI64_ATTR)
    heuristics = prop_def(PackArrayHeuristicsAttr, default_value=PackArrayHeuristicsAttr.of())

    custom_directives: Any = (PackArrayConstraints,)
    assembly_format = (
        "$array (`stack` $stack^):(`heap`)? (`innermost` $innermost^):(`whole`)?"
        " (`no_copy` $no_copy^)? (`constraints`"
        " custom<PackArrayConstraints>($max_size, $max_element_size, $min_stride)^)?"
        " (`heuristics` $heuristics^)? (`typeparams` $typeparams^)? (`is_safe` $is_safe^)?"
        + SIGNATURE
    )
    traits = traits_def(MemoryAllocEffect(), MemoryReadEffect())

    def __init__(
        self,
        array: Value,
        typeparams: Sequence[Value] = (),
        *,
        stack: bool = False,
        innermost: bool = False,
        no_copy: bool = False,
    ) -> None:
        super().__init__(
            operands=[array, typeparams],
            result_types=[type_of(array)],
            properties={
                "stack": flag(stack),
                "innermost": flag(innermost),
                "no_copy": flag(no_copy),
            },
        )

    def verify_(self) -> None:
        type = self.array.type
        message = "failed to verify that all of {array, result} have same type"
        require(type == self.result.type, message)
        if self.typeparams:
            verify_type_params(queries.fortran_element_type(type), len(self.typeparams))
        is_vector = queries.box_rank(type) == 1
        message = "'innermost' is invalid for 1D arrays, use 'whole' instead"
        require(self.innermost is None or not is_vector, message)


@irdl_op_definition
class UnpackArrayOp(_RepackOp):
    """Copies the result of `fir.pack_array` back to the original, and releases it."""

    name = "fir.unpack_array"

    temp = operand_def(AnyBoxedArray)
    original = operand_def(AnyBoxedArray)

    assembly_format = (
        "$temp `to` $original (`stack` $stack^):(`heap`)? (`no_copy` $no_copy^)?"
        " (`is_safe` $is_safe^)? attr-dict `:` type($original)"
    )
    traits = traits_def(MemoryFreeEffect(), MemoryReadEffect(), MemoryWriteEffect())

    def __init__(
        self, temp: Value, original: Value, *, stack: bool = False, no_copy: bool = False
    ) -> None:
        super().__init__(
            operands=[temp, original], properties={"stack": flag(stack), "no_copy": flag(no_copy)}
        )

    @classmethod
    def infer_types(cls, types: Types, properties: Mapping[str, Attribute]) -> None:
        types["temp"] = types["original"]

    def verify_(self) -> None:
        require(self.temp.type == self.original.type, "requires all operands to have the same type")

    def verify_in_context(self, symbols: SymbolTables) -> None:
        pack = self.temp.owner
        require(
            not isinstance(pack, PackArrayOp) or pack.stack == self.stack,
            "the pack operation uses different memory for the temporary (stack vs heap)",
        )
