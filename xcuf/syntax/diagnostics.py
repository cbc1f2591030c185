"""Located errors, shown as `file:line:col: error: message` with the line and a caret."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from xdsl.dialects.builtin import CallSiteLoc, FileLineColLoc, FusedLoc, NameLoc
from xdsl.ir import Attribute, Operation
from xdsl.utils.exceptions import DiagnosticException

from xcuf.syntax.attributes import FileLineColRange

# Flang prints lines of several megabytes. An excerpt shows this much on each side of the caret.
_EXCERPT_RADIUS = 120
_MESSAGE_LIMIT = 2000


class Position(NamedTuple):
    """A place in a file. Lines and columns count from 1."""

    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


def position_of(location: Attribute) -> Position | None:
    """The first file position inside a location attribute."""
    match location:
        case FileLineColLoc() | FileLineColRange():
            return Position(location.filename.data, location.line.data, location.column.data)
        case NameLoc():
            return position_of(location.location)
        case CallSiteLoc():
            return position_of(location.callee) or position_of(location.caller)
        case FusedLoc():
            parts: tuple[Attribute, ...] = location.locations.data  # pyright: ignore
            return next(filter(None, map(position_of, parts)), None)
        case _:
            return None


def position_of_op(op: Operation | None) -> Position | None:
    """Where `op` comes from, or else the nearest op around it that says."""
    while op is not None:
        if position := position_of(op.location):
            return position
        op = op.parent_op()
    return None


class XcufError(DiagnosticException):
    """Input that cannot be read, does not verify, or cannot be lowered."""

    def __init__(
        self, message: str, position: Position | None = None, source_line: str | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.position = position
        self.source_line = source_line

    def __str__(self) -> str:
        return self.render()

    def render(self, sources: Mapping[str, str] | None = None) -> str:
        """The full diagnostic. `sources` holds the text of files that are not on disk."""
        message = self.message
        if len(message) > _MESSAGE_LIMIT:
            message = message[:_MESSAGE_LIMIT] + "..."
        if self.position is None:
            return f"error: {message}"
        line = self.source_line
        if line is None:
            line = _source_line(self.position, sources or {})
        head = f"{self.position}: error: {message}"
        return f"{head}\n{_excerpt(line, self.position.column)}" if line else head


def error_at(op: Operation, message: str) -> XcufError:
    """An error at the op's location."""
    return XcufError(message, position_of_op(op))


def op_error(op: Operation, message: str) -> XcufError:
    """An error about the op itself, which reads `'name' op message`."""
    return error_at(op, f"'{op.name}' op {message}")


def blame(error: Exception, op: Operation) -> None:
    """Records the op that a pattern was at when it raised `error`. The innermost one stays."""
    vars(error).setdefault("position", position_of_op(op))


def as_diagnostic(error: Exception) -> XcufError:
    """What a command line shows for any exception of a pass, in place of a traceback."""
    if isinstance(error, XcufError):
        return error
    position = vars(error).get("position")
    if isinstance(error, DiagnosticException):
        return XcufError(str(error), position)
    return XcufError(f"internal error: {error!r}", position)


def read_source(path: Path) -> str:
    """The text of a file, without a BOM. Bytes that are not UTF-8 survive as surrogates."""
    return path.read_text(encoding="utf-8-sig", errors="surrogateescape")


def _source_line(position: Position, sources: Mapping[str, str]) -> str | None:
    text = sources.get(position.file)
    if text is None:
        try:
            path = Path(position.file)
            text = read_source(path) if path.is_file() else ""
        except (OSError, ValueError):
            return None
    lines = text.split("\n", min(position.line, len(text) + 1))
    return lines[position.line - 1] if 0 < position.line <= len(lines) else None


def _excerpt(line: str, column: int) -> str:
    line = line.rstrip("\r")
    caret = min(max(column - 1, 0), len(line))
    start, end = max(caret - _EXCERPT_RADIUS, 0), caret + _EXCERPT_RADIUS
    before = ("..." if start else "") + line[start:caret]
    after = line[caret:end] + ("..." if end < len(line) else "")
    shown = "".join(c if c.isprintable() or c == "\t" else "?" for c in before + after)
    padding = "".join(c if c == "\t" else " " for c in before)
    return f"{shown}\n{padding}^"
