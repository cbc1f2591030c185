"""The llvm dialect's constructors, checked by running what they build."""

import subprocess

import pytest
from xdsl.builder import ImplicitBuilder
from xdsl.dialects.builtin import ModuleOp, f64, i1, i8, i32, i64
from xdsl.ir import Block, Region
from xdsl.traits import is_side_effect_free

import xcuf
from xcuf.dialects import llvm
from xcuf.dialects.llvm import intrinsics

FORMAT = "%ld %.1f %ld %d\n\0"
PRINTF = llvm.FunctionType([llvm.PTR], i32, is_variadic=True)
RECORD = llvm.StructType.identified("record", [i8, llvm.ArrayType(3, i64)])


def constant(value, type):
    return llvm.ConstantOp(value, type).res


def build_program():
    setup, entry, wrong, right = Block(), Block(), Block(), Block(arg_types=[i64])
    with ImplicitBuilder(setup):
        llvm.StoreOp(constant(40, i64), llvm.AddressOfOp("counter").res)
        llvm.ReturnOp()
    with ImplicitBuilder(entry):
        one, two = constant(1, i64), constant(2, i64)
        counter = llvm.AddressOfOp("counter").res
        llvm.AtomicRMWOp("add", counter, two)
        count = llvm.LoadOp(counter, i64).res
        record = llvm.InsertValueOp(llvm.ZeroOp(RECORD).res, count, [1, 2]).res
        source, copy = (llvm.AllocaOp(one, RECORD).res for _ in range(2))
        llvm.StoreOp(record, source)
        llvm.MemcpyOp(copy, source, constant(32, i64))
        read = llvm.LoadOp(llvm.GEPOp(copy, RECORD, [0, 1, two], ["inbounds"]).res, i64).res
        llvm.SwitchOp(read, wrong, cases=[(-1, wrong, []), (42, right, [read])])
    with ImplicitBuilder(wrong):
        llvm.ReturnOp(constant(1, i32))
    with ImplicitBuilder(right) as (answer,):
        root = intrinsics.OPS["sqrt"]([constant(6.25, f64)], fastmath=["contract"]).results[0]
        zeros = intrinsics.OPS["ctlz"]([answer], is_zero_poison=True).results[0]
        swapped = llvm.ExtractValueOp(llvm.AtomicCmpXchgOp(counter, answer, one).res, 1).res
        arguments = [answer, root, zeros, llvm.ZExtOp(swapped, i32).res]
        llvm.CallOp("printf", PRINTF, [llvm.AddressOfOp("format").res, *arguments])
        llvm.ReturnOp(constant(0, i32))
    return ModuleOp(
        [
            llvm.FuncOp("printf", PRINTF),
            llvm.GlobalOp("format", llvm.string_type(FORMAT), FORMAT, constant=True),
            llvm.GlobalOp("counter", i64, llvm.ZeroAttr(), linkage="internal"),
            llvm.FuncOp("setup", llvm.FunctionType([]), Region(setup), linkage="internal"),
            llvm.GlobalCtorsOp([("setup", 101)]),
            llvm.FuncOp("main", llvm.FunctionType([], i32), Region([entry, wrong, right])),
        ]
    )


def test_built_program_verifies_and_reads_back():
    module = build_program()
    xcuf.verify(module)
    text = xcuf.to_text(module)
    assert xcuf.to_text(xcuf.parse(text)) == text


@pytest.mark.flang
def test_built_program_runs(tmp_path):
    (tmp_path / "p.fir").write_text(xcuf.to_text(build_program()))
    subprocess.run(
        ["flang", "-fc1", "-emit-obj", "-mrelocation-model", "pic", "p.fir"],
        cwd=tmp_path,
        check=True,
    )
    subprocess.run(["flang", "p.o", "-o", "p"], cwd=tmp_path, check=True)
    assert subprocess.check_output([tmp_path / "p"], text=True) == "42 2.5 58 1\n"


def test_integer_constants_wrap_to_their_width():
    assert llvm.ConstantOp(0x1FF, i8).value.value.data == -1
    assert llvm.ConstantOp(True, i1).value == llvm.ConstantOp(-1, i1).value


def test_a_wide_constant_index_is_refused():
    with pytest.raises(ValueError, match="29 bits"):
        llvm.GEPOp(llvm.ZeroOp(llvm.PTR).res, i8, [1 << 28])


def test_only_assembly_without_side_effects_may_be_dropped():
    assert is_side_effect_free(llvm.InlineAsmOp("", ""))
    assert not is_side_effect_free(llvm.InlineAsmOp("", "", has_side_effects=True))
