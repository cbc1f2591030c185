"""Loops over the data that a call of Flang's runtime was given.

The runtime takes descriptors of any type and rank, but each operand is a conversion of one whose
type is known. Code made for that type lets LLVM keep small arrays in registers.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from xdsl.dialects.builtin import NoneType, i1
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern, op_type_rewrite_pattern

from xcuf.builders.arithmetic import Arithmetic, constant_integer, inside, unconverted, when
from xcuf.builders.fir import INDEX, FirBuilder
from xcuf.builders.runtime_calls import GPU_ASSIGN_TEXT
from xcuf.dialects import arith, fir
from xcuf.dialects.fir.type_queries import (
    fortran_element_type,
    has_dynamic_length,
    is_box,
    is_polymorphic,
    is_trivial,
    unwrap_ref,
)
from xcuf.syntax.symbols import SymbolTables

TEMPORARY = ".tmp"
"""How Flang's names begin for memory that does not outlive its statement."""


def is_temporary(op: Operation | Block) -> bool:
    if not isinstance(op, fir.AllocMemOp) or "fir.must_be_heap" in op.attributes:
        return False
    return any(name and name.data.startswith(TEMPORARY) for name in (op.bindc_name, op.uniq_name))


def is_absent(value: SSAValue) -> bool:
    return isinstance(unconverted(value).owner, fir.AbsentOp | fir.ZeroOp)


def _is_known(type: Attribute) -> bool:
    box = unwrap_ref(type)
    if not isinstance(box, fir.BaseBoxType) or box.is_assumed_rank or is_polymorphic(box):
        return False
    return not isinstance(box.scalar_type, NoneType)


def typed(value: SSAValue) -> SSAValue | None:
    """A descriptor, or the address of one, as it was before its type was converted away."""
    while not _is_known(value.type):
        if (
            not isinstance(value.owner, fir.ConvertOp | fir.ReboxOp)
            or len(value.owner.operands) > 1
        ):
            return None
        value = value.owner.operands[0]
    return value


class Array(NamedTuple):
    """The data of a descriptor. A scalar has rank 0. Indices count from 1."""

    box: SSAValue
    element_type: Attribute
    extents: list[SSAValue]
    view: Callable[[FirBuilder, Sequence[SSAValue]], Sequence[SSAValue]] | None = None
    """For a part of the data: gives the descriptor's indices for those of the part."""

    @staticmethod
    def of(builder: FirBuilder, operand: SSAValue) -> Array | None:
        if (box := typed(operand)) is None:
            return None
        if not isinstance(box.type, fir.BaseBoxType):
            box = builder.load(box)
        type = box.type
        assert isinstance(type, fir.BaseBoxType)
        shape = type.entity_type.shape if isinstance(type.entity_type, fir.SequenceType) else ()
        extents = [
            _dimension(builder, box, index).extent if extent is None else builder.integer(extent)
            for index, extent in enumerate(shape)
        ]
        return Array(box, type.scalar_type, extents)

    @property
    def rank(self) -> int:
        return len(self.extents)

    def dimensions(self, builder: FirBuilder) -> list[fir.BoxDimsOp]:
        return [_dimension(builder, self.box, index) for index in range(self.rank)]

    def size(self, builder: FirBuilder) -> SSAValue:
        return Arithmetic(builder).product([builder.integer(1), *self.extents])

    def element_bytes(self, builder: FirBuilder) -> SSAValue:
        return builder.value(fir.BoxEleSizeOp(self.box))

    def lengths(self, builder: FirBuilder) -> list[SSAValue]:
        """The type parameters that another array of this element type needs."""
        return [self.element_bytes(builder)] if has_dynamic_length(self.element_type) else []

    def start(self, builder: FirBuilder) -> SSAValue:
        return builder.value(fir.BoxAddrOp(self.box))

    def address(self, builder: FirBuilder, indices: Sequence[SSAValue]) -> SSAValue:
        """A scalar stands for each element of any array."""
        assert isinstance(self.box.type, fir.BaseBoxType)
        type = fir.ReferenceType(self.element_type, self.box.type.is_volatile)
        if not self.extents:
            return builder.convert(self.start(builder), type)
        indices = self.view(builder, indices) if self.view else indices
        return builder.value(fir.ArrayCoorOp(self.box, indices, type=type))

    def load(self, builder: FirBuilder, indices: Sequence[SSAValue]) -> SSAValue:
        return builder.load(self.address(builder, indices))

    def store(self, builder: FirBuilder, value: SSAValue, indices: Sequence[SSAValue]) -> None:
        builder.store(builder.convert(value, self.element_type), self.address(builder, indices))

    def line(self, builder: FirBuilder, axis: SSAValue, others: Sequence[SSAValue]) -> Array:
        """The elements along one dimension that have the indices `others` in the rest."""
        if not self.extents:
            return self
        return self._replace(
            extents=[pick(builder, axis, self.extents)],
            view=lambda body, indices: inserted(body, axis, indices[0], others),
        )


class Selection(NamedTuple):
    """The elements of an array at which a mask holds."""

    array: Array
    mask: Array | None = None

    def loop(self, builder: FirBuilder) -> tuple[FirBuilder, list[SSAValue]]:
        body, indices = loop_nest(builder, self.array.extents)
        if self.mask is None:
            return body, indices
        # The mask may be an optional argument.
        holds = variable(body, body.integer(1, i1))
        given = when(body, body.value(fir.IsPresentOp(self.mask.box)))
        given.store(given.convert(self.mask.load(given, indices), i1), holds)
        return when(body, body.load(holds)), indices

    def tally(self, builder: FirBuilder) -> SSAValue:
        counter = variable(builder, builder.integer(0))
        increment(self.loop(builder)[0], counter)
        return builder.load(counter)


def _if_beyond(builder: FirBuilder, axis: SSAValue, number: int, *choices: SSAValue) -> SSAValue:
    """The first choice if `axis` exceeds `number`. A constant stays one, to size temporaries."""
    if (known := constant_integer(axis)) is not None:
        return choices[known <= number]
    integers = Arithmetic(builder)
    first, second = (builder.convert(each, INDEX) for each in choices)
    return integers.select(integers.compare("sgt", axis, number), first, second)


def pick(builder: FirBuilder, axis: SSAValue, values: Sequence[SSAValue]) -> SSAValue:
    """Of one value for each dimension, that for `axis`, which counts from 1."""
    result, *others = values
    for number, value in enumerate(others, 1):
        result = _if_beyond(builder, axis, number, value, result)
    return result


def without(builder: FirBuilder, axis: SSAValue, values: Sequence[SSAValue]) -> list[SSAValue]:
    return [_if_beyond(builder, axis, n, *pair) for n, pair in enumerate(pairwise(values), 1)]


def inserted(
    builder: FirBuilder, axis: SSAValue, value: SSAValue, others: Sequence[SSAValue]
) -> list[SSAValue]:
    pairs = zip([value, *others], [*others, value], strict=True)
    return [
        _if_beyond(builder, axis, n + 1, own, _if_beyond(builder, axis, n, value, previous))
        for n, (previous, own) in enumerate(pairs)
    ]


def _dimension(builder: FirBuilder, box: SSAValue, index: int) -> fir.BoxDimsOp:
    return builder.insert(fir.BoxDimsOp(box, builder.integer(index)))


def loop_nest(
    builder: FirBuilder, extents: Sequence[SSAValue]
) -> tuple[FirBuilder, list[SSAValue]]:
    """A builder for the body of loops in array element order, and their indices."""
    one, indices = builder.integer(1), list[SSAValue]()
    for extent in reversed(extents):
        loop = builder.insert(fir.DoLoopOp(one, extent, one))
        builder = inside(builder, loop.region)
        indices.insert(0, loop.induction_variable)
    return builder, indices


def variable(builder: FirBuilder, initial: SSAValue) -> SSAValue:
    address = builder.temporary(initial.type)
    builder.store(initial, address)
    return address


def increment(builder: FirBuilder, counter: SSAValue) -> SSAValue:
    value = Arithmetic(builder).add(builder.load(counter), 1)
    builder.store(value, counter)
    return value


def copy_element(
    builder: FirBuilder,
    source: tuple[Array, Sequence[SSAValue]],
    target: tuple[Array, Sequence[SSAValue]],
) -> None:
    """Each side is an array and the indices into it. Characters are padded or cut."""
    origin, destination = (array.address(builder, indices) for array, indices in (source, target))
    type = target[0].element_type
    if is_trivial(type):
        builder.store(builder.convert(builder.load(origin), type), destination)
    elif isinstance(type, fir.CharacterType):
        length, given = (array.element_bytes(builder) for array, _ in (target, source))
        builder.call_runtime(GPU_ASSIGN_TEXT, destination, length, origin, given)
    else:
        builder.insert(fir.CopyOp(origin, destination))


def copy_all(builder: FirBuilder, source: Array, target: Array) -> None:
    body, indices = loop_nest(builder, target.extents)
    copy_element(body, (source, indices), (target, indices))


def allocate(
    builder: FirBuilder,
    element: Attribute,
    extents: Sequence[SSAValue],
    lengths: Sequence[SSAValue] = (),
    name: str = TEMPORARY,
) -> Array:
    """New contiguous memory, which `release` gives back."""
    known = [constant_integer(extent) for extent in extents]
    zero = builder.integer(0)
    extents = [
        builder.value(arith.MaxSIOp(builder.convert(extent, INDEX), zero))
        if value is None
        else builder.integer(max(value, 0))
        for extent, value in zip(extents, known, strict=True)
    ]
    shape = [None if value is None else max(value, 0) for value in known]
    type = fir.SequenceType(shape, element) if extents else element
    dynamic = [extent for extent, value in zip(extents, known, strict=True) if value is None]
    memory = builder.value(fir.AllocMemOp(type, lengths, dynamic, bindc_name=name))
    bounds = builder.value(fir.ShapeOp(extents)) if extents else None
    box = builder.value(fir.EmboxOp(memory, fir.BoxType(memory.type), bounds, typeparams=lengths))
    return Array(box, element, extents)


def release(builder: FirBuilder, array: Array) -> None:
    start = array.start(builder)
    builder.insert(fir.FreeMemOp(builder.convert(start, fir.HeapType(unwrap_ref(start.type)))))


def describe_in(
    builder: FirBuilder, array: Array, slot: SSAValue, lower_bounds: Sequence[SSAValue] = ()
) -> SSAValue:
    """Stores the array in an allocatable's descriptor, and gives that descriptor's value."""
    type = unwrap_ref(slot.type)
    assert isinstance(type, fir.BaseBoxType)
    bounds = None
    if array.extents:
        origins = lower_bounds or [builder.integer(1)] * array.rank
        bounds = builder.value(fir.ShapeShiftOp(origins, array.extents))
    memory = builder.convert(array.start(builder), fir.HeapType(type.entity_type))
    lengths = [array.element_bytes(builder)] if has_dynamic_length(type.scalar_type) else []
    box = builder.value(fir.EmboxOp(memory, type, bounds, typeparams=lengths))
    builder.store(box, slot)
    return box


def result_type(op: fir.CallOp) -> Attribute | None:
    """The element type of the result that a routine allocates in its first operand."""
    box = (slot := typed(op.operands[0])) and unwrap_ref(slot.type)
    return box.scalar_type if isinstance(box, fir.BaseBoxType) else None


def give_result(builder: FirBuilder, array: Array, op: fir.CallOp) -> Sequence[SSAValue] | None:
    """Ends a rule for a routine that allocates its result in its first operand.

    The load that follows the call is bypassed, so that the code that frees the result shows
    which allocation it frees.
    """
    if (slot := typed(op.operands[0])) is None:
        return None
    box = describe_in(builder, array, slot)
    following = op.next_op
    while following is not None and slot not in following.operands:
        following = following.next_op
    if isinstance(following, fir.LoadOp):
        following.result.replace_all_uses_with(box)
    return []


def lower_bounds_in(
    builder: FirBuilder, shape: SSAValue | None, rank: int
) -> list[SSAValue] | None:
    if shape is None or isinstance(shape.type, fir.ShapeType):
        return [builder.integer(1)] * rank
    is_known = isinstance(op := shape.owner, fir.ShiftOp | fir.ShapeShiftOp)
    return [builder.convert(each, INDEX) for each in op.origins] if is_known else None


def _triples(
    builder: FirBuilder, view: fir.EmboxOp | fir.ReboxOp, rank: int
) -> Sequence[tuple[SSAValue, SSAValue | None]] | None:
    """For each dimension of the array behind `view`, the first subscript and the step, if any."""
    if view.slice is None:
        if isinstance(view, fir.ReboxOp):
            keeps_shape = view.shape is None or isinstance(view.shape.type, fir.ShiftType)
            return [(builder.integer(1), builder.integer(1))] * rank if keeps_shape else None
        bounds = lower_bounds_in(builder, view.shape, rank)
        return None if bounds is None else [(bound, builder.integer(1)) for bound in bounds]
    section = view.slice.owner
    if not isinstance(section, fir.SliceOp) or section.fields or section.substr:
        return None
    triples = zip(*[iter(section.triples)] * 3, strict=True)
    return [
        (first, None if isinstance(last.owner, fir.UndefOp) else step)
        for first, last, step in triples
    ]


@dataclass
class SubscriptTheArray(RewritePattern):
    """An element of a section is found without the section's descriptor."""

    symbols: SymbolTables

    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: fir.ArrayCoorOp, rewriter: PatternRewriter, /) -> None:
        view, element = op.memref.owner, fortran_element_type(op.result.type)
        if not isinstance(view, fir.EmboxOp | fir.ReboxOp) or op.slice or not is_trivial(element):
            return
        array, rank = view.operands[0], len(op.indices)
        if fortran_element_type(array.type) != element:
            return
        # A pattern that inserts an op and then gives up would be offered this one for ever.
        if op.shape and not isinstance(
            op.shape.owner, fir.ShapeOp | fir.ShiftOp | fir.ShapeShiftOp
        ):
            return
        math = Arithmetic(builder := FirBuilder(rewriter, self.symbols, op))
        triples = _triples(builder, view, rank)
        if triples is None or (bounds := lower_bounds_in(builder, op.shape, rank)) is None:
            return
        given, subscripts = zip(op.indices, bounds, strict=True), list[SSAValue]()
        for first, step in triples:
            subscripts.append(builder.convert(first, INDEX))
            if step is not None:
                index, bound = next(given)
                offset = math.subtract(builder.convert(index, INDEX), bound)
                offset = math.multiply(offset, builder.convert(step, INDEX))
                subscripts[-1] = math.add(subscripts[-1], offset)
        shape = None if is_box(array.type) and view.slice is None else view.shape
        rewriter.replace(op, fir.ArrayCoorOp(array, subscripts, shape, type=op.result.type))
