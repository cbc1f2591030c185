"""The C statement for each PTX instruction.

A register is an unsigned integer of its width. Each function here takes the modifiers that it
understands, and an instruction that has any left is unsupported: none is ignored by accident.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from xcuf.compiler.ptx.syntax import Unsupported

Value = str | list[str]
"""A C expression. A list stands for a vector, or for the two results in `d|p`."""

_TYPE = re.compile(r"[usb](8|16|32|64)|f(16|32|64)|pred")
_SPACES = ("global", "shared", "local", "const", "param")
_SCOPES = ("cta", "cluster", "gpu", "gl", "sys")
_ORDERINGS = ("volatile", "relaxed", "acquire", "release", "acq_rel", "sc", "cg", "cv", "wt")
_HINT = re.compile(r"sync|aligned|weak|nc|ca|cs|lu|wb|v[248]|L[12]::(?!cache_hint)\w+")
_OWN_SPACE = re.compile(r"(?<=shared)::cta|(?<=param)::\w+")
_ROUNDINGS = {"rz": "FE_TOWARDZERO", "rm": "FE_DOWNWARD", "rp": "FE_UPWARD"}
_TO_WHOLE = {"rni": "rint", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}
_ORDERS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_COMPARISONS = {
    **{name: f"{{0}} {sign} {{1}}" for name, sign in _ORDERS.items()},
    **{f"{name}u": f"isunordered({{0}}, {{1}}) || {{0}} {s} {{1}}" for name, s in _ORDERS.items()},
    "ne": "{0} < {1} || {0} > {1}",
    "nan": "isunordered({0}, {1})",
    "num": "!isunordered({0}, {1})",
    "lo": "{0} < {1}",
    "ls": "{0} <= {1}",
    "hi": "{0} > {1}",
    "hs": "{0} >= {1}",
}

# A key is an opcode without its types, and with its modifiers in alphabetical order. The sources
# are {0}, {1} and so on, as values of the instruction's type, or {raw[0]} as they are. {T} is that
# type, {N} its width, {W} the type of twice the width, and {F} the suffix of C's functions.
_FOR_REALS = {
    "add": "{0} + {1}",
    "sub": "{0} - {1}",
    "mul": "{0} * {1}",
    "div": "{0} / {1}",
    "neg": "-{0}",
    "abs": "fabs{F}({0})",
    "copysign": "copysign{F}({1}, {0})",
    "min": "fmin{F}({0}, {1})",
    "max": "fmax{F}({0}, {1})",
    "min.NaN": "isunordered({0}, {1}) ? NAN : fmin{F}({0}, {1})",
    "max.NaN": "isunordered({0}, {1}) ? NAN : fmax{F}({0}, {1})",
    "fma": "fma{F}({0}, {1}, {2})",
    "mad": "fma{F}({0}, {1}, {2})",
    "rcp": "1 / {0}",
    "sqrt": "sqrt{F}({0})",
    "rsqrt": "1 / sqrt({0})",
    "tanh": "tanh({0})",
    "ex2": "exp2({0})",
    "lg2": "log2({0})",
    "sin": "sin({0})",
    "cos": "cos({0})",
}
_FOR_INTEGERS = {
    "add": "{0} + {1}",
    "sub": "{0} - {1}",
    "neg": "-{0}",
    "abs": "{0} < 0 ? -{0} : {0}",
    "div": "{1} ? ({W}){0} / {1} : -1",
    "rem": "{1} ? ({W}){0} % {1} : -1",
    "and": "{0} & {1}",
    "or": "{0} | {1}",
    "xor": "{0} ^ {1}",
    "not": "~{0}",
    "cnot": "!{0}",
    "lop3": "look_up_bits({0}, {1}, {2}, {3})",
    "min": "{0} < {1} ? {0} : {1}",
    "max": "{0} > {1} ? {0} : {1}",
    "sad": "({0} < {1} ? {1} - {0} : {0} - {1}) + {2}",
    "mul.lo": "{0} * {1}",
    "mul.hi": "({W}){0} * {1} >> {N}",
    "mul.wide": "({W}){0} * {1}",
    "mul24.lo": "(({T})({0} << 8) >> 8) * (({T})({1} << 8) >> 8)",
    "mad.lo": "{0} * {1} + {2}",
    "mad.hi": "(({W}){0} * {1} >> {N}) + {2}",
    "mad.wide": "({W}){0} * {1} + {raw[2]}",
    "shl": "({W}){0} << at_most({raw[1]}, {N})",
    "shr": "({W}){0} >> at_most({raw[1]}, {N})",
    "shf.l.wrap": "((u64){1} << 32 | {0}) << ({2} & 31) >> 32",
    "shf.r.wrap": "((u64){1} << 32 | {0}) >> ({2} & 31)",
    "shf.clamp.l": "((u64){1} << 32 | {0}) << at_most({2}, 32) >> 32",
    "shf.clamp.r": "((u64){1} << 32 | {0}) >> at_most({2}, 32)",
    "bmsk.clamp": "bit_mask({0}, {1})",
    "bmsk.wrap": "bit_mask({0} & 31, {1} & 31)",
    "bfe": "bit_field({0}, (u8){1}, (u8){2}, ({T})-1 < 0)",
    "bfi": "{1} ^ (({1} ^ (u128){0} << at_most((u8){2}, 64)) & bit_mask((u8){2}, (u8){3}))",
    "popc": "__builtin_popcountll({0})",
    "clz": "{N} - 1 - highest_bit({0})",
    "bfind": "highest_bit({0} < 0 ? ~{0} : {0})",
    "bfind.shiftamt": "({0} < 0 ? ~{0} : {0}) ? {N} - 1 - highest_bit({0} < 0 ? ~{0} : {0}) : -1",
    "brev": "reverse_bits({0}) >> (64 - {N})",
    "fns": "find_set_bit({0}, {1}, {2})",
    "prmt": "permute_bytes((u64){1} << 32 | {0}, {2})",
}
_FOR_PREDICATES = {
    "and": "{0} & {1}",
    "or": "{0} | {1}",
    "xor": "{0} ^ {1}",
    "not": "!{0}",
}
_TESTS = {
    "testp.finite": "isfinite({0})",
    "testp.infinite": "isinf({0})",
    "testp.number": "!isnan({0})",
    "testp.notanumber": "isnan({0})",
    "testp.normal": "isnormal({0}) || {0} == 0",
    "testp.subnormal": "fpclassify({0}) == FP_SUBNORMAL",
}
_UPDATES = {
    "exch": "{1}",
    "cas": "{0} == {1} ? {2} : {0}",
    "inc": "{0} >= {1} ? 0 : {0} + 1",
    "dec": "{0} == 0 || {0} > {1} ? {1} : {0} - 1",
    **{name: _FOR_INTEGERS[name] for name in ("add", "and", "or", "xor", "min", "max")},
}
# Whole statements. Their operands are as they are, and start with the destination.
_STATEMENTS = {
    **dict.fromkeys(("ret", "ret.uni"), "return;"),
    "exit": "end_thread();",
    "trap": "trap();",
    **dict.fromkeys(("bra", "bra.uni"), "goto {0};"),
    **dict.fromkeys(("brx.idx", "brx.idx.uni"), "goto *{1}[(u32){0}];"),
    "selp": "{0} = {3} ? {1} : {2};",
    "nanosleep": "(void){0}, yield();",
    **dict.fromkeys(("prefetch.L1.global", "prefetch.L2.global"), "(void)({0});"),
    **dict.fromkeys(("griddepcontrol.wait", "griddepcontrol.launch_dependents"), ";"),
    # Without a count of threads, every barrier is for the whole block.
    **dict.fromkeys(("bar", "barrier"), "(void){0}, barrier(0);"),
    **{f"{name}.popc.red": "{0} = barrier({2});" for name in ("bar", "barrier")},
    **{f"{name}.or.red": "{0} = barrier({2}) != 0;" for name in ("bar", "barrier")},
    **{f"{name}.and.red": "{0} = barrier(!{2}) == 0;" for name in ("bar", "barrier")},
    "bar.warp": "ballot({0}, 0);",
    "activemask": "{0} = active_lanes(__COUNTER__);",
    "vote.ballot": "{0} = ballot({2}, {1} != 0);",
    "vote.any": "{0} = ballot({2}, {1} != 0) != 0;",
    "vote.all": "{0} = ballot({2}, {1} == 0) == 0;",
    "vote.uni": "{0} = match_all({2}, {1} != 0) != 0;",
    "match.any": "{0} = match_any({2}, ({T}){1});",
    **{
        f"redux.{name}": f"{{0}} = OVER_LANES({{2}}, {{T}}, {{1}}, {formula.format('a', 'b')});"
        for name, formula in _UPDATES.items()
        if name in _FOR_INTEGERS
    },
    "cp.async.commit_group": "commit_copies();",
    "cp.async.wait_group": "await_copies({0});",
    "cp.async.wait_all": "commit_copies(), await_copies(0);",
}


class _Form:
    """An instruction, with the modifiers that nothing has taken yet."""

    def __init__(self, opcode: str, operands: Sequence[Value]) -> None:
        self.opcode, self.operands = opcode, operands
        self.name, *words = _OWN_SPACE.sub("", opcode).split(".")
        self.types = [word.replace("b", "u") for word in words if _TYPE.fullmatch(word)]
        self.modifiers = [w for w in words if not (_TYPE.fullmatch(w) or _HINT.fullmatch(w))]

    def require(self, condition: object) -> None:
        if not condition:
            raise Unsupported(f"the instruction {self.opcode}")

    def take(self, choices: Iterable[str]) -> str | None:
        """Removes all of these modifiers, and gives the first."""
        found = [each for each in self.modifiers if each in choices]
        self.modifiers = [each for each in self.modifiers if each not in found]
        return next(iter(found), None)

    def choose(self, table: dict[str, str]) -> str:
        """The entry for a modifier that has to be there."""
        self.require(key := self.take(table))
        return table[key or ""]

    @property
    def key(self) -> str:
        return ".".join([self.name, *sorted(self.modifiers)])

    def look_up(self, table: dict[str, str]) -> str:
        """The entry for the name and all the modifiers."""
        self.require((key := self.key) in table)
        self.modifiers = []
        return table[key]

    def space(self) -> str:
        return f"IN_{self.take(_SPACES) or 'generic'}"

    def scalars(self, first: int = 0, count: int | None = None) -> list[str]:
        """The operands from `first` on."""
        found = [each for each in self.operands[first:] if isinstance(each, str)]
        self.require(first + len(found) == len(self.operands) and count in (None, len(found)))
        return found

    def results(self) -> list[str]:
        """A destination, and the predicate that may go with it."""
        return [*_listed(self.operands[0]), "discarded"][:2]

    def fill(self, template: str, values: Sequence[str], **fields: object) -> str:
        """Another number of operands than the template's would mean something else."""
        self.require(len(values) == _arity(template))
        return template.format(*values, **fields)


@cache
def _arity(template: str) -> int:
    return max(map(int, re.findall(r"\{(?:raw\[)?(\d)", template)), default=-1) + 1


def _listed(operand: Value) -> list[str]:
    return operand if isinstance(operand, list) else [operand]


def _read(type: str, operand: str) -> str:
    if type == "pred":
        return f"({operand} != 0)"
    return f"AS(u{type[1:]}, {type}, {operand})" if type[0] == "f" else f"(({type}){operand})"


def _bits(type: str, value: str) -> str:
    return f"AS({type}, u{type[1:]}, {value})" if type[0] == "f" else f"({type})({value})"


def _flushed(type: str, value: str, flushes: object) -> str:
    return f"FLUSHED(({type})({value}))" if flushes and type == "f32" else value


def _in_floating_point(form: _Form, template: str, **fields: object) -> str:
    """The statement for a formula whose sources have the last type, and its result the first."""
    type, source_type = form.types[0], form.types[-1]
    target, *sources = form.scalars()
    flushes, mode = form.take(["ftz"]), form.take(["rn", "approx", "full", *_ROUNDINGS])
    form.require(not flushes or set(form.types) != {"f16"})
    values = [_flushed(source_type, _read(source_type, each), flushes) for each in sources]
    if mode in _ROUNDINGS:
        formula = form.fill(template, [f"LATE({each})" for each in values], **fields)
        result = f"ROUNDED({_ROUNDINGS[mode]}, ({type})({formula}))"
    else:
        result = form.fill(template, values, **fields)
    if form.take(["sat"]) and type[0] == "f":
        result = f"fmin(fmax(({type})({result}), 0), 1)"
    return f"{target} = {_bits(type, _flushed(type, result, flushes))};"


def _convert(form: _Form) -> str:
    form.require(len(form.types) == 2)
    type, source_type = form.types
    whole = form.take(_TO_WHOLE)
    value = f"{_TO_WHOLE[whole]}({{0}})" if whole else "{0}"
    if type[0] != "f" and (source_type[0] == "f" or "sat" in form.modifiers):
        width = int(type[1:])
        low = f"-((s128)1 << {width - 1})" if type[0] == "s" else "0"
        value = f"CLAMPED({type}, {value}, {low}, {low} + ((s128)1 << {width}) - 1)"
        if source_type[0] == "f":
            for_nan = f"1ull << {width - 1}" if width == 64 or source_type == "f64" else "0"
            value = f"isnan((f64){{0}}) ? {for_nan} : {value}"
    return _in_floating_point(form, value)


def _arithmetic(form: _Form) -> str:
    type, (target, *raw) = form.types[0], form.scalars()
    values = [_read(type, each) for each in raw]
    if type == "pred" or form.name == "testp":
        formula = form.look_up(_FOR_PREDICATES if type == "pred" else _TESTS)
        return f"{target} = ({form.fill(formula, values)}) != 0;"
    if type[0] == "f":
        form.require((key := form.name + ".NaN" * bool(form.take(["NaN"]))) in _FOR_REALS)
        return _in_floating_point(form, _FOR_REALS[key], F="f" * (type == "f32"))
    width = int(type[1:])
    wide = f"{type[0]}{2 * width}"
    result_type = wide if "wide" in form.modifiers else type
    formula = form.fill(form.look_up(_FOR_INTEGERS), values, raw=raw, N=width, T=type, W=wide)
    return f"{target} = {_bits(result_type, formula)};"


def _with_carry(form: _Form) -> str:
    """A subtraction adds the complement, so it sets the flag if it does not borrow. nvcc's
    division of 128 bits reads that flag with `addc`."""
    type, (target, *terms) = form.types[0], form.scalars()
    width = int(type[1:])
    if form.name.startswith("mad"):
        shift = form.choose({"lo": "0", "hi": str(width)})
        product = f"({type[0]}128){_read(type, terms[0])} * {_read(type, terms[1])}"
        terms = [f"({product} >> {shift})", terms[2]]
    is_difference = form.name.startswith("sub")
    left, right = _read(f"u{width}", terms[0]), _read(f"u{width}", "~" * is_difference + terms[1])
    carried = "carry" if form.name.endswith("c") else int(is_difference)
    keep = f"carry = sum >> {width};" * bool(form.take(["cc"]))
    return f"{{ u128 sum = (u128){left} + {right} + {carried}; {target} = sum; {keep} }}"


def _compare(form: _Form) -> str:
    type, sources, flushes = form.types[-1], form.scalars(1), form.take(["ftz"])
    form.require(not flushes or type == "f32")
    values = [_flushed(type, _read(type, each), flushes) for each in sources[:2]]
    holds = form.fill(
        form.choose(_COMPARISONS), [f"(f32){v}" if type == "f16" else v for v in values]
    )
    combine = _FOR_PREDICATES.get(form.take(_FOR_PREDICATES) or "", "{0}")
    others = [_read("pred", each) for each in sources[2:]]
    first, second = (form.fill(combine, [each, *others]) for each in ("holds", "!holds"))
    if form.name == "set":
        kind = form.types[0]
        first = f"({first}) ? {_bits(kind, '1' if kind[0] == 'f' else '-1')} : 0"
    target, opposite = form.results()
    return f"{{ int holds = {holds}, second = {second}; {target} = {first}; {opposite} = second; }}"


def _move(form: _Form) -> str:
    target, source = form.operands
    parts = target if isinstance(target, list) else source
    if isinstance(parts, str):
        return f"{target} = {source};"
    form.require(".v" not in form.opcode)
    width = int(form.types[0][1:]) // len(parts)
    if parts is target:
        return " ".join(f"{part} = {source} >> {width * i};" for i, part in enumerate(parts))
    shifted = (f"(u64)(u{width}){part} << {width * i}" for i, part in enumerate(parts))
    return f"{target} = {' | '.join(shifted)};"


def _access(form: _Form) -> str:
    """A vector is one access, since threads pass a flag together with its data that way. A thread
    that may be polling lets the others run."""
    form.require(len(form.operands) == 2)
    address, values = form.operands if form.name == "st" else reversed(form.operands)
    values, element = _listed(values), form.types[0].replace("f", "u")
    type = f"VECTOR({element}, {len(values)})" if values[1:] else element
    is_ordered = bool(form.take(_ORDERINGS + _SCOPES))
    cell = f"*({'volatile ' * is_ordered}{type} *)at({form.space()}, {address}, sizeof({type}))"
    if form.name == "st":
        code = f"{cell} = ({type}){{{', '.join(values)}}};"
    elif values[1:]:
        code = f"{type} v = {cell}; " + " ".join(f"{r} = v[{i}];" for i, r in enumerate(values))
    else:
        code = f"{values[0]} = {cell};"
    return f"{{ IN_ORDER(); {code} yield(); }}" if is_ordered else f"{{ {code} }}"


def _atomic(form: _Form) -> str:
    form.take([*_ORDERINGS, *_SCOPES, "noftz"])
    type, formula = form.types[0], form.choose(_UPDATES)
    operands = ["discarded"] * (form.name == "red") + [*form.operands]
    targets, address, *sources = operands
    columns = list(zip(*map(_listed, sources), strict=True))
    word = f"u{type[1:]}"
    lines = [f"{word} *cell = at({form.space()}, {address}, {len(columns)} * sizeof *cell), old;"]
    for index, given in enumerate(columns):
        new = form.fill(formula, [_read(type, each) for each in ("old", *given)])
        lines.append(f"UPDATE(&cell[{index}], old, {_bits(type, new)});")
        lines += (f"{each} = old;" for each in _listed(targets)[index : index + 1])
    return f"{{ {' '.join(lines)} yield(); }}"


def _copy(form: _Form) -> str:
    """A fourth operand may ask for zeros in place of some bytes, which is not supported."""
    form.look_up(dict.fromkeys(("cp.async.global.shared", "cp.async.cg.global.shared"), ""))
    target, source, size, *given = form.scalars()
    form.require(not given or given[0] == size)
    return f"copy_async({target}, {source}, {size});"


def _fence(form: _Form) -> str:
    form.take(_ORDERINGS + _SCOPES)
    return "fence();"


def _address(form: _Form) -> str:
    target, address = form.scalars(count=2)
    conversion = "from_generic" if form.take(["to"]) else "to_generic"
    return (
        f"{target} = {conversion if form.name == 'cvta' else 'is_in'}({form.space()}, {address});"
    )


def _shuffle(form: _Form) -> str:
    value, operand, bounds, mask = form.scalars(1, count=4)
    mode = form.choose({each: f"TO_{each}" for each in ("up", "down", "bfly", "idx")})
    target, is_inside = form.results()
    return (
        f"{{ int lane = source_lane({mode}, {operand}, {bounds}); "
        f"{target} = shuffle({mask}, {value}, lane < 0 ? own_lane() : lane); "
        f"{is_inside} = lane >= 0; }}"
    )


def _match(form: _Form) -> str:
    form.require(form.take(["all"]))
    (value, mask), (target, agree) = form.scalars(1, count=2), form.results()
    lanes = f"match_all({mask}, {_read(form.types[0], value)})"
    return f"{{ u32 lanes = {lanes}; {target} = lanes; {agree} = lanes != 0; }}"


_FAMILIES: dict[str, Callable[[_Form], str]] = {
    "cp": _copy,
    "mov": _move,
    "cvt": _convert,
    "shfl": _shuffle,
    "match": _match,
    **dict.fromkeys(("ld", "ldu", "st"), _access),
    **dict.fromkeys(("atom", "red"), _atomic),
    **dict.fromkeys(("membar", "fence"), _fence),
    **dict.fromkeys(("cvta", "isspacep"), _address),
    **dict.fromkeys(("set", "setp"), _compare),
    **dict.fromkeys(("addc", "subc", "madc"), _with_carry),
}


def statement(opcode: str, operands: Sequence[Value]) -> str:
    form = _Form(opcode, operands)
    if form.key in _STATEMENTS:
        return form.fill(form.look_up(_STATEMENTS), form.scalars(), T="".join(form.types[:1]))
    form.require(form.types or form.name in ("cp", "membar", "fence", "isspacep"))
    usual = _with_carry if "cc" in form.modifiers else _arithmetic
    code = _FAMILIES.get(form.name, usual)(form)
    form.require(not form.modifiers)
    return code
