"""Host expressions that read CUDA data.

Flang lowers an assignment between two variables well. If the right side is an expression, it may
reject it, crash, or copy each variable whole and forget its lower bounds. These repairs hide the
data from that logic, so that the host reads the elements that it needs. `cuf-convert` turns the
reads of device memory into transfers.
"""

from __future__ import annotations

import re

from xcuf.compiler.repairs.listing import DESIGNATOR, PARENTHESES, Statement, outline

_ASSIGNMENT = (
    rf"(?:if\s*(?P<condition>{PARENTHESES})\s*)?(?P<mask>(?:where|forall)\s*{PARENTHESES}\s*)?"
    rf"(?P<left>{DESIGNATOR})\s*=(?!>)\s*(?P<right>.*)"
)
_VALUE = "xcuf_value"


def _hidden(expression: str) -> str:
    """The same value. Flang does not look for CUDA data in the arguments of a function."""
    return f"merge({expression}, {expression}, .true.)"


def _is_device_code(statement: Statement) -> bool:
    return any(
        re.search(r"attributes\s*\([^)]*(device|global)", each.text, re.I)
        or (each.kind == "do" and each.previous and each.previous.is_a(r"!\$cuf"))
        for each in statement.ancestors()
    )


def _is_masked(statement: Statement) -> bool:
    is_in_construct = any(each.kind == "masked" for each in statement.ancestors())
    return is_in_construct or bool((statement.match(_ASSIGNMENT) or {}).get("mask"))


def _is_variable(expression: str) -> bool:
    return re.fullmatch(DESIGNATOR, outline(expression)) is not None


def _wrap_variable(statement: Statement, name: str, start: int, template: str) -> None:
    """Puts each reference to `name` from `start` on, with its subscripts, into the template."""
    text = statement.text
    references = re.finditer(rf"""'[^']*'|"[^"]*"|(?<![\w%$])({re.escape(name)})\b""", text, re.I)
    for at in reversed([found.start() for found in references if found[1]]):
        designator = re.match(rf"{DESIGNATOR}(?!\s*=[^=])", outline(text[at:]))
        if at >= start and designator:
            end = at + designator.end()
            text = text[:at] + template.format(text[at:end]) + text[end:]
    statement.text = text


def evaluate_on_host(statement: Statement) -> None:
    parts = statement.match(_ASSIGNMENT)
    if not parts or statement.before or _is_device_code(statement):
        return
    right = parts["right"]
    if _is_masked(statement):
        # No construct may stand here, and evaluating the right side twice changes nothing.
        statement.text = statement.text.removesuffix(right) + _hidden(right)
        return
    statement.text = f"{parts['left']} = {_hidden(_VALUE)}"
    statement.before.append(f"associate ({_VALUE} => ({right}))")
    statement.after.insert(0, "end associate")
    if parts["condition"]:
        statement.before.insert(0, f"if {parts['condition']} then")
        statement.after.insert(1, "end if")


def evaluate_managed_on_host(statement: Statement) -> None:
    """Arithmetic on several device variables stays an error, as it is for nvfortran."""
    if (parts := statement.match(_ASSIGNMENT)) and not statement.before:
        evaluate_on_host(statement)
        if statement.before:
            # Flang rejects device data in a PRINT, and accepts managed data.
            statement.before.append(f"if (.false.) print *, {parts['right']}")


def read_elements(statement: Statement, name: str) -> None:
    """Without subscripts, a copy of the whole variable is right, and the fastest way."""
    parts = statement.match(_ASSIGNMENT)
    if not parts or not (_is_masked(statement) or re.search(r"\w\s*\(", parts["right"])):
        return
    if _is_device_code(statement):
        # The host's form of a `host, device` procedure, in which Flang allows no ASSOCIATE.
        if not re.search(rf"(?i)\b{name}\b", parts["right"]):
            raise statement.error(f"Flang miscompiles this use of '{name}' under another name")
        _wrap_variable(statement, name, len(statement.text) - len(parts["right"]), _hidden("{0}"))
    else:
        evaluate_on_host(statement)


def read_components(statement: Statement) -> None:
    """After a crash, which has no line. One cause is an expression with a CUDA component."""
    parts = statement.match(_ASSIGNMENT)
    if parts and "%" in parts["right"] and not _is_variable(parts["right"]):
        evaluate_on_host(statement)


def copy_argument(statement: Statement, name: str) -> None:
    """An intrinsic function may not be given a device variable, but may be given its value."""
    if parts := statement.match(_ASSIGNMENT):
        _wrap_variable(statement, name, len(statement.text) - len(parts["right"]), "({0})")
