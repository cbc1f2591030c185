"""What nvfortran accepts beyond the standard, and Flang does not: mixtures of types."""

from __future__ import annotations

import itertools

from xcuf.frontend import tree
from xcuf.frontend.constants import integer_value
from xcuf.frontend.entities import interface_of, is_intrinsic
from xcuf.frontend.expression_parser import LOGICAL_OPERATORS, RELATIONS
from xcuf.frontend.parser import generic_name
from xcuf.frontend.rules.conversions import NUMERIC, as_logical, as_number
from xcuf.frontend.site import Site

_ON_LOGICALS = {"not": ".not.", "iand": ".and.", "ior": ".or.", "ieor": ".neqv."}
_EQUALITIES = {"==": ".eqv.", ".eq.": ".eqv.", "/=": ".neqv.", ".ne.": ".neqv."}
_ARITHMETIC = ("+", "-", "*", "/", "**")
_SINGLE_DIGITS = 6


def integer_as_condition(site: Site, node: tree.Conditional | tree.Do) -> None:
    as_logical(site, node.condition)


def _is_overloaded(site: Site, node: tree.Operation) -> bool:
    """Whether the user has given the operator a meaning for operands of intrinsic type."""
    return bool(site.matcher.operations(generic_name(node.operators[0].name), node.operands[:2]))


def integer_as_logical_operand(site: Site, node: tree.Operation) -> None:
    """Between integers alone, the logical operators work on each bit."""
    if node.operators[0].name not in LOGICAL_OPERATORS:
        return
    categories = {site.category(each) for each in node.operands}
    if "integer" not in categories or _is_overloaded(site, node):
        return
    functions = {operator: name for name, operator in _ON_LOGICALS.items()} | {".xor.": "ieor"}
    if categories == {"integer"} and all(each.name in functions for each in node.operators):
        for operator, operand in zip(
            node.operators, node.operands[-len(node.operators) :], strict=True
        ):
            site.erase(operator, "" if operator.name == ".not." else ", ")
            span = tree.Node(start=node.start, end=operand.end)
            site.statement.wrap(span, f"{site.intrinsic(functions[operator.name])}(", ")")
    else:
        for each in node.operands:
            as_logical(site, each)


def logicals_compared(site: Site, node: tree.Operation) -> None:
    operator = node.operators[0]
    if (
        operator.name in _EQUALITIES
        and all(site.category(e) == "logical" for e in node.operands)
        and not _is_overloaded(site, node)
    ):
        site.erase(operator, _EQUALITIES[operator.name])
        site.statement.wrap(node, "(", ")")


def logical_as_number(site: Site, node: tree.Operation) -> None:
    operator, categories = node.operators[0].name, [site.category(e) for e in node.operands]
    if "logical" not in categories or operator not in (*_ARITHMETIC, *RELATIONS):
        return
    # An operand that has such a logical inside it is of no known type.
    is_number = [
        category in NUMERIC or (category is None and isinstance(each, tree.Operation))
        for each, category in zip(node.operands, categories, strict=True)
    ]
    is_mixture = sum(is_number) + categories.count("logical") == len(categories)
    if (
        is_mixture
        and (any(is_number) or operator in _ARITHMETIC)
        and not _is_overloaded(site, node)
    ):
        for each in node.operands:
            as_number(site, each)


def bit_function_of_logicals(site: Site, node: tree.Apply) -> None:
    base, arguments = node.base, node.arguments
    if not (isinstance(base, tree.Name) and base.name in _ON_LOGICALS and arguments):
        return
    is_logical = all(site.category(e.value) == "logical" and not e.keyword for e in arguments)
    if not is_logical or site.entity(base).symbol or not is_intrinsic(base.name, site.scope):
        return
    site.erase(base, "(.not." if base.name == "not" else "(")
    for left, right in itertools.pairwise(arguments):
        site.statement.replace(left.end, right.start, f") {_ON_LOGICALS[base.name]} (")
    site.statement.wrap(node, closing=")")


def function_without_parentheses(site: Site, node: tree.Assignment) -> None:
    value = node.value
    if isinstance(value, tree.Name) and not node.is_pointer:
        symbol = site.entity(value).symbol
        if symbol and not symbol.is_variable and "parameter" not in symbol.attributes:
            body = interface_of(symbol)
            if symbol.specifics is not None or (body and body not in site.scope.enclosing()):
                site.statement.wrap(value, closing="()")


def mixed_constructor(site: Site, node: tree.Constructor) -> None:
    """All values take the type of the first."""
    types = [site.entity(each).type for each in node.items]
    if node.type is not None or not types or not all(each.category in NUMERIC for each in types):
        return
    first = types[0]
    if first.kind and any(
        e.category != first.category or e.kind not in (None, first.kind) for e in types
    ):
        site.statement.wrap(node.items[0], f"{first.category}({first.kind}) :: ")


def real_bound_in_constructor(site: Site, node: tree.Constructor | tree.ImpliedDo) -> None:
    for item in node.items:
        if isinstance(item, tree.ImpliedDo):
            real_bound_in_constructor(site, item)
            for each in item.bounds:
                if site.category(each) == "real":
                    site.statement.wrap(each, f"{site.intrinsic('int')}(", ")")


def selected_real_kind(site: Site, node: tree.Apply) -> None:
    """Flang would give its two kinds of half precision, and at run time a 16 that it lacks."""
    if not (isinstance(node.base, tree.Name) and node.base.name == "selected_real_kind"):
        return
    if not (node.arguments and is_intrinsic(node.base.name, site.scope)):
        return
    given = {
        each.keyword or keyword: each.value
        for keyword, each in zip(("p", "r", "radix"), node.arguments, strict=False)
    }
    digits = given.get("p")
    if digits is None:
        site.statement.wrap(node.arguments[-1], closing=f", p={_SINGLE_DIGITS}")
    elif (integer_value(digits, site.scope) or 0) < _SINGLE_DIGITS:
        at_least = f"{site.intrinsic('max')}({_SINGLE_DIGITS}, {site.intrinsic('int')}("
        site.statement.wrap(digits, at_least, "))")
    if any(integer_value(each, site.scope) is None for each in given.values()):
        site.statement.wrap(node, f"({site.intrinsic('mod')}(", " + 1, 17) - 1)")  # 16 becomes -1.
