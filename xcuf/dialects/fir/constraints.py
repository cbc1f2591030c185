"""The type constraints of Flang's `FIRTypes.td`, with their names and summaries."""

from __future__ import annotations

from xdsl.dialects import builtin
from xdsl.dialects.builtin import FunctionType, IndexType, Signedness, TupleType, i1
from xdsl.ir import Attribute

from xcuf.dialects.fir import type_queries as queries
from xcuf.dialects.fir import types
from xcuf.dialects.fir.types import (
    BOX_TYPES,
    INTEGER_TYPES,
    REFERENCE_TYPES,
    BaseBoxType,
    CharacterType,
    FieldType,
    HeapType,
    LenType,
    PointerType,
    RecordType,
    ReferenceType,
    SequenceType,
    ShapeShiftType,
    ShapeType,
    ShiftType,
)
from xcuf.syntax.constraints import Described, Spelled, one_of


def _scalar(type: Attribute) -> Attribute:
    """The `...Like` constraints of MLIR also accept containers of their type."""
    is_container = isinstance(type, builtin.VectorType | builtin.TensorType)
    return type.element_type if is_container else type  # pyright: ignore


def _is_signless(type: Attribute) -> bool:
    if isinstance(type, builtin.IntegerType):
        return type.signedness.data is Signedness.SIGNLESS
    return isinstance(type, IndexType | types.IntegerType)


def _is_composite(type: Attribute) -> bool:
    composites = RecordType | SequenceType | types.VectorType | TupleType | CharacterType
    return isinstance(type, composites) or queries.is_complex(type)


def named_attr(summary: str, name: str) -> Spelled[Attribute]:
    """A property that holds another dialect's attribute, without importing that dialect."""
    return Spelled(summary, lambda attr: attr.name == name)


AnyFirType = Described("FIR dialect type", lambda t: t.name.rpartition(".")[0] in ("", "fir"))
AnyIntegerType = AnyIntegerLike = Described(
    "any integer",
    lambda t: isinstance(t, (*INTEGER_TYPES, types.UnsignedType)) or _is_signless(_scalar(t)),
)
AnyLogicalLike = Described(
    "any logical", lambda t: isinstance(t, types.LogicalType) or _scalar(t) == i1
)
BoolLike = Described("bool-like", lambda t: _scalar(t) == i1)
AnyRealLike = Described("any real", lambda t: queries.is_real(_scalar(t)))
AnyFirComplex = Described("any floating point complex type", queries.is_complex)
AnyCompositeLike = Described("any composite", _is_composite)

AnyReferenceLike = one_of("any reference", *REFERENCE_TYPES)
AnyCodeOrDataRefLike = one_of("any code or data reference", *REFERENCE_TYPES, FunctionType)
AnyAddressableLike = one_of("any addressable", ReferenceType, FunctionType)
RefOrLLVMPtr = one_of("fir.ref or fir.llvm_ptr", ReferenceType, types.LLVMPointerType)

AnyBoxLike = one_of("any box", *BOX_TYPES)
BoxOrClassType = one_of("box or class", BaseBoxType)
AnyBoxedArray = Described("any boxed array", lambda t: queries.is_box(t) and t.rank != 0)
AnyRefOrBoxLike = Described("any reference or box like", queries.is_passed_by_reference)
AnyRefOrBox = one_of("any reference or box", ReferenceType, HeapType, PointerType, BaseBoxType)
AnyRefOrBoxType = Described("any legal ref or box type", AnyRefOrBox.accepts)
ArrayOrBoxOrRecord = one_of("fir.box, fir.array or fir.type", SequenceType, BaseBoxType, RecordType)

AnyShapeType = one_of("any legal shape type", ShapeType, ShapeShiftType)
AnyShapeOrShiftType = one_of("any legal shape or shift type", ShapeType, ShapeShiftType, ShiftType)

AnyEmboxArg = Described("embox argument type", _is_signless)
AnyComponentType = Described(
    "coordinate type", lambda t: _is_signless(t) or isinstance(t, FieldType)
)
AnyCoordinateType = Described(
    "coordinate type", lambda t: _is_signless(t) or isinstance(t, FieldType | LenType)
)

# Single types, where ODS names the type itself.
IsReference = one_of("Reference to an entity type", ReferenceType)
IsHeap = one_of("Reference to an ALLOCATABLE attribute type", HeapType)
IsSequence = one_of("FIR array type", SequenceType)
IsShape = one_of("shape of a multidimensional array object", ShapeType)
IsSlice = one_of("FIR slice", types.SliceType)
IsBoxChar = one_of("CHARACTER type descriptor.", types.BoxCharType)
IsBoxProc = one_of("a procedure box", types.BoxProcType)
IsClass = one_of("Class type", types.ClassType)
