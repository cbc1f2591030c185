"""Host expressions that read CUDA data.

Flang lowers an assignment between two variables well. If the right side is an expression, it may
reject it, crash, or copy each variable whole and forget its lower bounds. These repairs hide the
data from that logic, so that the host reads the elements that it needs. `cuf-convert` turns the
reads of device memory into transfers.
"""

from __future__ import annotations

import re

from xcuf.compiler.repairs.declarations import add_use
from xcuf.compiler.repairs.listing import DESIGNATOR, PARENTHESES, STRING, Statement, outline, split

_ASSIGNMENT = (
    rf"(?:if\s*(?P<condition>{PARENTHESES})\s*)?(?P<mask>(?:where|forall)\s*{PARENTHESES}\s*)?"
    rf"(?P<left>{DESIGNATOR})\s*=(?!>)\s*(?P<right>.*)"
)
_MOVE_ALLOC = rf"(?P<start>.*\bcall)\s*move_alloc\s*(?P<arguments>{PARENTHESES})$"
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


def _hide_variable(expression: str, name: str) -> str:
    references = re.finditer(rf"(?i){STRING}|(?<![\w%$])({name})\b", expression)
    for start in reversed([found.start() for found in references if found[1]]):
        end = start + len(re.findall(DESIGNATOR, outline(expression[start:]))[0])
        expression = expression[:start] + _hidden(expression[start:end]) + expression[end:]
    return expression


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
        if (hidden := _hide_variable(parts["right"], name)) == parts["right"]:
            raise statement.error(f"Flang miscompiles this use of '{name}' under another name")
        statement.text = statement.text.removesuffix(parts["right"]) + hidden
    else:
        evaluate_on_host(statement)


def read_components(statement: Statement) -> None:
    """After a crash, which has no line. One cause is an expression with a CUDA component."""
    parts = statement.match(_ASSIGNMENT)
    if parts and "%" in parts["right"] and not _is_variable(parts["right"]):
        evaluate_on_host(statement)


def copy_arguments(statement: Statement, name: str, intrinsic: str) -> None:
    """An intrinsic function may not be given a device variable, but may be given its value."""
    if parts := statement.match(_MOVE_ALLOC):
        statement.text = f"{parts['start']} xcuf_move_alloc{parts['arguments']}"
        add_use(statement, "xcuf_repairs", "xcuf_move_alloc")
        return
    text = statement.text
    calls = re.finditer(rf"(?i){STRING}|(?<![\w%])(call\s*)?({intrinsic}\s*)(?=\()", text)
    for start in reversed([found.end() for found in calls if found[2] and not found[1]]):
        end = start + outline(text[start:]).index(")")
        arguments = (_copied(each, name) for each in split(text[start + 1 : end]))
        text = f"{text[:start]}({', '.join(arguments)}{text[end:]}"
    statement.text = text


def _copied(argument: str, name: str) -> str:
    value = re.sub(r"^\w+\s*=(?!=)\s*", "", argument)
    is_meant = _is_variable(value) and re.search(rf"(?i)\b{name}\b", outline(value))
    return f"{argument.removesuffix(value)}({value})" if is_meant else argument
