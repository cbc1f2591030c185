"""Links modules of PTX, and writes their functions as C. A subclass places the variables.

No name of the PTX gets into the C, other than inside a string. What cannot be translated becomes a
call of `unsupported`, which ends the program only if a thread gets there.
"""

from __future__ import annotations

import itertools
import os
import struct
from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Iterator, Sequence

from xcuf.compiler.ptx.instructions import Value, statement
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

Scope = ChainMap[str, str]
"""The C expression for each name."""

C_FLAGS = (
    *("-std=gnu11", "-fPIC", "-w", "-fwrapv", "-fno-strict-aliasing"),
    *("-ffp-contract=off", "-fno-math-errno"),
)
"""What the translated code relies on."""

_SYSTEM_CALLS = ("vprintf", "malloc", "free", "__assertfail")
_OWN_BIT = "(1u << own_lane())"
_PREDEFINED = {
    **{
        f"%{name}.{axis}": f"special(R_{name}, {number})"
        for name in ("tid", "ntid", "ctaid", "nctaid")
        for number, axis in enumerate("xyz")
    },
    **{f"%{name}": f"special(R_{name}, 0)" for name in ("warpid", "envreg1", "envreg2")},
    **dict.fromkeys(("%clock", "%clock64", "%globaltimer"), "special(R_clock, 0)"),
    "%dynamic_smem_size": "special(R_dynamic_smem_size, 0)",
    "%laneid": "own_lane()",
    "%lanemask_eq": _OWN_BIT,
    "%lanemask_lt": f"({_OWN_BIT} - 1)",
    "%lanemask_le": f"(2 * {_OWN_BIT} - 1)",
    "%lanemask_gt": f"(-2 * {_OWN_BIT})",
    "%lanemask_ge": f"(-{_OWN_BIT})",
    "WARP_SZ": "32",
    "_": "discarded",
}
_REAL_FORMATS = {32: ">f", 64: ">d"}


def c_string(text: str) -> str:
    plain = b" .,:;%+-_/()'"
    escaped = (
        chr(byte) if bytes([byte]).isalnum() or byte in plain else f"\\{byte:03o}"
        for byte in os.fsencode(text)
    )
    return f'"{"".join(escaped)}"'


def _unsupported(what: object) -> str:
    return f"unsupported({c_string(str(what))});"


def _is_defined(item: Variable | Function) -> bool:
    if isinstance(item, Function):
        return item.body is not None
    return item.linkage != "extern" or (item.space == "shared" and not item.size)


def _literal(value: int | Real, width: int | None) -> str:
    """A real takes the `width` of the reals that it is used with."""
    if isinstance(value, int):
        return f"{value % 2**64:#x}ull"
    if width in _REAL_FORMATS and width != value.width:
        [number] = struct.unpack(_REAL_FORMATS[value.width], value.bits.to_bytes(value.width // 8))
        return f"AS(f{width}, u{width}, AS(u64, f64, 0x{struct.pack('>d', number).hex()}ull))"
    return f"{value.bits:#x}ull"


class Translation(ABC):
    def __init__(self) -> None:
        self.declarations: list[str] = []
        self.definitions: list[str] = []
        self.initialization: list[str] = []
        """Statements that have to run once, after the variables are in place."""
        self.predefined = dict(_PREDEFINED)
        self.addresses: dict[Variable | Function, str] = {}
        """The expression for each definition of a module."""
        self.exported: dict[str, Variable | Function] = {}
        self._numbers = itertools.count()

    @abstractmethod
    def place(self, variable: Variable) -> str:
        """Makes room for a global, constant or shared variable. Gives its address in that space."""

    def missing(self, function: Function) -> str:
        """The body of a function that no module defines."""
        if function.name in _SYSTEM_CALLS:
            return f"ptx_{function.name}(parameters, result);"
        return self.without_ptx(function.name)

    def without_ptx(self, name: str) -> str:
        return _unsupported(f"a call of {name}, for which it has no PTX")

    def statement(self, opcode: str, operands: Sequence[Value]) -> str:
        return statement(opcode, operands)

    def new_name(self) -> str:
        return f"n{next(self._numbers)}"

    def link(self, modules: Sequence[Module]) -> list[Scope]:
        """Translates them, and gives the names of each. Of several definitions the first counts."""
        for item in filter(_is_defined, itertools.chain(*modules)):
            if not item.linkage or self.exported.setdefault(item.name, item) is item:
                is_function = isinstance(item, Function)
                self.addresses[item] = self._declare(item) if is_function else self.place(item)
        scopes = [self._scope(module) for module in modules]
        for module, scope in zip(modules, scopes, strict=True):
            for item in filter(self.addresses.__contains__, module):
                if isinstance(item, Function):
                    self.definitions += self._function(item, scope)
                else:
                    self._initialize(item, scope)
        return scopes

    def _declare(self, function: Function) -> str:
        name = self.new_name()
        self.declarations.append(f"static {'entry' if function.is_kernel else 'procedure'} {name};")
        return name

    def _scope(self, module: Module) -> Scope:
        names = {item.name: self.addresses[item] for item in module if item in self.addresses}
        for item in (each for each in module if each.name not in names):
            if item.linkage and item.name in self.exported:
                names[item.name] = self.addresses[self.exported[item.name]]
            elif isinstance(item, Function) and not item.is_kernel:
                name = names[item.name] = self._declare(item)
                self.definitions.append(f"{_heading(item, name)} {{ {self.missing(item)} }}")
        return ChainMap({name: f"(u64){each}" for name, each in names.items()}, self.predefined)

    def _initialize(self, variable: Variable, scope: Scope) -> None:
        if not variable.values:
            return
        values = ", ".join(self._scalar(each, scope, variable.width) for each in variable.values)
        is_constant = all(isinstance(each, int) for each in variable.values)
        self.initialization.append(
            f"{{ {'static const ' * is_constant}u{variable.width} values[] = {{{values}}};"
            f"fill(IN_{variable.space}, {scope[variable.name]}, values, sizeof values); }}"
        )

    def _scalar(self, operand: Operand, scope: Scope, width: int | None = None) -> str:
        match operand:
            case str() if operand in scope:
                return scope[operand]
            case int() | Real():
                return _literal(operand, width)
            case Compound("!", [inner]):
                return f"(!{self._scalar(inner, scope)})"
            case Compound("[" | "generic", [inner]):
                return self._scalar(inner, scope)
            case Compound("+", parts):
                return f"({' + '.join(self._scalar(each, scope) for each in parts)})"
            case Compound("mask", [int(mask), inner]):  # One byte of an address.
                return f"({self._scalar(inner, scope)} >> {mask.bit_length() - 8})"
            case str():
                raise Unsupported(f"code that uses {operand}")
            case _:
                raise Unsupported("an operand such as a texture's")

    def _value(self, operand: Operand, scope: Scope, width: int | None) -> Value:
        if isinstance(operand, Compound) and operand.operator in "{(|":
            return [self._scalar(each, scope, width) for each in operand.parts]
        return self._scalar(operand, scope, width)

    def _buffer(self, variable: Variable, scope: Scope) -> str:
        """Declares a parameter or a local variable."""
        name = self.new_name()
        scope[variable.name] = f"from_generic(IN_{variable.space}, (u64){name})"
        return f"BUFFER({name}, {max(variable.alignment, 16)}, {variable.size});"

    def _function(self, function: Function, outer: Scope) -> Iterator[str]:
        scope = outer.new_child()
        yield f"{_heading(function, self.addresses[function])} {{ u64 carry, discarded;"
        for number, each in enumerate(function.parameters):
            yield self._buffer(each, scope)
            yield f"memcpy((void *){scope[each.name]}, parameters[{number}], {each.size});"
        if function.result:
            scope[function.result.name] = "(u64)result"
        yield from self._block(function.body or [], scope, function)
        yield "}"

    def _block(self, body: Sequence[Statement], outer: Scope, function: Function) -> Iterator[str]:
        scope = outer.new_child({s.name: self.new_name() for s in body if isinstance(s, Label)})
        yield "{"
        for each in body:
            match each:
                case Instruction():
                    yield self._instruction(each, scope, function)
                case Variable(space="reg"):
                    scope[each.name] = self.new_name()
                    yield f"u{each.width} {scope[each.name]};"
                case Variable(space="local" | "param"):
                    yield self._buffer(each, scope)
                case Variable():
                    scope[each.name] = f"(u64){self.place(each)}"
                    self._initialize(each, scope)
                case Label(name, None):
                    yield f"{scope[name]}:;"
                case Label(name, targets):
                    labels = ", ".join(f"&&{self._scalar(one, scope)}" for one in targets or ())
                    yield f"static void *{scope[name]}[] = {{{labels}}};"
                case Unreadable(start):
                    yield _unsupported(f"the statement '{start} ...'")
                case _:
                    yield from self._block(each, scope, function)
        yield "}"

    def _instruction(self, instruction: Instruction, scope: Scope, function: Function) -> str:
        guard, opcode, operands = instruction
        width = {"f32": 32, "f64": 64}.get(opcode.rpartition(".")[2])
        try:
            values = [self._value(each, scope, width) for each in operands]
            if opcode in ("call", "call.uni"):
                code = _call(values)
            else:
                is_return = opcode == "exit" and function.is_kernel
                code = self.statement("ret" if is_return else opcode, values)
        except Unsupported as problem:
            code = _unsupported(problem)
        except (IndexError, ValueError):
            code = _unsupported(f"the instruction {opcode} with these operands")
        return f"if ({self._scalar(guard, scope)}) {{ {code} }}" if guard else code


def _heading(function: Function, name: str) -> str:
    return f"static void {name}(void **parameters{', void *result' * (not function.is_kernel)})"


def _call(operands: list[Value]) -> str:
    """`(result), callee, (arguments), prototype`, of which only the callee has to be there."""
    result, callee, *rest = operands if isinstance(operands[0], list) else [["0"], *operands]
    arguments = rest[0] if rest and isinstance(rest[0], list) else []
    pointers = ", ".join(f"(void *){each}" for each in [*arguments, "0"])
    return f"((procedure *){callee})((void *[]){{{pointers}}}, (void *){result[0]});"
