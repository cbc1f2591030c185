"""From the HLFIR of standardised source, and its side table, to FIR with cuf ops."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from xdsl.dialects.builtin import (
    ArrayAttr,
    DictionaryAttr,
    FileLineColLoc,
    IntAttr,
    IntegerAttr,
    ModuleOp,
    StringAttr,
    UnitAttr,
    i64,
)
from xdsl.ir import Attribute

from xcuf.compiler.options import Stage
from xcuf.compiler.pass_manager import PassManager, diagnosed
from xcuf.compiler.reading import fir_flags
from xcuf.compiler.routes import raising
from xcuf.compiler.toolchain import Toolchain
from xcuf.dialects import cuf, func
from xcuf.frontend.annotations import Annotations, Argument, Procedure
from xcuf.syntax.deferred import Deferral, FunctionText, function_texts, symbols_in
from xcuf.syntax.diagnostics import read_source
from xcuf.syntax.symbols import SymbolTables
from xcuf.transforms.raising import markers
from xcuf.transforms.raising.adapt_external_calls import FLAG
from xcuf.transforms.raising.raise_attributes import ASSUMED_SIZE, INTERFACE, SIDE_TABLE, ZERO


def _data(residence: str | None) -> dict[str, Attribute]:
    return {cuf.DATA_ATTR: cuf.DataAttr(cuf.DataKind(residence))} if residence else {}


def _argument(argument: Argument) -> DictionaryAttr:
    intent = {"xcuf.intent": StringAttr(argument.intent)} if argument.intent else {}
    optional = {"fir.optional": UnitAttr()} if argument.is_optional else {}
    return DictionaryAttr(_data(argument.residence) | intent | optional)


def _procedure(procedure: Procedure) -> dict[str, Attribute]:
    attributes = dict[str, Attribute]()
    if procedure.side != "host":
        attributes[cuf.PROC_ATTR] = cuf.ProcAttr(cuf.ProcKind(procedure.side))
    if bounds := [IntegerAttr(each, i64) for each in procedure.launch_bounds]:
        names = "maxTPB", "minBPM", "upperBoundClusterSize"
        fields = {"minBPM": IntegerAttr(0, i64), **dict(zip(names, bounds, strict=False))}
        attributes[cuf.LAUNCH_BOUNDS_ATTR] = cuf.LaunchBoundsAttr(**fields)
    if sizes := [IntegerAttr(each, i64) for each in procedure.cluster_dims]:
        attributes[cuf.CLUSTER_DIMS_ATTR] = cuf.ClusterDimsAttr(
            **dict(zip("xyz", sizes, strict=True))
        )
    if procedure.arguments:
        attributes["arguments"] = ArrayAttr(map(_argument, procedure.arguments))
    if procedure.address_flag:
        attributes[FLAG] = StringAttr(procedure.address_flag)
    if procedure.result:
        attributes["result"] = cuf.DataAttr(cuf.DataKind(procedure.result))
    return attributes


def _side_table(table: Annotations, module: ModuleOp) -> DictionaryAttr:
    entries = {name: _data(each) for name, each in (table.variables | table.components).items()}
    for name in table.assumed_size:
        entries[name][ASSUMED_SIZE] = UnitAttr()
    for name, op in SymbolTables().table(module).items():
        if isinstance(op, func.FuncOp) and name in table.procedures:
            entries[name] = _procedure(table.procedures[name])
    for number, each in enumerate(table.launched_interfaces):
        entries[INTERFACE.format(number)] = _procedure(each)
    return DictionaryAttr({n: DictionaryAttr(entries[n]) for n in sorted(entries) if entries[n]})


def _is_plain(function: FunctionText, table: Annotations, names: set[str]) -> bool:
    """It errs on one side only: a function that is parsed without need just costs time."""
    records = (each.partition(".")[0] for each in table.components)
    if any(each in function.body for each in (markers.PREFIX, ZERO, *records)):
        return False
    strings = function.body.split('"')[1::2]
    symbols = (each[1:].strip('"') for each in (function.symbol, *symbols_in(function.body)))
    return names.isdisjoint(strings) and names.isdisjoint(symbols)


def raise_to_fir(hlfir: Path, source: Path, table: Annotations, toolchain: Toolchain) -> Path:
    manager, text = PassManager(toolchain, source), read_source(hlfir)
    names = {*table.variables, *table.procedures}
    is_whole = manager.is_watched
    deferral = Deferral(
        text, (f for f in function_texts(text) if not is_whole and _is_plain(f, table, names))
    )
    with diagnosed(source):
        module = manager.read(hlfir, deferral.text)
        module.location = FileLineColLoc(StringAttr(str(source.absolute())), IntAttr(0), IntAttr(0))
        module.attributes[SIDE_TABLE] = _side_table(table, module)
        if toolchain.options.keep_folder is not None:
            manager.keep(manager.write(manager.text(module), "hlfir"), "hlfir")
        manager.run(module, "raising", raising(), "hlfir")
        raised = manager.write(deferral.restore(manager.text(module)), "raising")
    output = toolchain.scratch(f"{source.stem}.fir")
    command = toolchain.fc1(
        "-emit-fir", *fir_flags(toolchain, True), "-o", output, "-x", "mlir", "-"
    )
    # Not in the workspace's pool, whose threads may all be here when they build xcuf's modules.
    job = ThreadPoolExecutor(1).submit(toolchain.workspace.run, command, stdin=raised)
    if toolchain.options.stage not in (Stage.SYNTAX, Stage.CUF, Stage.FIR):
        manager.import_passes(until=job)
    job.result()
    return output
