"""Reads PTX. It skips a statement that it cannot read, so only code that needs that one fails."""

from __future__ import annotations

import re
import struct
from collections.abc import Callable, Iterator
from typing import TypeVar

from xcuf.compiler.ptx.syntax import (
    Compound,
    Function,
    Instruction,
    Label,
    Module,
    Operand,
    Real,
    Statement,
    Unreadable,
    Unsupported,
    Variable,
)

_T = TypeVar("_T")

_TOKEN = re.compile(
    r"""
    //[^\n]* | /\*.*?\*/ | \.(?:version|target|address_size|file|loc)\b[^\n]*   # Dropped.
    | ( "(?:[^"\\]|\\.)*"
      | [A-Za-z_$%][\w$]*(?:\.\w+(?:::\w+)*)*   # A name, or an opcode with its modifiers.
      | \.\w+
      | \d+\.\d*(?:[eE][-+]?\d+)? | \w+
      | \S )
    """,
    re.S | re.X | re.A,
)
_NAME = re.compile(r"[A-Za-z_$%]")
_NUMBERS: dict[re.Pattern[str], Callable[[str], int | Real]] = {
    re.compile(r"(0[0-7]*)U?"): lambda digits: int(digits, 8),
    re.compile(r"([1-9]\d*|0[xX][\da-fA-F]+|0[bB][01]+)U?"): lambda digits: int(digits, 0),
    re.compile(r"0[fF]([\da-fA-F]{8})"): lambda digits: Real(32, int(digits, 16)),
    re.compile(r"0[dD]([\da-fA-F]{16})"): lambda digits: Real(64, int(digits, 16)),
    re.compile(r"(\d+\.\d*(?:[eE][-+]?\d+)?)"): lambda digits: Real(
        64, int.from_bytes(struct.pack(">d", float(digits)))
    ),
}
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_LINKAGES = (".visible", ".extern", ".weak", ".common")
_SPACES = (".reg", ".param", ".local", ".shared", ".global", ".const")
_WIDTHS = {
    **{f".{kind}{width}": width for kind in "usbf" for width in (8, 16, 32, 64)},
    ".pred": 8,
    ".f16x2": 32,
}
_HINTS = (".pragma", ".callprototype", ".calltargets")
_END = ""


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens: list[str] = [*filter(None, _TOKEN.findall(text)), _END]
        self.position = 0

    @property
    def ahead(self) -> str:
        return self.tokens[self.position]

    def next(self) -> str:
        if (token := self.ahead) == _END:
            raise Unsupported("PTX that ends early")
        self.position += 1
        return token

    def take(self, *choices: str) -> str | None:
        return self.next() if self.ahead in choices else None

    def unexpected(self) -> Unsupported:
        return Unsupported(f"PTX with an unexpected '{self.ahead}'")

    def expect(self, *choices: str) -> str:
        if self.ahead not in choices:
            raise self.unexpected()
        return self.next()

    def name(self) -> str:
        if not _NAME.match(self.ahead):
            raise self.unexpected()
        return self.next()

    def number(self) -> int | Real:
        for pattern, value in _NUMBERS.items():
            if found := pattern.fullmatch(self.ahead):
                self.next()
                return value(found[1])
        raise self.unexpected()

    def integer(self) -> int:
        if isinstance(value := self.number(), Real):
            raise self.unexpected()
        return value

    def until(self, end: str, item: Callable[[], _T]) -> list[_T]:
        """Items with commas between them."""
        items: list[_T] = []
        while not self.take(end):
            if items:
                self.expect(",")
            items.append(item())
        return items

    def skip(self, *ends: str) -> None:
        """To after the first of `ends` that no brace encloses."""
        depth = 0
        while True:
            token = self.next()
            depth += (token == "{") - (token == "}")
            if token in ends and depth <= 0:
                return

    def term(self) -> Operand:
        if bracket := self.take(*_BRACKETS):
            return Compound(bracket, self.until(_BRACKETS[bracket], self.operand))
        if self.take("!"):
            return Compound("!", [self.name()])
        if self.take("-"):
            n = self.number()
            return Real(n.width, n.bits ^ 1 << n.width - 1) if isinstance(n, Real) else -n
        value = self.next() if _NAME.match(self.ahead) else self.number()
        if not self.take("("):
            return value
        inner = self.until(")", self.operand)
        return (
            Compound("generic", inner) if value == "generic" else Compound("mask", [value, *inner])
        )

    def operand(self) -> Operand:
        left = self.term()
        while operator := self.take("+", "|") or (self.ahead == "-" and "+"):
            left = Compound(operator, [left, self.term()])
        return left

    def variables(self, linkage: str | None = None, several: bool = True) -> Iterator[Variable]:
        space, width, alignment = self.expect(*_SPACES)[1:], 0, 1
        while not _NAME.match(self.ahead):
            if self.take(".attribute"):
                self.skip(")")
            elif self.take(".align"):
                alignment = max(alignment, self.integer())
            elif self.take(".ptr"):  # What follows describes the target.
                while not _NAME.match(self.ahead):
                    self.next()
            else:
                width = _WIDTHS[self.expect(*_WIDTHS)]
        if not width:
            raise self.unexpected()
        while True:
            names, count = [self.name()], 1
            if self.take("<"):
                names = [f"{names[0]}{number}" for number in range(self.integer())]
                self.expect(">")
            while self.take("["):
                count *= sum(self.until("]", self.integer))
            values = _elements(self.operand()) if self.take("=") else []
            size = max(count, len(values)) * width // 8
            for name in names:
                yield Variable(name, linkage, space, width, size, alignment, values)
            if not (several and self.take(",")):
                return

    def statements(self) -> list[Statement]:
        """What one statement declares or does."""
        if self.take("{"):
            return [self.scope()]
        if self.ahead in _HINTS:
            self.skip(";")
            return []
        if (linkage := self.take(*_LINKAGES)) or self.ahead in _SPACES:
            declared: list[Statement] = [*self.variables(linkage and linkage[1:])]
            self.expect(";")
            return declared
        guard = self.term() if self.take("@") else None
        name = self.name()
        if self.take(":"):
            return [
                Label(name, self.until(";", self.name) if self.take(".branchtargets") else None)
            ]
        while self.ahead.startswith("."):
            name += self.next()
        return [Instruction(guard, name, self.until(";", self.operand))]

    def scope(self) -> list[Statement]:
        inside: list[Statement] = []
        while not self.take("}"):
            start = self.position
            try:
                inside += self.statements()
            except Unsupported:
                self.position = start
                self.skip(";")
                inside.append(Unreadable(" ".join(self.tokens[start : self.position][:4])))
        return inside

    def parameters(self) -> list[Variable]:
        return (
            self.until(")", lambda: next(self.variables(several=False))) if self.take("(") else []
        )

    def function(self, linkage: str | None) -> Function:
        is_kernel = self.next() == ".entry"
        results, name, parameters = self.parameters(), self.name(), self.parameters()
        if len(results) > 1 or any(each.space != "param" for each in results + parameters):
            raise Unsupported("parameters in registers")
        directives: dict[str, list[int]] = {}
        while self.ahead.startswith("."):
            numbers = directives[self.next()[1:]] = []
            while self.ahead.isdigit() or self.take(","):
                numbers.append(self.integer())
        body = self.scope() if self.expect("{", ";") == "{" else None
        result = next(iter(results), None)
        return Function(name, linkage, is_kernel, result, parameters, directives, body)

    def module(self) -> Module:
        module: Module = []
        while self.ahead != _END:
            start, linkage = self.position, self.take(*_LINKAGES)
            try:
                if self.ahead in (".func", ".entry"):
                    module.append(self.function(linkage and linkage[1:]))
                elif not self.take(";"):
                    module += self.variables(linkage and linkage[1:])
            except Unsupported:  # Such as a section for the debugger, or a texture.
                self.position = start
                self.skip(";", "}")
        return module


def _elements(value: Operand) -> list[Operand]:
    if not (isinstance(value, Compound) and value.operator == "{"):
        return [value]
    if any(isinstance(each, Compound) and each.operator == "{" for each in value.parts):
        raise Unsupported("an initial value of several dimensions")
    return value.parts


def parse(text: str) -> Module:
    return _Parser(text).module()
