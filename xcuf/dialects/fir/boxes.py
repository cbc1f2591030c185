"""Ops that build descriptors, and the pairs that stand for strings and procedures."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.builtin import AffineMapAttr, FunctionType, IntegerAttr, NoneType, TupleType, i32
from xdsl.ir import Attribute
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
from xdsl.traits import NoMemoryEffect

from xcuf.dialects.fir import type_queries as queries
from xcuf.dialects.fir.common import (
    INDEX,
    SEGMENTED,
    SIGNATURE,
    ReadsBoxInMemory,
    Value,
    require,
    type_of,
)
from xcuf.dialects.fir.constraints import (
    AnyIntegerType,
    AnyReferenceLike,
    AnyRefOrBoxType,
    AnyShapeOrShiftType,
    AnyShapeType,
    BoxOrClassType,
    IsBoxChar,
    IsBoxProc,
    IsReference,
    IsSlice,
)
from xcuf.dialects.fir.shapes import SliceOp
from xcuf.dialects.fir.types import (
    BoxCharType,
    BoxProcType,
    CharacterType,
    ClassType,
    RankedType,
    RecordType,
    ReferenceType,
    SequenceType,
    ShiftType,
    SliceType,
)
from xcuf.syntax.constraints import I32_ATTR, IntegerEnum, one_of
from xcuf.syntax.op import MlirOp
from xcuf.syntax.symbols import SymbolTables

__all__ = [
    "EmboxCharOp",
    "EmboxOp",
    "EmboxProcOp",
    "ReboxAssumedRankOp",
    "ReboxOp",
    "UnboxCharOp",
    "UnboxProcOp",
]

_FUNCTION = one_of("function type", FunctionType)


@irdl_op_definition
class EmboxOp(MlirOp):
    """Builds a descriptor of the memory at an address, or of a section of it."""

    name = "fir.embox"

    memref = operand_def(AnyReferenceLike)
    shape = opt_operand_def(AnyShapeType)
    slice = opt_operand_def(IsSlice)
    typeparams = var_operand_def(AnyIntegerType)
    source_box = opt_operand_def(BoxOrClassType)
    result = result_def(BoxOrClassType)
    access_map = opt_prop_def(AffineMapAttr, prop_name="accessMap")
    allocator_idx = opt_prop_def(I32_ATTR)

    irdl_options = SEGMENTED
    assembly_format = (
        "$memref (`(` $shape^ `)`)? (`[` $slice^ `]`)? (`typeparams` $typeparams^)?"
        " (`source_box` $source_box^)? (`map` $access_map^)?" + SIGNATURE
    )
    traits = traits_def(NoMemoryEffect())

    def __init__(
        self,
        memref: Value,
        type: Attribute,
        shape: Value | None = None,
        slice: Value | None = None,
        typeparams: Sequence[Value] = (),
        source_box: Value | None = None,
        allocator_idx: int | None = None,
    ) -> None:
        allocator = None if allocator_idx is None else IntegerAttr(allocator_idx, i32)
        super().__init__(
            operands=[memref, shape, slice, typeparams, source_box],
            result_types=[type],
            properties={"allocator_idx": allocator},
        )

    def verify_(self) -> None:
        entity = queries.unwrap_ref(self.memref.type)
        if self.typeparams:
            match queries.unwrap_sequence(entity):
                case RecordType(len_params=len_params):
                    message = "number of LEN params does not correspond to the !fir.type type"
                    require(len(self.typeparams) == len(len_params), message)
                case CharacterType(length=length):
                    require(length is None, "CHARACTER already has static LEN")
                case _:
                    require(False, "LEN parameters require CHARACTER or derived type")
            are_integers = all(queries.is_integer(value.type) for value in self.typeparams)
            require(are_integers, "LEN parameters must be integral type")
        if not isinstance(entity, SequenceType):
            require(self.shape is None, "shape must not be provided for a scalar")
            require(self.slice is None, "slice must not be provided for a scalar")
        require(
            self.source_box is None or isinstance(self.result.type, ClassType),
            "source_box must be used with fir.class result type",
        )


def _can_view_as(source: Attribute, target: Attribute) -> bool:
    """Whether a new descriptor may give the elements of an old one the type `target`."""
    if isinstance(source, CharacterType) and isinstance(target, CharacterType):
        has_open_length = source.length is None or target.length is None
        return source.kind == target.kind and (has_open_length or source == target)
    may_extend = isinstance(source, RecordType | NoneType) and isinstance(target, RecordType)
    return source == target or may_extend or isinstance(target, NoneType)


@irdl_op_definition
class ReboxOp(MlirOp):
    """Builds a descriptor from another: a section of it, or its memory with new bounds."""

    name = "fir.rebox"

    box = operand_def(BoxOrClassType)
    shape = opt_operand_def(AnyShapeOrShiftType)
    slice = opt_operand_def(IsSlice)
    result = result_def(BoxOrClassType)

    irdl_options = SEGMENTED
    assembly_format = "$box (`(` $shape^ `)`)? (`[` $slice^ `]`)?" + SIGNATURE
    traits = traits_def(NoMemoryEffect())

    def __init__(
        self, box: Value, type: Attribute, shape: Value | None = None, slice: Value | None = None
    ) -> None:
        super().__init__(operands=[box, shape, slice], result_types=[type])

    def verify_(self) -> None:
        for role, type in (("box operand", self.box.type), ("result type", self.result.type)):
            is_known = not queries.is_unknown_size_box(type)
            require(is_known, f"{role} must not have unknown rank or type")
        self._verify_ranks()
        source = queries.fortran_element_type(self.box.type)
        target = queries.fortran_element_type(self.result.type)
        selects_part = self.slice is not None and (
            isinstance(source, CharacterType)
            or (queries.is_complex(source) and queries.is_real(target))
        )
        require(
            selects_part or isinstance(source, RecordType) or _can_view_as(source, target),
            "input and output element types must match for intrinsic types",
        )

    def _verify_ranks(self) -> None:
        rank = queries.box_rank(self.box.type)
        shape = None if self.shape is None else self.shape.type
        if self.slice is not None:
            message = "slice operand rank must match box operand rank"
            require(self.slice.type == SliceType(rank), message)
            message = "shape operand must absent or be a fir.shift when there is a slice"
            require(isinstance(shape, ShiftType | None), message)
        if isinstance(shape, ShiftType):
            reason = "the shape is a fir.shift" if self.slice is None else "there is a slice"
            require(
                shape.rank == rank, f"shape operand and input box ranks must match when {reason}"
            )
        if self.slice is None:
            expected = shape.rank if isinstance(shape, RankedType) else rank
            message = "result type and shape operand ranks must match"
            require(queries.box_rank(self.result.type) == expected, message)

    def verify_in_context(self, symbols: SymbolTables) -> None:
        if self.slice is not None and isinstance(slice := self.slice.owner, SliceOp):
            require(
                slice.output_rank == queries.box_rank(self.result.type),
                "result type rank and rank after applying slice operand must match",
            )


_LOWER_BOUNDS = IntegerEnum(("preserve", "ones", "zeroes"), i32)


@irdl_op_definition
class ReboxAssumedRankOp(MlirOp):
    """Copies a descriptor of any rank, with its lower bounds kept or set to ones or zeroes."""

    name = "fir.rebox_assumed_rank"

    box = operand_def(AnyRefOrBoxType)
    result = result_def(BoxOrClassType)
    lbs_modifier = prop_def(_LOWER_BOUNDS)

    assembly_format = "$box `lbs` $lbs_modifier" + SIGNATURE
    traits = traits_def(ReadsBoxInMemory())

    def __init__(self, box: Value, type: Attribute, lower_bounds: str = "preserve") -> None:
        super().__init__(
            operands=[box],
            result_types=[type],
            properties={"lbs_modifier": _LOWER_BOUNDS.attr(lower_bounds)},
        )

    @property
    def lower_bounds(self) -> str:
        """`preserve`, `ones` or `zeroes`."""
        return _LOWER_BOUNDS.keyword(self.lbs_modifier)

    def verify_(self) -> None:
        box = queries.unwrap_ref(self.box.type)
        require(queries.is_box(box), "input must be a box or box address")
        source, target = map(queries.fortran_element_type, (box, self.result.type))
        require(_can_view_as(source, target), "input and output element types are incompatible")


@irdl_op_definition
class EmboxCharOp(MlirOp):
    """Pairs the address of a string with its length."""

    name = "fir.emboxchar"

    memref = operand_def(AnyReferenceLike)
    len = operand_def(AnyIntegerType)
    result = result_def(IsBoxChar)

    assembly_format = "$memref `,` $len" + SIGNATURE
    traits = traits_def(NoMemoryEffect())

    def __init__(self, memref: Value, length: Value) -> None:
        string = queries.unwrap_ref(type_of(memref))
        assert isinstance(string, CharacterType)
        super().__init__(operands=[memref, length], result_types=[BoxCharType(string.kind)])

    def verify_(self) -> None:
        is_string = isinstance(queries.unwrap_ref(self.memref.type), CharacterType)
        require(is_string, "operand #0 must be a reference to a character")


@irdl_op_definition
class UnboxCharOp(MlirOp):
    """The address and the length in a `!fir.boxchar`."""

    name = "fir.unboxchar"

    boxchar = operand_def(IsBoxChar)
    address = result_def(IsReference)
    length = result_def(AnyIntegerType)

    assembly_format = "operands" + SIGNATURE
    traits = traits_def(NoMemoryEffect())

    def __init__(self, boxchar: Value, length_type: Attribute = INDEX) -> None:
        type = type_of(boxchar)
        assert isinstance(type, BoxCharType)
        address_type = ReferenceType(type.element_type)
        super().__init__(operands=[boxchar], result_types=[address_type, length_type])


@irdl_op_definition
class EmboxProcOp(MlirOp):
    """Pairs a procedure with the variables of its host, if it is internal."""

    name = "fir.emboxproc"

    func = operand_def(_FUNCTION)
    host = opt_operand_def(IsReference)
    result = result_def(IsBoxProc)

    assembly_format = "$func (`,` $host^)?" + SIGNATURE
    traits = traits_def(NoMemoryEffect())

    def __init__(
        self, func: Value, host: Value | None = None, type: Attribute | None = None
    ) -> None:
        type = BoxProcType(type_of(func)) if type is None else type
        super().__init__(operands=[func, host], result_types=[type])

    def verify_(self) -> None:
        if self.host is not None:
            is_tuple = isinstance(queries.unwrap_ref(self.host.type), TupleType)
            require(is_tuple, "host must be a reference to a tuple")


@irdl_op_definition
class UnboxProcOp(MlirOp):
    """The procedure and the host's variables in a `!fir.boxproc`."""

    name = "fir.unboxproc"

    boxproc = operand_def(IsBoxProc)
    func = result_def(_FUNCTION)
    ref_tuple = result_def(IsReference)

    assembly_format = "operands" + SIGNATURE
    traits = traits_def(NoMemoryEffect())

    def __init__(self, boxproc: Value, func_type: FunctionType, host_type: Attribute) -> None:
        super().__init__(operands=[boxproc], result_types=[func_type, host_type])

    def result_names(self) -> Sequence[str]:
        return ("", "refTuple")

    def verify_(self) -> None:
        is_tuple = isinstance(queries.unwrap_ref(self.ref_tuple.type), TupleType)
        require(is_tuple, "second output argument has bad type")
