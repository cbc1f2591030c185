"""Applies the rules to a file. `RULES` and `standardise` are the whole order of events."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from xcuf.frontend import tree
from xcuf.frontend.layout import SourceError
from xcuf.frontend.rules import (
    attributes,
    calls,
    conversions,
    declarations,
    extensions,
    externals,
    formats,
    generics,
    intents,
    interfaces,
    kernel_loops,
    left_out,
    legacy,
    misuse,
    provided_names,
    reductions,
    vax,
)
from xcuf.frontend.scopes import FindModule, ScopeBuilder
from xcuf.frontend.side_table import record_implied_residences
from xcuf.frontend.site import Settings, Site, Source
from xcuf.frontend.source import Statement, words_in
from xcuf.frontend.symbols import Kind

RULES: dict[type[tree.Node], tuple[Callable[[Site, Any], None], ...]] = {
    tree.Name: (provided_names.require_cudafor, left_out.refuse_left_out),
    tree.Component: (misuse.index_on_host,),
    tree.Literal: (vax.short_logical,),
    tree.Apply: (
        vax.specific_name,
        vax.real_subscript,
        calls.function_reference,
        reductions.stream_as_mask,
        extensions.bit_function_of_logicals,
        extensions.selected_real_kind,
        conversions.intrinsic_arguments,
        legacy.subscript_out_of_bounds,
        legacy.c_loc_of_non_target,
    ),
    tree.Operation: (
        generics.narrow_operator,
        extensions.integer_as_logical_operand,
        extensions.logicals_compared,
        extensions.logical_as_number,
        vax.exclusive_or,
    ),
    tree.Constructor: (extensions.real_bound_in_constructor, extensions.mixed_constructor),
    tree.Declarator: (attributes.size_shared_array, vax.real_bound, interfaces.undefined_bound),
    tree.Attribute: (vax.real_bound, interfaces.undefined_bound),
    tree.Implicit: (declarations.implicit_none_twice,),
    tree.Declaration: (
        attributes.erase_residence,
        declarations.bound_declared_later,
        declarations.deferred_shape_alone,
        declarations.undefined_last_bound,
        declarations.declared_twice,
        interfaces.generic_of_itself,
    ),
    tree.End: (
        externals.define_flag,
        declarations.name_after_plain_interface,
    ),
    tree.Use: (declarations.hidden_by_rename, generics.use_private_generic),
    tree.Procedure: (
        attributes.erase_prefixes,
        declarations.result_typed_twice,
    ),
    tree.IgnoreTkr: (attributes.respell_ignore_tkr,),
    tree.Assignment: (
        misuse.one_device_array,
        misuse.read_only_on_device,
        intents.assigned_input,
        extensions.function_without_parentheses,
        conversions.assigned_value,
        legacy.pointer_to_non_target,
        generics.narrow_assignment,
    ),
    tree.Call: (
        misuse.move_between_memories,
        calls.associate_allocatable,
        conversions.seed_of_any_kind,
        calls.subroutine_call,
    ),
    tree.Conditional: (extensions.integer_as_condition,),
    tree.Do: (extensions.integer_as_condition,),
    tree.Other: (
        misuse.no_device_output,
        misuse.storage_for_the_host,
        legacy.malformed_format,
        legacy.bounds_in_deallocate,
        legacy.minus_reduction,
        declarations.namelist_without_commas,
        calls.allocate_options,
        vax.terminal_statement,
        vax.file_specifiers,
    ),
}
"""Each is offered the nodes of its class, the inner ones of a statement first."""


def _parse(statements: Iterable[Statement], find_module: FindModule) -> ScopeBuilder:
    builder = ScopeBuilder(find_module)
    for statement in statements:
        builder.add(statement)
    return builder


def standardise(statements: list[Statement], find_module: FindModule, settings: Settings) -> Source:
    builder = _parse(statements, find_module)
    if needless := interfaces.beside_definitions(builder.lines):
        builder = _parse((each for each in statements if each not in needless), find_module)
    source, nests = Source(builder, settings), list[kernel_loops.Nest]()
    record_implied_residences(source.entities, builder.file)
    generics.split_generics(source)
    generics.publish_private_generics(source)
    for line in source.lines:
        site = Site(source, line)
        if isinstance(line.node, tree.KernelDo) and settings.is_cuda:  # Or else it is a comment.
            nests.append(kernel_loops.plan(site, line.node))
        for node in line.node.walk() if line.node else ():
            for rule in RULES.get(type(node), ()):
                rule(site, node)
        misuse.check_statement(site)
    formats.rewrite_formats(source)
    for nest in nests:
        kernel_loops.rewrite(nest)
    kernel_loops.end_loops(source)
    provided_names.import_provided_names(source)
    _number_blocks(source)
    return source


def _number_blocks(source: Source) -> None:
    """As Flang does, in the names of their variables."""
    blocks = {each.header: each for each in source.builder.file.walk() if each.kind is Kind.BLOCK}
    for line in source.lines:
        block, unit = blocks.get(line.statement), line.scope.unit
        unit.block_number += block is not None or line in source.new_blocks
        if block is not None:
            block.block_number = unit.block_number


def structure_error(source: Source) -> SourceError | None:
    """For a file that is to be raised. Flang cannot read its own name for such a type in IR."""
    for line in source.lines:
        if isinstance(line.node, tree.End) and line.node.kind == "structure":
            message = "a file with CUDA cannot have a STRUCTURE: write a derived type"
            return SourceError(line.statement, 0, message)
    return None


def unread_cuda(source: Source) -> SourceError | None:
    """For a statement that Flang has accepted: what it does with CUDA data would be a guess."""
    for line in source.lines:
        for name in words_in(line.statement.code) if line.node is None else ():
            if (symbol := line.scope.find(name)) and symbol.residence:
                message = f"xcuf cannot read this statement, which uses the CUDA variable '{name}'"
                return SourceError(line.statement, 0, message)
    return None
