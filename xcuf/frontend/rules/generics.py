"""Generics that are overloaded on residence.

Standard Fortran would find their specifics ambiguous. So where a generic is defined, the specifics
are grouped by what CUDA says of them, and each group but the host's moves to a hidden generic. A
reference names the nearest group, in which Flang chooses by type, kind and rank.
"""

from __future__ import annotations

import hashlib
import math
from collections.abc import Sequence

from xcuf.frontend import intrinsics, tree
from xcuf.frontend.entities import interface_of
from xcuf.frontend.matching import Match
from xcuf.frontend.parser import generic_name
from xcuf.frontend.scopes import Line, file_stem
from xcuf.frontend.site import Site, Source
from xcuf.frontend.symbols import Kind, Scope, Symbol

_AS_LETTERS = str.maketrans("0123456789", "ghijklmnop")
"""An operator's name has no digits."""


def _signature(specific: Symbol | None) -> str:
    """Empty for a procedure that the host calls with host data."""
    if specific is None or (body := interface_of(specific)) is None:
        return ""
    side = "" if body.side in ("host", "host_device") else body.side
    known = body.facts.get("residences", {})
    residences = ((index, known.get(name)) for index, name in enumerate(body.dummies))
    implied = (None, "device" if side else None)
    return side + "".join(f" {index}:{each}" for index, each in residences if each not in implied)


def _hidden_name(generic: Symbol, signature: str) -> str:
    """An extended type's group has the name of its parent's, so that the two are one generic."""
    scope = generic.scope
    owner = "" if scope.kind is Kind.TYPE else " ".join(each.name for each in scope.enclosing())
    digest = hashlib.sha256(f"{owner} {generic.name} {signature}".encode("latin-1"))
    code = digest.hexdigest()[:10]
    if scope.kind is Kind.TYPE and generic.name.startswith("operator("):
        return generic_name(f".xcuf{code.translate(_AS_LETTERS)}.")
    return f"xcuf_{code}"


def _split(source: Source, generic: Symbol) -> dict[str, str]:
    """The hidden generic of each specific that moves."""
    scope, specifics = generic.scope, generic.specifics or []
    find = scope.member if scope.kind is Kind.TYPE else scope.find
    signatures = {name: _signature(find(name)) for name in specifics}
    kept = signatures.get(generic.name, "")  # A generic may be named after a specific of its own.
    if generic.name.endswith(")") and "" not in signatures.values():
        return {}
    moves = {name: _hidden_name(generic, each) for name, each in signatures.items() if each != kept}
    generic.specifics = [name for name in specifics if name not in moves]
    for name, hidden in moves.items():
        holder = scope.declare_generic(hidden)
        holder.specifics = [*(holder.specifics or ()), name]
        source.hidden_names[hidden] = generic.name
    if hidden_names := list(dict.fromkeys(moves.values())):
        scope.facts.setdefault("generics", {})[generic.name] = hidden_names
    return moves


def split_generics(source: Source) -> None:
    moves = {
        generic: _split(source, generic)
        for scope in source.builder.file.walk()
        for generic in list(scope.generics.values())
    }
    ends = {line.scope: line for line in source.lines if isinstance(line.node, tree.End)}
    published: set[str] = set()
    for line in source.lines:
        node, generic = line.node, line.generic
        if isinstance(node, tree.Generic):
            generic = line.scope.generics[node.name.name]
        if generic is None or not (moved := moves[generic]):
            continue
        if isinstance(node, tree.Generic):
            _split_generic_statement(line, node, moved)
        elif isinstance(node, tree.Procedure) and (hidden := moved.get(node.name.name)):
            line.statement.wrap(node, f"end interface; interface {hidden}; ")
            end = ends.get(line.scope, line).statement
            end.wrap(end, closing=f"; end interface; interface {generic.name}")
        elif isinstance(node, tree.ProcedureDeclaration):
            names = [each.name for each in node.declarators]
            parts = (f"interface {moved.get(n, generic.name)}; procedure {n}" for n in names)
            text = "; end interface; ".join([*parts, f"interface {generic.name}"])
            line.statement.replace(node.start, node.end, f"end interface; {text}")
        if generic.scope.kind is Kind.MODULE and isinstance(node, tree.End | tree.Generic):
            for hidden in dict.fromkeys(each for each in moved.values() if each not in published):
                source.add_after(line.statement, f"public :: {hidden}")
                published.add(hidden)


def publish_private_generics(source: Source) -> None:
    """Each gets a public twin, which is what a USE statement that names it is given."""
    last = {
        line.generic: line
        for line in source.lines
        if isinstance(line.node, tree.End) and line.scope.kind is Kind.MODULE and line.generic
    }
    for generic, line in last.items():
        if generic.scope.private_generic(generic.name):
            twin = _hidden_name(generic, "private")
            specifics = "".join(f"procedure {each}; " for each in generic.specifics or ())
            text = f"interface {twin}; {specifics}end interface; public :: {twin}"
            source.add_after(line.statement, text)


def use_private_generic(site: Site, node: tree.Use) -> None:
    module = next(module for use, module in site.scope.uses if use is node)
    twins = {
        local: _hidden_name(generic, "private")
        for local, remote in node.names.items()
        for generic in module.private_generic(remote)
    }
    site.source.hidden_names.update((twin, node.names[local]) for local, twin in twins.items())
    if twins:
        names = (a if a == b else f"{a} => {b}" for a, b in (node.names | twins).items())
        site.statement.replace(node.module.end, node.end, f", {'only: ' * node.only}")
        site.statement.wrap(node, closing=", ".join(names))


def _split_generic_statement(line: Line, node: tree.Generic, moved: dict[str, str]) -> None:
    access = "".join(f", {each.name}" for each in node.attributes if line.scope.kind is Kind.TYPE)
    public = ", public" * (line.scope.kind is Kind.TYPE and line.scope.unit.kind is Kind.MODULE)
    parts = [
        f"generic{public} :: {moved[each.name]} => {each.name}"
        if each.name in moved
        else f"generic{access} :: {node.name.name} => {each.name}"
        for each in node.specifics
    ]
    if line.scope.kind is not Kind.TYPE:  # The name stays, even with no specific left.
        parts.append(f"interface {node.name.name}; end interface")
        parts += (f"{each.name} :: {node.name.name}" for each in node.attributes)
    line.statement.replace(node.start, node.end, "; ".join(parts))


def _nearest(site: Site, matches: list[Match], is_launch: bool) -> tuple[list[Match], float]:
    distances = [site.matcher.distance(each, is_launch) for each in matches]
    least = min(distances, default=math.inf)
    return [each for each, far in zip(matches, distances, strict=True) if far == least], least


def _reach(site: Site, name: str, matches: list[Match]) -> str | None:
    """A name by which this statement can call the group, if the user's does not."""
    holders = list(dict.fromkeys(each.generic for each in matches if each.generic))
    first, scope, source = holders[0], site.scope, site.source
    if first.name not in _hidden_in(first.scope):
        is_unseen = first not in scope.lookup(name) and first.scope.is_provided
        if is_unseen and scope.lookup(name):  # Device code has extended a predefined generic.
            source.import_name(scope.unit, first.scope.name, first.name, name)
        return None
    source.hidden_names[first.name] = name
    if first.scope.kind is Kind.TYPE or first.scope in scope.enclosing():
        return first.name
    foreign = [each for each in holders if each.scope not in scope.enclosing()]
    alias = first.name + "".join(each.name[-4:] for each in foreign[1:10])
    source.hidden_names[alias] = name
    for each in foreign[:10]:
        source.import_name(scope.unit, file_stem(each.scope), each.name, alias)
    return alias


def _hidden_in(scope: Scope) -> set[str]:
    return {name for names in scope.facts.get("generics", {}).values() for name in names}


def resolve(
    site: Site, callee: tree.Node, arguments: Sequence[tree.Argument], is_launch: bool = False
) -> list[Match]:
    """Narrows a generic reference, and gives the procedures that the reference may still mean."""
    matches = site.matcher.candidates(callee, arguments)
    if not matches or not isinstance(callee, tree.Name | tree.Component) or not matches[0].generic:
        return matches
    matches, distance = _nearest(site, matches, is_launch)
    if (
        distance >= site.matcher.WRONG_SIDE
        and isinstance(callee, tree.Name)
        and (callee.name in intrinsics.RESULTS or site.scope.find_type(callee.name))
    ):
        return []
    if name := _reach(site, callee.name, matches):
        site.statement.replace(callee.end - len(callee.name), callee.end, name)
    return matches


def _resolve_operator(site: Site, name: str, operands: Sequence[tree.Node]) -> Match | None:
    """Only where a hidden generic has the specific. Each operand's type must be known."""
    generics = site.matcher.operators(name, operands)
    if not any(name in each.scope.facts.get("generics", {}) for each, _ in generics):
        return None
    if any(site.category(each) is None for each in operands):
        return None
    matches, distance = _nearest(site, site.matcher.operations(name, operands), False)
    return matches[0] if distance < site.matcher.WRONG_SIDE else None


def _parentheses(site: Site, operand: tree.Node) -> tuple[str, str]:
    """Around a variable they would make a copy on the host."""
    entity = site.entity(operand)
    return ("", "") if entity.variable and entity.residence else ("(", ")")


def narrow_operator(site: Site, node: tree.Operation) -> None:
    """The operator becomes a reference to its hidden generic."""
    entities, left = site.source.entities, node.operands[0]
    is_unary = len(node.operands) == 1
    for operator, right in zip(node.operators, node.operands[not is_unary :], strict=True):
        name = generic_name(operator.name)
        match = _resolve_operator(site, name, [right] if is_unary else [left, right])
        if match is None:
            if is_unary or not site.matcher.operators(name, [left, right]):
                return
            left = tree.Operation([operator], [left, right], start=node.start, end=right.end)
            continue
        (a, b), (c, d) = _parentheses(site, left), _parentheses(site, right)
        left = node if right is node.operands[-1] else tree.Node(start=node.start, end=right.end)
        entities.note_result(left, match.procedure)
        if (hidden := _reach(site, name, [match])) is None:
            continue
        if hidden.endswith(")"):  # A defined operator binds less tightly, or if unary more.
            spelling = hidden.removeprefix("operator(").removesuffix(")")
            site.erase(operator, f"{spelling}{c}" if is_unary else f"{b}{spelling}{c}")
            site.statement.wrap(left, "(" if is_unary else f"({a}", f"{d})")
        else:
            site.erase(operator, "" if is_unary else ", ")
            site.statement.wrap(left, f"{hidden}(", ")")


def narrow_assignment(site: Site, node: tree.Assignment) -> None:
    name = "assignment(=)"
    match = None if node.is_pointer else _resolve_operator(site, name, node.children())
    if not (match and match.generic and (hidden := _reach(site, name, [match]))):
        return
    if match.generic.scope.kind is not Kind.TYPE:
        opening, between = f"call {hidden}(", ", "
    elif not match.passes_right:
        opening, between = "call ", f"%{hidden}("
    else:
        opening, between = "associate (xcuf_to => ", ", xcuf_from => "
    before, after = _parentheses(site, node.value)
    site.statement.replace(node.target.end, node.value.start, between + before)
    site.statement.wrap(node, opening, f"{after})")
    if match.passes_right:
        site.surround(node, after=f"call xcuf_from%{hidden}(xcuf_to); end associate")
