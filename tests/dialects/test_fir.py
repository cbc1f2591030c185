"""FIR's constructors build the ops that Flang prints, and its effects guide xDSL's passes."""

import inspect
from pathlib import Path

import pytest
from xdsl.dialects.builtin import ComplexType, IndexType, ModuleOp, NoneType, f32, i1, i32
from xdsl.ir import Block, Region
from xdsl.transforms.common_subexpression_elimination import cse

import xcuf
from xcuf.dialects import fir, func
from xcuf.dialects.fir import type_queries as queries

VECTOR = fir.SequenceType([None], f32)
INNER = fir.RecordType("u", [("c", f32)])
RECORD = fir.RecordType("t", [("a", i32), ("b", fir.SequenceType([2, 2], INNER))])
ARGUMENT_TYPES = {
    "n": IndexType(),
    "condition": i1,
    "z": ComplexType(f32),
    "scalar": fir.ReferenceType(i32),
    "array": fir.ReferenceType(VECTOR),
    "box": fir.BoxType(fir.HeapType(VECTOR)),
    "string": fir.ReferenceType(fir.CharacterType(2, None)),
    "record": RECORD,
    "address": fir.ReferenceType(RECORD),
    "shape": fir.ShapeType(1),
}
CONSTRUCTED = [
    (lambda n: fir.AllocaOp(VECTOR, shape=[n]), "fir.alloca !fir.array<?xf32>, %arg0"),
    (lambda: fir.AllocMemOp(i32, uniq_name="x"), 'fir.allocmem i32 {uniq_name = "x"}'),
    (lambda scalar: fir.VolatileCastOp(scalar, True), "-> !fir.ref<i32, volatile>"),
    (lambda scalar: fir.PrefetchOp(scalar), "{read, data, localityHint = 3 : i32}"),
    (
        lambda array, shape: fir.DeclareOp(array, "a", shape, flags=[fir.VariableFlag.TARGET]),
        '%arg0(%arg1) {fortran_attrs = #fir.var_attrs<target>, uniq_name = "a"}',
    ),
    (lambda: fir.StringLitOp("é"), r'fir.string_lit "\C3\A9"(2) : !fir.char<1,2>'),
    (lambda z: fir.ExtractValueOp(z, [1]), "[1 : index] : (complex<f32>) -> f32"),
    (lambda record: fir.ExtractValueOp(record, ["b", 0, 1, "c"]), "-> f32"),
    (lambda z: fir.CmpcOp("oeq", z, z), 'fir.cmpc "oeq", %arg0, %arg0'),
    (lambda z: fir.AddcOp(z, z), "fir.addc %arg0, %arg0 : complex<f32>"),
    (lambda n: fir.CallOp("g", [n], [i1]), "fir.call @g(%arg0) : (index) -> i1"),
    (lambda n: fir.ShapeShiftOp([n], [n]), "(index, index) -> !fir.shapeshift<1>"),
    (lambda box: fir.BoxAddrOp(box), "-> !fir.heap<!fir.array<?xf32>>"),
    (lambda box: fir.IsContiguousBoxOp(box), "%arg0 whole"),
    (lambda string, n: fir.EmboxCharOp(string, n), "-> !fir.boxchar<2>"),
    (lambda array, shape, n: fir.ArrayCoorOp(array, [n], shape), "-> !fir.ref<f32>"),
    (
        lambda address, n: fir.CoordinateOp(address, [1, n, n, "c"], fir.ReferenceType(f32)),
        "fir.coordinate_of %arg0, b, %arg1, %arg1, c :",
    ),
    (lambda n: fir.DoLoopOp(n, n, n, unordered=True), "to %arg0 step %arg0 unordered {"),
    (lambda condition: fir.IfOp(condition), "fir.if %arg0 {"),
    (
        lambda n: fir.DoConcurrentOp(Region(Block([fir.DoConcurrentLoopOp([n], [n], [n])]))),
        "fir.do_concurrent.loop (%arg1) = (%arg0) to (%arg0) step (%arg0) {",
    ),
]


@pytest.mark.parametrize(("build", "text"), CONSTRUCTED)
def test_constructors_build_valid_ops(build, text):
    types = [ARGUMENT_TYPES[name] for name in inspect.signature(build).parameters]
    block = Block(arg_types=types)
    block.add_ops([build(*block.args), func.ReturnOp()])
    module = ModuleOp([func.FuncOp("f", (types, ()), Region(block))])
    xcuf.verify(module)
    assert text in xcuf.to_text(module)


def test_the_round_trip_file_holds_every_op():
    path = Path(__file__).parents[2] / "filecheck_tests" / "dialects" / "fir" / "ops.mlir"
    used = {type(op) for op in xcuf.parse_file(path).walk()}
    assert set(fir.DIALECT.operations) <= used


def test_paths_give_the_positions_of_named_components():
    record, address, n = Block(arg_types=[RECORD, fir.ReferenceType(RECORD), i32]).args
    assert fir.ExtractValueOp(record, ["b", 0, 1, "c"]).indices == [1, 0, 1, 0]
    path = ["b", n, n, "c"]
    assert fir.CoordinateOp(address, path, fir.ReferenceType(f32)).indices == [1, n, n, 0]


def test_cse_keeps_volatile_loads_and_distinct_allocations():
    module = xcuf.parse("""
        func.func @f(%a: !fir.ref<i32>, %v: !fir.ref<i32, volatile>) {
          %0 = fir.load %a : !fir.ref<i32>
          %1 = fir.load %a : !fir.ref<i32>
          %2 = fir.load %v : !fir.ref<i32, volatile>
          %3 = fir.load %v : !fir.ref<i32, volatile>
          %4 = fir.alloca i32
          %5 = fir.alloca i32
          fir.call @g(%0, %1, %4, %5) : (i32, i32, !fir.ref<i32>, !fir.ref<i32>) -> ()
          return
        }
    """)
    cse(module)
    text = xcuf.to_text(module)
    counts = [text.count(op) for op in ("fir.load %arg0", "fir.load %arg1", "fir.alloca")]
    assert counts == [1, 2, 2]


@pytest.mark.parametrize(
    ("type", "is_dynamic"),
    [
        (RECORD, False),
        (fir.BoxType(VECTOR), False),
        (fir.SequenceType([], f32), True),
        (fir.SequenceType([2], fir.CharacterType(1, None)), True),
        (fir.RecordType("r", [("v", VECTOR)]), True),
        (fir.RecordType("p", len_params=[("n", i32)]), True),
    ],
)
def test_dynamic_size(type, is_dynamic):
    assert queries.has_dynamic_size(type) == is_dynamic


def test_only_derived_and_unknown_types_have_an_addendum():
    elements = (VECTOR, fir.PointerType(RECORD), fir.SequenceType([], NoneType()))
    assert [queries.box_has_addendum(fir.BoxType(e)) for e in elements] == [False, True, True]
