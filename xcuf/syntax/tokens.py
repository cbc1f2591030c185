"""The lowest layer of the parser: xDSL's token helpers, flattened for speed."""

# pyright: reportPrivateUsage=false, reportIncompatibleMethodOverride=false

from __future__ import annotations

from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import StringAttr
from xdsl.parser import AttrParser, Parser, ParserState
from xdsl.utils.lexer import Input
from xdsl.utils.mlir_lexer import MLIRTokenKind as Kind

from xcuf.syntax.lexer import Lexer, Token, unquote
from xcuf.syntax.limits import MAX_NESTING


class TokenParser(Parser):
    """Keeps the interface of xDSL's parser, so that any op's `parse` method works with it."""

    def __init__(self, ctx: Context, text: str, name: str) -> None:
        self.text = text
        self._lexer = Lexer(Input(text, name))
        self._state: Any = ParserState(self._lexer)
        self._depth = 0
        AttrParser.__init__(self, self._state, ctx)

    @property
    def token(self) -> Token:
        return self._state.current_token

    @property
    def pos(self) -> int:
        return self._state.current_token.start

    def advance(self) -> Token:
        """Consumes the current token."""
        state = self._state
        token, state.current_token = state.current_token, self._lexer.lex()
        return token

    def jump_to(self, position: int) -> None:
        self._lexer.pos = position
        self._state.current_token = self._lexer.lex()

    def descend(self) -> None:
        """Enters one level of nesting. The caller lowers `_depth` again."""
        self._depth += 1
        if self._depth > MAX_NESTING:
            self.raise_error(f"nesting is deeper than the limit of {MAX_NESTING} levels")

    def parse_optional_characters(self, text: str) -> Any:
        state = self._state
        if state.current_token.text != text:
            return None
        state.current_token = self._lexer.lex()
        return text

    def parse_characters(self, text: str, context_msg: str = "") -> Any:
        state = self._state
        if state.current_token.text != text:
            self.raise_error(f"expected '{text}'{context_msg}")
        state.current_token = self._lexer.lex()
        return text

    # No two kinds of token share a spelling, so comparing the text is enough.
    parse_optional_punctuation = parse_optional_keyword = parse_optional_characters  # pyright: ignore
    parse_punctuation = parse_keyword = parse_characters  # pyright: ignore

    def parse_optional_str_literal(self) -> str | None:
        return unquote(self.advance().text) if self.token.kind is Kind.STRING_LIT else None

    def parse_optional_identifier(self) -> str | None:
        return self.advance().text if self.token.kind is Kind.BARE_IDENT else None

    def parse_optional_symbol_name(self) -> StringAttr | None:
        if self.token.kind is not Kind.AT_IDENT:
            return None
        name = self.advance().text[1:]
        return StringAttr(unquote(name) if name[0] == '"' else name)

    def parse_optional_number_text(self) -> str | None:
        """A number with its sign, or a boolean, as it is written."""
        sign = self.parse_optional_characters("-") or ""
        token = self.token
        if token.kind in (Kind.INTEGER_LIT, Kind.FLOAT_LIT):
            return sign + self.advance().text
        if sign:
            self.raise_error("expected a number after '-'")
        return self.advance().text if token.text in ("true", "false") else None
