"""Verification with MLIR's structural rules, in time linear in the module.

xDSL's `verify` checks neither dominance nor symbol uses, and reports no location.
"""

# pyright: reportPrivateUsage=false

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, UnregisteredOp
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.irdl import IRDLOperation, OptionalDef
from xdsl.traits import IsolatedFromAbove, IsTerminator, NoTerminator, SymbolTable
from xdsl.utils.exceptions import VerifyException

from xcuf.syntax.constraints import Described
from xcuf.syntax.diagnostics import XcufError, error_at, op_error
from xcuf.syntax.dominance import immediate_dominators
from xcuf.syntax.formats.grammar import element_constraint
from xcuf.syntax.limits import bulk_work
from xcuf.syntax.op import MlirOp, OpSyntax, registered_syntax
from xcuf.syntax.signature import op_signature, without_labels
from xcuf.syntax.symbols import SymbolTables, symbol_name


class _Rules(NamedTuple):
    syntax: OpSyntax | None
    check: Callable[[Any], None]
    is_terminator: bool
    is_isolated: bool
    is_symbol_table: bool
    needs_terminators: bool


def _local_check(cls: type[Operation]) -> Callable[[Any], None]:
    """`verify_`, less two traits that walk the whole op to check what this verifier does too."""
    if not (issubclass(cls, MlirOp) or cls is ModuleOp):
        return cls.verify_
    definition: Any = cls.get_irdl_definition()
    traits = [t for t in definition.traits if type(t) not in (IsolatedFromAbove, SymbolTable)]
    declared = replace(definition, traits=traits).verify
    own = cls.__own_verify__ if issubclass(cls, MlirOp) else Operation.verify_

    def check(op: Operation) -> None:
        declared(op)
        own(op)

    return check


class Verifier:
    """Remembers which signatures passed, so it is quicker the second time that it is used."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._rules: dict[type[Operation], _Rules] = {}
        self._symbols = SymbolTables()
        self._passed: dict[Hashable, object] = {}
        """Each signature keeps the objects alive whose identities it is made of."""
        self._visible: set[int] = set()
        """The identities of the values that dominate the current op."""

    def _rules_of(self, op: Operation) -> _Rules:
        cls = type(op)
        if (rules := self._rules.get(cls)) is None:
            rules = self._rules[cls] = _Rules(
                registered_syntax(self._ctx, cls),
                _local_check(cls),
                cls.has_trait(IsTerminator, value_if_unregistered=False),
                cls.has_trait(IsolatedFromAbove, value_if_unregistered=False),
                cls.has_trait(SymbolTable, value_if_unregistered=False),
                not cls.has_trait(NoTerminator),
            )
        return rules

    def verify(self, op: Operation) -> None:
        """Verifies `op` and everything in it, and raises `XcufError` at the first fault."""
        self._symbols, self._visible = SymbolTables(), set()
        with bulk_work():
            self._verify_op(op)

    def _verify_op(self, op: Operation) -> None:
        rules = self._rules.get(type(op)) or self._rules_of(op)
        syntax = rules.syntax
        if op.regions or op._successors or rules.is_terminator or syntax is None:
            self._verify_structure(op, rules)
            self._run_checks(op, rules)
            self._verify_regions(op, rules)
        elif (key := op_signature(op)) not in self._passed:
            if (unlabelled := without_labels(op, key)) not in self._passed:
                self._run_checks(op, rules)
            types = [value.type for value in (*op._operands, *op.results)]
            self._passed[key] = types, *op.properties.values(), *op.attributes.values()
            self._passed.setdefault(unlabelled, None)
        if syntax is not None and syntax.verify_in_context is not None:
            try:
                syntax.verify_in_context(op, self._symbols)
            except Exception as error:
                raise _explain(op, error) from None

    def _run_checks(self, op: Operation, rules: _Rules) -> None:
        try:
            rules.check(op)
            if rules.syntax is not None and rules.syntax.verify is not None:
                rules.syntax.verify(op)
        except Exception as error:
            raise _explain(op, error) from None

    def _verify_structure(self, op: Operation, rules: _Rules) -> None:
        if op._successors and op._next_op is not None:
            raise error_at(op, "operation with block successors must terminate its parent block")
        if any(block.parent is not op.parent_region() for block in op._successors):
            raise op_error(op, "branches to a block of a different region")
        for region in op.regions:
            if (entry := region.first_block) is not None and entry.first_use is not None:
                raise error_at(op, "entry block of region may not have predecessors")
            if rules.needs_terminators or entry is not region.last_block:
                for block in region.blocks:
                    if (last := block.last_op) is None:
                        raise error_at(op, "empty block: expect at least a terminator")
                    if not (self._rules_of(last).is_terminator or isinstance(last, UnregisteredOp)):
                        raise error_at(last, f"block with no terminator, has '{last.name}'")
            if rules.is_symbol_table and entry is not None:
                _check_unique_symbols(entry)

    def _verify_regions(self, op: Operation, rules: _Rules) -> None:
        outside = self._visible
        if rules.is_isolated:
            self._visible = set()
        for region in op.regions:
            if (entry := region.first_block) is None:
                continue
            if entry is not region.last_block:
                self._verify_graph(region)
            else:
                # The body of a module is a graph region, whose ops may come in any order.
                is_unordered = rules.is_symbol_table or isinstance(op, UnregisteredOp)
                self._visible.update(_values_of(entry) if is_unordered else ())
                self._visible.difference_update(self._verify_block(entry))
        self._visible = outside

    def _verify_graph(self, region: Region) -> None:
        """Visits the blocks down the dominator tree, so that what is visible is what dominates."""
        dominators = immediate_dominators(region)
        children: dict[Block, list[Block]] = {block: [] for block in dominators}
        for block, parent in dominators.items():
            if block is not parent:
                children[parent].append(block)
        pending: list[Any] = [region.first_block]
        while pending:
            if isinstance(item := pending.pop(), Block):
                pending.append(self._verify_block(item))
                pending += reversed(children[item])
            else:
                self._visible.difference_update(item)
        if unreachable := [block for block in region.blocks if block not in dominators]:
            everything = [value for block in region.blocks for value in _values_of(block)]
            self._visible.update(everything)
            for block in unreachable:
                self._verify_block(block)
            self._visible.difference_update(everything)

    def _verify_block(self, block: Block) -> list[int]:
        """Returns the values that the block defines, which are left visible."""
        visible = self._visible
        defined = list(map(id, block.args))
        visible.update(defined)
        op = block._first_op
        while op is not None:
            for operand in op._operands:
                if id(operand) not in visible:
                    raise self._explain_invisible(op, operand)
            self._verify_op(op)
            for result in op.results:
                visible.add(id(result))
                defined.append(id(result))
            op = op._next_op
        return defined

    def _explain_invisible(self, op: Operation, operand: SSAValue) -> XcufError:
        isolated = op.parent_op()
        while isolated is not None and not self._rules_of(isolated).is_isolated:
            isolated = isolated.parent_op()
        owner = operand.owner
        if isolated and owner.parent is not None and not isolated.is_ancestor(owner.parent):
            return op_error(op, "using value defined outside the region")
        return error_at(op, f"operand #{op.operands.index(operand)} does not dominate this use")


def _values_of(block: Block) -> list[int]:
    return [*map(id, block.args), *(id(result) for op in block.ops for result in op.results)]


def _check_unique_symbols(block: Block) -> None:
    seen: set[str] = set()
    for op in block.ops:
        if (name := symbol_name(op)) is not None:
            if name in seen:
                raise error_at(op, f"redefinition of symbol named '{name}'")
            seen.add(name)


def _unmet_constraint(op: IRDLOperation) -> str | None:
    """The first declared constraint that fails, in the words of MLIR's generated verifiers."""
    definition = op.get_irdl_definition()
    for name, declared in definition.properties.items():
        value, constraint = op.properties.get(name), declared.constr
        if value is None and not isinstance(declared, OptionalDef):
            return f"requires attribute '{name}'"
        if (
            value is not None
            and isinstance(constraint, Described)
            and not constraint.accepts(value)
        ):
            return f"attribute '{name}' failed to satisfy constraint: {constraint.summary}"
    for kind, fields in (("operand", definition.operands), ("result", definition.results)):
        index = 0
        for name, declared in fields:
            group, constraint = getattr(op, name), element_constraint(declared)
            constraint = getattr(constraint, "constraint", constraint)  # Inside a variable.
            is_variadic = isinstance(group, tuple)
            for value in group if is_variadic else filter(None, [group]):
                if isinstance(constraint, Described) and not constraint.accepts(value.type):
                    summary = "variadic of " * is_variadic + constraint.summary
                    return f"{kind} #{index} must be {summary}, but got '{value.type}'"
                index += 1
    return None


def _explain(op: Operation, error: Exception) -> XcufError:
    if isinstance(error, XcufError):
        return error
    message = str(error)
    if not isinstance(error, VerifyException):
        # A verifier may trip over an op that is too far from its definition to be asked about.
        message = f"is malformed ({error!r})"
    # The lookup fails if the counts of operands or results are wrong, which `message` then says.
    with suppress(IndexError, KeyError, AttributeError, TypeError):
        message = (isinstance(op, IRDLOperation) and _unmet_constraint(op)) or message
    return op_error(op, " ".join(message.removeprefix(f"'{op.name}' ").split("\n")))
