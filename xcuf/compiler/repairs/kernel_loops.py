"""Repairs of `!$cuf kernel do` and of the loops under it."""

from __future__ import annotations

import re

from xcuf.compiler.repairs.declarations import add_use
from xcuf.compiler.repairs.listing import PARENTHESES, Statement, split

_DIRECTIVE = (
    rf"(?P<start>!\$cuf\s*kernel\s*do)\s*(?P<count>{PARENTHESES})?"
    r"(?P<rest>\s*(?:<<<(?P<launch>.*)>>>)?.*)"
)
# A kernel loop finds its reductions and its shared variables without being told.
_CONCURRENT = (
    rf"(?P<name>(?:\w+\s*:\s*)?)do[\s,]*concurrent\s*(?P<header>{PARENTHESES})"
    rf"(?:\s*(?:reduce|shared|default)\s*{PARENTHESES})*$"
)
_JUMP = (
    rf"(?P<guard>(?:if\s*{PARENTHESES}\s*)?)(?:(?P<verb>cycle|exit)\s*(?P<name>\w*)"
    r"|go\s*to\s*(?P<label>\d+))$"
)
_HIGHEST_LABEL = 99999


def widen_stream(directive: Statement) -> None:
    """Flang does not convert a stream such as `0` to the kind that it needs."""
    if (parts := directive.match(_DIRECTIVE)) and len(split(parts["launch"])) > 2:
        directive.text = directive.text.replace(">>>", "+0_8>>>")


def unfold_concurrent(loop: Statement) -> None:
    """Makes a nest of DO loops. Flang ignores a mask, and gives the indices the wrong type."""
    directive, parts = loop.previous, loop.match(_CONCURRENT)
    given = directive and directive.match(_DIRECTIVE)
    if not (directive and given and parts and loop.body and loop.body[-1].is_a(r"end\s*do")):
        return
    header, end = parts["header"][1:-1], loop.body[-1]
    typed = re.match(r"(?i)\s*(integer[^:]*)::", header)
    controls = split(header[typed.end() if typed else 0 :])
    ranges = [found for each in controls if (found := re.match(r"([\w$]+)\s*=([^=].*)", each))]
    directive.text = f"{given['start']}({len(ranges)}){given['rest']}"
    *outer, innermost = (f"do {each[1]} = {', '.join(split(each[2], ':'))}" for each in ranges)
    loop.before += outer
    loop.text = parts["name"] + innermost
    end.after += ["end do"] * len(outer)
    for mask in controls[len(ranges) :]:
        loop.after.append(f"if ({mask}) then")
        end.before.append("end if")
    if typed and directive.previous:
        directive.previous.after += ["block", f"{typed[1]} :: {', '.join(r[1] for r in ranges)}"]
        end.after.append("end block")


def _loops_within_a_thread(jump: Statement) -> list[Statement]:
    """The loops around `jump` from the inside out, up to the first that the directive maps."""
    loops = [each for each in jump.ancestors() if each.kind == "do"]
    for depth, loop in enumerate(loops):
        if loop.previous and (parts := loop.previous.match(_DIRECTIVE)):
            count = parts["count"][1:-1].strip() or "1"
            return loops[: depth + 2 - int(count)] if count.isdigit() else []
    return []


def _label_after(statement: Statement) -> str:
    scope = statement.scope or statement
    taken = set(re.findall(r"\d{5}", "\n".join(map(str, scope.walk()))))
    label = next(str(n) for n in range(_HIGHEST_LABEL, 0, -1) if str(n) not in taken)
    statement.after.append(f"{label} continue")
    return label


def _destination(parts: dict[str, str], loops: list[Statement]) -> str | None:
    """The label to jump to. None if the jump would leave the iteration."""
    if label := parts["label"]:
        inside = (each.label for each in loops[-1].walk() if each is not loops[-1])
        return label if label in inside else None
    name = rf"{parts['name']}\s*:" if parts["name"] else ""
    loop = next((each for each in loops if each.is_a(name)), None)
    if loop is None or not (end := loop.body[-1]).is_a(r"end\s*do") or end.previous is None:
        return None
    if parts["verb"].lower() == "cycle":
        return _label_after(end.previous)
    return None if loop is loops[-1] else _label_after(end)


def jump_by_call(jump: Statement) -> None:
    """The one branch that Flang allows in a kernel loop is an alternate return."""
    parts, loops = jump.match(_JUMP), _loops_within_a_thread(jump)
    if parts and loops and (label := _destination(parts, loops)):
        jump.text = f"{parts['guard']}call xcuf_jump(*{label})"
        add_use(jump, "xcuf_repairs", "xcuf_jump")
