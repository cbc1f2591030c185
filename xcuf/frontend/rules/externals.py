"""An interface block may say that an external procedure's arrays are of assumed shape, wrongly.

nvfortran passes an array's address first and its descriptor apart, so such a program works there.
Flang passes the descriptor alone. A procedure that takes no descriptor therefore defines a flag,
which the linker lets its callers see. `adapt-external-calls` tests it.
"""

from __future__ import annotations

from xcuf.frontend import tree
from xcuf.frontend.site import Site
from xcuf.frontend.symbols import Kind, Scope, Symbol


def flag_name(procedure: Scope) -> str:
    return f"xcuf_takes_addresses_{procedure.name}"


def _is_assumed_shape(dummy: Symbol) -> bool:
    return dummy.is_deferred and not dummy.has_descriptor


def _is_external(procedure: Scope) -> bool:
    is_plain = procedure.binding_label is None and "module" not in procedure.prefixes
    return procedure.is_procedure and procedure.side == "host" and is_plain


def may_take_addresses(interface: Scope) -> bool:
    """Whether the definition of what this interface block describes might."""
    if not (interface.is_interface and _is_external(interface)):
        return False
    is_provided = interface.module is not None and interface.module.is_provided
    return not is_provided and any(map(_is_assumed_shape, interface.symbols.values()))


def define_flag(site: Site, node: tree.End) -> None:
    scope = site.scope
    is_outermost = scope.parent is not None and scope.parent.kind is Kind.FILE
    if node.kind not in ("", scope.kind) or not (is_outermost and _is_external(scope)):
        return
    arrays = [each for each in scope.symbols.values() if each.is_dummy and each.shape]
    is_any_rank = any(site.source.entities.of_symbol(each).rank is None for each in arrays)
    is_class = any(each.type and each.type.category == "class" for each in arrays)
    takes_descriptors = is_any_rank or is_class or any(map(_is_assumed_shape, arrays))
    if arrays and not takes_descriptors:
        name, label = f"xcuf_{site.line.index}", flag_name(scope)
        for text in (
            f"block data {name}_data",
            f"integer(1) flag; common /{name}/ flag; data flag /1/",
            f"bind(c, name='{label}') /{name}/",
            "end",
        ):
            site.source.add_after(site.statement, text)
