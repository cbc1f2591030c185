"""Calls and launches: which procedure is meant, and whether its arguments reside where it wants."""

from __future__ import annotations

import math

from xcuf.frontend import tree
from xcuf.frontend.entities import ON_DEVICE
from xcuf.frontend.matching import Match, Pair
from xcuf.frontend.rules.externals import may_take_addresses
from xcuf.frontend.rules.generics import resolve
from xcuf.frontend.rules.intents import input_for_output
from xcuf.frontend.rules.legacy import (
    address_for_c_pointer,
    element_for_array,
    hide_short_argument,
    scalar_for_array,
)
from xcuf.frontend.side_table import has_device_components
from xcuf.frontend.site import BUILTINS, Site
from xcuf.frontend.symbols import KERNELS, Scope

_LAUNCH_VALUES = ("grid", "block", "bytes", "stream")


def function_reference(site: Site, node: tree.Apply) -> None:
    if site.entity(node).variable is not None:
        return
    if site.line.is_device_code and isinstance(node.base, tree.Name):
        constructed = site.scope.find_type(node.base.name)
        site.source.constructs_foreign_types |= bool(constructed and constructed.is_stored)
    matches = resolve(site, node.base, node.arguments)
    if len(matches) == 1:
        site.source.entities.note_result(node, matches[0].procedure)
    if matches:
        _check(site, node.base, matches, False)


def subroutine_call(site: Site, node: tree.Call) -> None:
    is_launch = node.chevrons is not None
    if matches := resolve(site, node.callee, node.arguments, is_launch):
        _check(site, node.callee, matches, is_launch)
        _discard_result(site, node, matches[0].procedure)
    if node.chevrons is not None:
        _launch(site, node, node.chevrons, matches[0].procedure if matches else None)


def _discard_result(site: Site, call: tree.Call, procedure: Scope) -> None:
    """Some of NVIDIA's routines have been both subroutines and functions, as cudaProfilerStop."""
    if procedure.result and procedure.module and procedure.module.is_provided:
        site.statement.replace(call.start, call.callee.start, "associate (xcuf_status => ")
        site.statement.wrap(call, closing="())" if call.end == call.callee.end else ")")
        site.surround(call, after="end associate")


def _pass_host_scalars_by_value(site: Site, call: tree.Call) -> None:
    """A kernel could not follow their addresses, so without an interface nvfortran does this."""
    for each in call.arguments:
        entity = site.entity(each.value)
        if entity.residence is not None:
            continue
        if entity.rank or entity.type.category in ("type", "class", "character"):
            raise site.error(
                each,
                f"'{site.spelling(each)}' is on the host, so the kernel "
                f"'{site.spelling(call.callee)}' needs an interface that says how it is passed. "
                "Put the kernel in a module",
            )
        site.statement.wrap(each.value, "%val(", ")")


def _launch(site: Site, call: tree.Call, chevrons: tree.Chevrons, kernel: Scope | None) -> None:
    """The values in chevrons go to a marker, and the call that follows it is the launch."""
    site.require_cuda(chevrons)
    symbol = site.entity(call.callee).symbol
    if site.line.is_device_code:
        raise site.error(chevrons, "launching a kernel from device code is not supported")
    if not 2 <= len(chevrons.arguments) <= len(_LAUNCH_VALUES):
        raise site.error(chevrons, "a launch takes <<<grid, block[, bytes[, stream]]>>>")
    is_declared = symbol and (
        symbol.body or symbol.specifics is not None or (symbol.interface and not symbol.is_variable)
    )
    if not (kernel or is_declared):
        _pass_host_scalars_by_value(site, call)
    values: list[str] = []
    for keyword, each in zip(_LAUNCH_VALUES, chevrons.arguments, strict=False):
        is_star = isinstance(each.value, tree.Literal) and each.value.text == "*"
        text = "-1" if is_star else site.statement.edited(each.value)
        if isinstance(each.value, tree.Constructor) and len(each.value.items) == 3:
            dim3 = site.source.import_name(site.scope.unit, BUILTINS, "__builtin_dim3", "xcuf_dim3")
            text = f"{dim3}({', '.join(map(site.statement.edited, each.value.items))})"
        elif site.entity(each.value).rank:
            raise site.error(each, f"an array cannot give a launch its {keyword}")
        elif keyword != "stream" and site.category(each.value) == "real":
            text = f"{site.intrinsic('int')}({text})"
        values.append(f"{each.keyword or keyword}={text}")
    site.erase(chevrons)
    markers = f"call {site.marker('launch')}({', '.join(values)})"
    is_bound = isinstance(call.callee, tree.Component)
    if kernel and (is_bound or (symbol and (symbol.is_dummy or symbol.has_descriptor))):
        markers += f"; call {site.marker('through')}({len(site.source.launched_interfaces)})"
        site.source.launched_interfaces.append(kernel)
    site.surround(call, markers)


def _check(site: Site, callee: tree.Node, matches: list[Match], is_launch: bool) -> None:
    procedure, name = matches[0].procedure, site.spelling(callee)
    if is_launch and procedure.side not in KERNELS:
        raise site.error(
            callee,
            f"'{name}' is not a kernel: call it without chevrons, or make it attributes(global)",
        )
    if procedure.side in KERNELS and not is_launch:
        raise site.error(callee, f"'{name}' is a kernel: launch it as '{name}<<<grid, block>>>'")
    site.source.has_markers |= any(may_take_addresses(each.procedure) for each in matches)
    for pair in matches[0].pairs if len(matches) == 1 else ():
        input_for_output(site, pair)
        element_for_array(site, pair)
    if matches[0].generic is None:
        for pair in matches[0].pairs:
            hide_short_argument(site, pair)
            scalar_for_array(site, pair)
            address_for_c_pointer(site, pair)
    if site.line.is_device_code:
        return
    if procedure.side == "device" and not (procedure.module and procedure.module.is_provided):
        raise site.error(
            callee,
            f"'{name}' is a device procedure. For host code, make it attributes(host, device)",
        )
    for pair in matches[0].pairs:
        if site.matcher.argument_distance(pair) == math.inf and not pair.dummy.ignored:
            _check_argument(site, callee, pair, is_launch)


def _is_indirect(site: Site, callee: tree.Node) -> bool:
    """Whether the procedure is known only when the program runs."""
    symbol = site.entity(callee).symbol
    is_polymorphic = isinstance(callee, tree.Component) and site.category(callee.base) == "class"
    return is_polymorphic or bool(symbol and (symbol.is_dummy or symbol.has_descriptor))


def _check_argument(site: Site, callee: tree.Node, pair: Pair, is_launch: bool) -> None:
    actual, dummy = site.entity(pair.actual), site.source.entities.of_symbol(pair.dummy)
    given, wanted = site.spelling(pair.actual), f"'{pair.dummy.name}' of '{site.spelling(callee)}'"
    if dummy.type.category == "type" and dummy.type.derived is None:
        return
    if actual.residence in ON_DEVICE:
        where = f"is {dummy.residence}" if dummy.residence else "is on the host"
        raise site.error(
            pair.actual, f"'{given}' is {actual.residence} data, but the argument {wanted} {where}"
        )
    if actual.residence is not None or dummy.residence == "pinned":
        return  # Kernels can reach pinned memory, and the host is free to use pageable.
    variable, part = actual.variable, actual.symbol
    is_apart = part is not None and part is not variable and part.has_descriptor
    if variable and not is_apart and has_device_components(site.source.entities, variable):
        return
    if is_launch and dummy.rank == 0 and actual.rank == 0:
        raise site.error(
            pair.actual,
            f"'{given}' is a host scalar, so the argument {wanted} needs the value attribute",
        )
    is_copied = actual.variable is None and (is_launch or not _is_indirect(site, callee))
    if not is_copied and not site.source.settings.managed:
        raise site.error(
            pair.actual,
            f"'{given}' is on the host, but the argument {wanted} is {dummy.residence} data. "
            "Declare it device or managed",
        )


def allocate_options(site: Site, node: tree.Other) -> None:
    """PINNED= and STREAM= go to a marker, and hold until one that has neither."""
    options = [each for each in node.arguments if each.keyword in ("pinned", "stream")]
    if node.keyword != "allocate" or not options:
        return
    site.require_cuda(options[0])
    text = ", ".join(site.statement.edited(each) for each in options)
    for previous, each in zip(node.arguments, node.arguments[1:], strict=False):
        if each in options:
            site.statement.replace(previous.end, each.end)
    marker = site.marker("allocate_with")
    site.surround(node, f"call {marker}({text})", f"call {marker}()")


def associate_allocatable(site: Site, node: tree.Call) -> None:
    """C_F_POINTER may be given a device allocatable in place of a pointer."""
    if not (isinstance(node.callee, tree.Name) and node.callee.name == "c_f_pointer"):
        return
    named = (each for each in node.arguments if each.keyword == "fptr")
    pointer = next(named, node.arguments[1] if len(node.arguments) > 1 else None)
    entity = site.entity(pointer.value) if pointer else None
    if entity and entity.residence and entity.symbol and "allocatable" in entity.symbol.attributes:
        site.erase(node.callee, site.marker("c_f_pointer"))
        for index, each in enumerate(node.arguments):
            if each.keyword == "shape" or (index == 2 and not each.keyword):
                site.statement.wrap(each.value, f"{site.intrinsic('int')}(", ", 8)")
