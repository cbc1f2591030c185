"""xcuf's standard dialects work with code that was written for xDSL's."""

import pytest
from xdsl.dialects import arith as xdsl_arith
from xdsl.dialects import cf as xdsl_cf
from xdsl.dialects import complex as xdsl_complex
from xdsl.dialects import func as xdsl_func
from xdsl.dialects import math as xdsl_math
from xdsl.dialects.builtin import Float128Type, IndexType, ModuleOp, VectorType, f32, i1, i8, i32
from xdsl.ir import Block, Region
from xdsl.transforms.canonicalize import CanonicalizePass

import xcuf
from xcuf.dialects import arith, cf, complex, func, math, vector


def lines_of(module):
    xcuf.verify(module)
    return [line.strip() for line in xcuf.to_text(module).strip().splitlines()[1:-1]]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (arith, xdsl_arith.Arith),
        (cf, xdsl_cf.Cf),
        (complex, xdsl_complex.Complex),
        (func, xdsl_func.Func),
        (math, xdsl_math.Math),
    ],
    ids=["arith", "cf", "complex", "func", "math"],
)
def test_every_op_of_xdsl_has_a_counterpart_that_its_patterns_match(ours, theirs):
    registered = {op.name: op for op in ours.DIALECT.operations}
    for original in theirs.operations:
        assert issubclass(registered[original.name], original)
        assert getattr(ours, original.__name__) is registered[original.name]


def test_xdsl_canonicalizes_parsed_ops():
    module = xcuf.parse("""
        func.func @f() -> i32 {
          %two = arith.constant 2 : i32
          %true = arith.constant true
          %sum = arith.addi %two, %two : i32
          cf.cond_br %true, ^first, ^second
        ^first:
          return %sum : i32
        ^second:
          return %two : i32
        }""")
    CanonicalizePass().apply(xcuf.new_context(), module)
    assert lines_of(module)[1:-1] == ["%c4_i32 = arith.constant 4 : i32", "return %c4_i32 : i32"]


def test_ops_of_xdsls_own_classes_print_as_mlir_does():
    entry, last = Block(), Block()
    one = xdsl_arith.ConstantOp.from_int_and_width(1, i32)
    quotient = xdsl_arith.DivSIOp(one, one)
    equal = xdsl_arith.CmpiOp(quotient, one, "eq")
    entry.add_ops([one, quotient, equal, xdsl_cf.ConditionalBranchOp(equal, last, [], last, [])])
    last.add_ops([xdsl_func.CallOp("f", [], []), xdsl_func.ReturnOp()])
    module = ModuleOp([xdsl_func.FuncOp("f", ((), ()), Region([entry, last]))])
    assert lines_of(module) == [
        "func.func @f() {",
        "%c1_i32 = arith.constant 1 : i32",
        "%0 = arith.divsi %c1_i32, %c1_i32 : i32",
        "%1 = arith.cmpi eq, %0, %c1_i32 : i32",
        "cf.cond_br %1, ^bb1, ^bb1",
        "^bb1:  // 2 preds: ^bb0, ^bb0",
        "call @f() : () -> ()",
        "return",
        "}",
    ]


@pytest.mark.parametrize(
    ("value", "type", "text"),
    [
        (-1, IndexType(), "%c-1 = arith.constant -1 : index"),
        (255, i8, "%c-1_i8 = arith.constant -1 : i8"),
        (True, i1, "%true = arith.constant true"),
        (2, f32, "%cst = arith.constant 2.000000e+00 : f32"),
        (0.5, Float128Type(), "%cst = arith.constant 5.000000e-01 : f128"),
    ],
)
def test_constant_of_any_scalar_type(value, type, text):
    assert lines_of(ModuleOp([arith.ConstantOp.of(value, type)])) == [text]


def test_an_integer_constant_refuses_a_fraction():
    with pytest.raises(TypeError, match="not a constant of type 'i32'"):
        arith.ConstantOp.of(1.5, i32)


def test_constructors_infer_types_and_keep_flags():
    x = arith.ConstantOp.of(1, f32)
    negated = arith.NegfOp(x, arith.FastMathFlagsAttr("fast"))
    pair = vector.BroadcastOp(negated, VectorType(f32, [2]))
    less = arith.CmpfOp(pair, pair, "olt")
    triple = vector.ShuffleOp(less, less, [0, 3, 1])
    module = ModuleOp([x, negated, pair, less, triple, vector.ExtractOp(triple, [2])])
    assert lines_of(module)[1:] == [
        "%0 = arith.negf %cst fastmath<fast> : f32",
        "%1 = vector.broadcast %0 : f32 to vector<2xf32>",
        "%2 = arith.cmpf olt, %1, %1 : vector<2xf32>",
        "%3 = vector.shuffle %2, %2 [0, 3, 1] : vector<2xi1>, vector<2xi1>",
        "%4 = vector.extract %3[2] : i1 from vector<3xi1>",
    ]
