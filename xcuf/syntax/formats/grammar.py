"""Reads the text of an assembly format into elements."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import SymbolNameConstraint, UnitAttr
from xdsl.ir import Attribute, BuiltinAttribute
from xdsl.irdl import (
    AnyAttr,
    OptionalDef,
    RangeLengthConstraint,
    RangeOf,
    RangeVarConstraint,
    SingleBlockRegionDef,
    VariadicDef,
)
from xdsl.traits import SingleBlockImplicitTerminator
from xdsl.utils.exceptions import PyRDLOpDefinitionError

from xcuf.syntax.constraints import SYMBOL_NAME, Spelled, Stripped
from xcuf.syntax.custom import OPERAND_SEGMENTS
from xcuf.syntax.formats import elements as el
from xcuf.syntax.formats.elements import Arity, Element

if TYPE_CHECKING:
    from xcuf.syntax.op import OpSyntax

_TOKEN = re.compile(r"`[^`]*`|\$?[\w-]+|\S")
_DICTIONARIES = ("attr-dict", "attr-dict-with-keyword", "prop-dict")


def arity_of(definition: object) -> Arity:
    if isinstance(definition, OptionalDef):
        return Arity.OPTIONAL
    return Arity.MANY if isinstance(definition, VariadicDef) else Arity.ONE


def element_constraint(definition: Any) -> Any:
    """The constraint on each type of an operand or result."""
    constraint = definition.constr
    while isinstance(constraint, RangeLengthConstraint | RangeVarConstraint):
        constraint = constraint.constraint
    return constraint.constr if isinstance(constraint, RangeOf) else AnyAttr()


def _only_class(constraint: Any) -> type[Attribute] | None:
    bases = constraint.get_bases()
    return next(iter(bases)) if bases and len(bases) == 1 else None


class FormatReader:
    def __init__(self, syntax: OpSyntax) -> None:
        self.syntax = syntax
        self.definition = syntax.cls.get_irdl_definition()
        self.tokens = _TOKEN.findall(syntax.assembly_format or "")[::-1]
        self.shown = {OPERAND_SEGMENTS, "resultSegmentSizes"}
        self.entries = self.definition.attributes | self.definition.properties
        declared = {name: entry.default_value for name, entry in self.entries.items()}
        self.defaults = {n: v for n, v in declared.items() if v is not None} | {**syntax.defaults}

    def read(self) -> list[Element]:
        elements, _ = self._sequence()
        if self.tokens:
            raise self._error(f"unexpected '{self.tokens[-1]}'")
        dictionaries = [element for element in elements if isinstance(element, el.Dictionary)]
        for dictionary in dictionaries:
            dictionary.skips_properties = len(dictionaries) > 1
        _Spacer().space(elements)
        return elements

    def _error(self, message: str) -> PyRDLOpDefinitionError:
        return PyRDLOpDefinitionError(f"in the format of '{self.definition.name}': {message}")

    def _accept(self, token: str) -> bool:
        return bool(self.tokens and self.tokens[-1] == token and self.tokens.pop())

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            raise self._error(f"expected '{token}'")

    def _sequence(self) -> tuple[list[Element], Element | None]:
        elements: list[Element] = []
        anchor = None
        while self.tokens and self.tokens[-1] not in (")", "|"):
            elements.append(self._element())
            if self._accept("^"):
                anchor = elements[-1]
        return elements, anchor

    def _element(self) -> Any:
        token = self.tokens.pop()
        if token[0] == "`":
            return el.Literal(token[1:-1].replace("\\n", "\n"))
        if token[0] == "$":
            return self._variable(token[1:])
        if token == "(":
            return self._optional_group()
        if token in _DICTIONARIES:
            return el.Dictionary(token, self.shown, self.defaults)
        if token in ("operands", "results"):
            return el.Values(token, Arity.MANY)
        if token == "regions":
            return self._regions(token, Arity.MANY, False)
        if token == "successors":
            return el.Successors(token, Arity.MANY)
        if token == "custom":
            return self._custom()
        self._expect("(")
        element = self._directive(token)
        self._expect(")")
        return element

    def _directive(self, name: str) -> Element:
        if name == "type":
            return self._types_of(self._element())
        if name == "functional-type":
            inputs = self._types_of(self._element())
            self._expect(",")
            return el.FunctionalType(inputs, self._types_of(self._element()))
        if name == "oilist":
            clauses = [self._sequence()[0]]
            while self._accept("|"):
                clauses.append(self._sequence()[0])
            return el.Clauses(clauses)
        element = self._element()
        if name == "qualified":
            if isinstance(element, el.Property) and isinstance(element.spelling, Stripped):
                element.spelling = None
        elif name == "stripped":
            values = dict(self.definition.operands) | dict(self.definition.results)
            element.stripped_class = _only_class(element_constraint(values[element.name]))
        else:
            raise self._error(f"unknown directive '{name}'")
        return element

    def _types_of(self, values: Element) -> el.TypesOf:
        if not isinstance(values, el.Values):
            raise self._error("only operands and results have types")
        return el.TypesOf(values.name, values.arity)

    def _variable(self, name: str) -> Element:
        definition = self.definition
        if found := (dict(definition.operands) | dict(definition.results)).get(name):
            return el.Values(name, arity_of(found))
        if found := dict(definition.regions).get(name):
            return self._regions(name, arity_of(found), isinstance(found, SingleBlockRegionDef))
        if found := dict(definition.successors).get(name):
            return el.Successors(name, arity_of(found))
        name = definition.accessor_names.get(name, (name,))[0]
        if (entry := self.entries.get(name)) is None:
            raise self._error(f"unknown variable '${name}'")
        self.shown.add(name)
        default = self.defaults.get(name)
        arity = arity_of(entry) if default is None else Arity.OPTIONAL
        cls = _only_class(entry.constr)
        if cls is UnitAttr:
            return el.Flag(name, arity, None, None)
        spelling = self.syntax.spellings.get(name, entry.constr)
        if isinstance(spelling, SymbolNameConstraint):
            spelling = SYMBOL_NAME
        elif not isinstance(spelling, Spelled):
            spelling = Stripped(cls) if cls and not issubclass(cls, BuiltinAttribute) else None
        return el.Property(name, arity, spelling, default)

    def _regions(self, name: str, arity: Arity, needs_block: bool) -> Element:
        regions = el.Regions(name, arity)
        regions.needs_block = needs_block
        if trait := self.syntax.cls.get_trait(SingleBlockImplicitTerminator):
            regions.implicit_terminator = trait.op_type
        return regions

    def _optional_group(self) -> Element:
        then, anchor = self._sequence()
        otherwise: list[Element] = []
        self._expect(")")
        if self._accept(":"):
            self._expect("(")
            otherwise, else_anchor = self._sequence()
            anchor = anchor or else_anchor
            self._expect(")")
        self._expect("?")
        if anchor is None:
            raise self._error("an optional group needs an anchor")
        return el.OptionalGroup(then, anchor, otherwise)

    def _custom(self) -> Element:
        self._expect("<")
        name = self.tokens.pop()
        self._expect(">")
        self._expect("(")
        arguments: list[tuple[el.Variable, bool]] = []
        while not self._accept(")"):
            if is_reference := self._accept("ref"):
                self._expect("(")
            arguments.append((self._element(), is_reference))
            if is_reference:
                self._expect(")")
            self._accept(",")
        for directive in self.syntax.custom_directives:
            if directive.__name__ == name:
                return el.Custom(directive, arguments)
        raise self._error(f"'{name}' is not in custom_directives")


class _Spacer:
    """Decides where spaces go, by the rules of mlir-tblgen."""

    def __init__(self) -> None:
        self.wants_space = True
        self.after_punctuation = False

    def space(self, elements: Iterable[Element]) -> None:
        for element in elements:
            if isinstance(element, el.Literal):
                self._literal(element)
            elif isinstance(element, el.OptionalGroup):
                self.space(element.then + element.otherwise)
            elif isinstance(element, el.Clauses):
                for clause in element.clauses:
                    self.space(clause)
            elif isinstance(element, el.Dictionary):
                self.after_punctuation = False
            elif not isinstance(element, el.Flag):
                element.space = " " * (self.wants_space or not self.after_punctuation)
                self.wants_space, self.after_punctuation = True, False

    def _literal(self, literal: el.Literal) -> None:
        text = literal.text
        if text == "\n":
            return
        if not text.strip():
            self.wants_space, self.after_punctuation = False, not text
            return
        attaches = text in tuple(">)}]," if self.after_punctuation else "<>(){}[],")
        literal.space = " " * (self.wants_space and not attaches)
        self.wants_space = text not in tuple("<({[")
        self.after_punctuation = not (text[0].isalpha() or text[0] == "_")
