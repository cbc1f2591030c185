"""HLFIR's constructors infer the result types that Flang's builders do."""

import pytest
from xdsl.dialects.builtin import IndexType, ModuleOp, NoneType, f32, i1, i32
from xdsl.ir import Block, Region

import xcuf
from xcuf.dialects import fir, func, hlfir

INDEX = IndexType()
MATRIX = fir.SequenceType([2, 3], f32)
MATRIX_REF = fir.ReferenceType(MATRIX)
STRINGS = hlfir.ExprType([None], fir.CharacterType(1, 4))
ANYTHING = fir.ClassType(fir.SequenceType([None], NoneType()))


def string(length):
    return fir.ReferenceType(fir.CharacterType(1, length))


def triplet_and_index(array, i, shape):
    column = fir.BoxType(fir.SequenceType([None], f32))
    return hlfir.DesignateOp(array, column, [(i, i, i), i], shape=shape)


def elemental(shape, element):
    op = hlfir.ElementalOp(shape, hlfir.ExprType([None], f32), unordered=True)
    op.body.block.add_op(hlfir.YieldElementOp(element))
    return op


CASES = {
    "declare with lower bounds": (
        [MATRIX_REF, fir.ShapeShiftType(2)],
        lambda memory, shape: hlfir.DeclareOp(memory, "a", shape),
        "!fir.box<!fir.array<2x3xf32>>, !fir.ref<!fir.array<2x3xf32>>",
    ),
    "declare with a length": (
        [string(None), INDEX],
        lambda memory, length: hlfir.DeclareOp(memory, "a", typeparams=[length]),
        "!fir.boxchar<1>, !fir.ref<!fir.char<1,?>>",
    ),
    "designate": (
        [MATRIX_REF, INDEX, fir.ShapeType(1)],
        triplet_and_index,
        "!fir.box<!fir.array<?xf32>>",
    ),
    "concat of known lengths": (
        [string(2), string(3), INDEX],
        lambda a, b, length: hlfir.ConcatOp([a, b], length),
        "!hlfir.expr<!fir.char<1,5>>",
    ),
    "max of an unknown length": (
        [string(2), fir.BoxCharType(1)],
        lambda a, b: hlfir.CharExtremumOp("max", [a, b]),
        "!hlfir.expr<!fir.char<1,?>>",
    ),
    "transpose": ([MATRIX_REF], hlfir.TransposeOp, "!hlfir.expr<3x2xf32>"),
    "eoshift": ([MATRIX_REF, i32], hlfir.EOShiftOp, "!hlfir.expr<2x3xf32>"),
    "sum": ([MATRIX_REF, i1], lambda array, mask: hlfir.SumOp(array, f32, mask=mask), "f32"),
    "as_expr": ([ANYTHING], hlfir.AsExprOp, "!hlfir.expr<?xnone?>"),
    "associate": ([i32], hlfir.AssociateOp, "!fir.ref<i32>, !fir.ref<i32>, i1"),
    "apply": ([STRINGS, INDEX], lambda a, i: hlfir.ApplyOp(a, [i]), "!hlfir.expr<!fir.char<1,4>>"),
    "shape_of": ([STRINGS], hlfir.ShapeOfOp, "!fir.shape<1>"),
    "elemental": ([fir.ShapeType(1), f32], elemental, "!hlfir.expr<?xf32>"),
    "eval_in_mem": (
        [fir.ShapeType(2)],
        lambda shape: hlfir.EvaluateInMemoryOp(hlfir.ExprType([2, 3], f32), shape),
        "!hlfir.expr<2x3xf32>",
    ),
}


@pytest.mark.parametrize(("inputs", "build", "results"), CASES.values(), ids=CASES)
def test_constructor_gives_a_valid_op(inputs, build, results):
    block = Block(arg_types=inputs)
    op = build(*block.args)
    block.add_ops([op, func.ReturnOp()])
    xcuf.verify(ModuleOp([func.FuncOp("f", (inputs, []), Region(block))]))
    assert ", ".join(map(str, op.result_types)) == results
