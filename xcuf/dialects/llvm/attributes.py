"""The attributes that most modules in the llvm dialect use, and the spellings of its enums."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import StrEnum, auto
from functools import cache, partial
from typing import Any, ClassVar, Self

from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, StringAttr, i32, i64
from xdsl.ir import Attribute, Data
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException

from xcuf.dialects.llvm.types import Singleton
from xcuf.syntax.constraints import IntegerEnum, IntegerOf
from xcuf.syntax.enums import FlagsAttr
from xcuf.syntax.hooks import next_token
from xcuf.syntax.lexer import is_bare_identifier
from xcuf.syntax.struct_attr import BOOLEAN, UNSIGNED, Field, StructAttr, attribute, keyword


class ChoiceAttr(Data[str]):
    """`#llvm.name<keyword>`, built from the keyword. The first of `KEYWORDS` is the default."""

    KEYWORDS: ClassVar[Sequence[str]]

    def verify(self) -> None:
        if self.data not in self.KEYWORDS:
            raise VerifyException(f"expected one of {', '.join(self.KEYWORDS)}")

    @classmethod
    @cache
    def of(cls, keyword: str) -> Any:
        return cls(keyword)

    @classmethod
    def parse_keyword(cls, parser: AttrParser) -> Self:
        """Reads a bare keyword if there is one, and else gives the default."""
        return cls.of(parser.parse_optional_keyword_in(cls.KEYWORDS) or cls.KEYWORDS[0])

    def print_keyword(self, printer: Printer) -> None:
        """Prints a space and the keyword, unless it is the default."""
        if self.data != self.KEYWORDS[0]:
            printer.print_string(f" {self.data}")

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> str:
        with parser.in_angle_brackets():
            if next_token(parser).strip('"') not in cls.KEYWORDS:
                parser.raise_error(f"expected one of {', '.join(cls.KEYWORDS)}")
            return parser.parse_identifier_or_str_literal()

    def print_parameter(self, printer: Printer) -> None:
        is_bare = is_bare_identifier(self.data)
        printer.print_string(f"<{self.data}>" if is_bare else f'<"{self.data}">')


_LINKAGES = """
    external available_externally linkonce linkonce_odr weak weak_odr appending internal private
    extern_weak common
"""
_CALLING_CONVENTIONS = """
    ccc fastcc coldcc cc_10 cc_11 anyregcc preserve_mostcc preserve_allcc swiftcc
    cxx_fast_tlscc tailcc cfguard_checkcc swifttailcc x86_stdcallcc x86_fastcallcc arm_apcscc
    arm_aapcscc arm_aapcs_vfpcc msp430_intrcc x86_thiscallcc ptx_kernelcc ptx_devicecc
    spir_funccc spir_kernelcc intel_ocl_bicc x86_64_sysvcc win64cc x86_vectorcallcc hhvmcc
    hhvm_ccc x86_intrcc avr_intrcc avr_builtincc amdgpu_vscc amdgpu_gscc amdgpu_cscc
    amdgpu_kernelcc x86_regcallcc amdgpu_hscc msp430_builtincc amdgpu_lscc amdgpu_escc
    aarch64_vectorcallcc aarch64_sve_vectorcallcc wasm_emscripten_invokecc amdgpu_gfxcc
    m68k_intrcc
"""


@irdl_attr_definition
class LinkageAttr(ChoiceAttr):
    """How the linker treats a symbol."""

    name = "llvm.linkage"
    KEYWORDS = _LINKAGES.split()


@irdl_attr_definition
class CConvAttr(ChoiceAttr):
    """A calling convention."""

    name = "llvm.cconv"
    KEYWORDS = _CALLING_CONVENTIONS.split()


@irdl_attr_definition
class TailCallKindAttr(ChoiceAttr):
    """Whether a call may, must or must not reuse the caller's frame."""

    name = "llvm.tailcallkind"
    KEYWORDS = ("none", "tail", "musttail", "notail")


@irdl_attr_definition
class FramePointerKindAttr(ChoiceAttr):
    """Which functions keep a frame pointer."""

    name = "llvm.framePointerKind"
    KEYWORDS = ("none", "non-leaf", "all", "reserved", "non-leaf-no-reserve")


@irdl_attr_definition
class UWTableKindAttr(ChoiceAttr):
    """The kind of unwind table that a function gets."""

    name = "llvm.uwtableKind"
    KEYWORDS = ("none", "sync", "async")


class FastMathFlag(StrEnum):
    NNAN = auto()
    NINF = auto()
    NSZ = auto()
    ARCP = auto()
    CONTRACT = auto()
    AFN = auto()
    REASSOC = auto()


@irdl_attr_definition
class FastMathAttr(FlagsAttr[FastMathFlag]):
    """The liberties that the optimiser may take with floating-point arithmetic."""

    name = "llvm.fastmath"
    GROUPS = {"fast": frozenset(FastMathFlag)}


@cache
def _fastmath_attr(flags: tuple[str, ...]) -> FastMathAttr:
    groups = (FastMathAttr.GROUPS.get(flag) or [FastMathFlag(flag)] for flag in flags)
    return FastMathAttr.of(*(flag for group in groups for flag in group))


def fastmath_attr(flags: Iterable[str] = ()) -> FastMathAttr:
    """From keywords such as `contract` or `fast`, or from the members of any dialect's enum."""
    return _fastmath_attr(tuple(flags))


@irdl_attr_definition(init=False)
class ZeroAttr(Singleton):
    """The value of any type whose bits are all zero."""

    name = "llvm.zero"


@irdl_attr_definition(init=False)
class UndefAttr(Singleton):
    """An unspecified value of any type."""

    name = "llvm.undef"


@irdl_attr_definition(init=False)
class PoisonAttr(Singleton):
    """The poison value of any type."""

    name = "llvm.poison"


_ACCESS = Field(keyword(("none", "read", "write", "readwrite")))


@irdl_attr_definition(init=False)
class MemoryEffectsAttr(StructAttr):
    """What a function may do to each kind of memory."""

    name = "llvm.memory_effects"
    FIELDS = dict.fromkeys(
        ("other", "argMem", "inaccessibleMem", "errnoMem", "targetMem0", "targetMem1"), _ACCESS
    )


@irdl_attr_definition(init=False)
class VScaleRangeAttr(StructAttr):
    """The bounds on the length of scalable vectors."""

    name = "llvm.vscale_range"
    FIELDS = dict.fromkeys(("minRange", "maxRange"), Field(attribute(IntegerAttr)))


@irdl_attr_definition(init=False)
class DereferenceableAttr(StructAttr):
    """How many bytes can be read through a pointer."""

    name = "llvm.dereferenceable"
    FIELDS = {"bytes": Field(UNSIGNED), "mayBeNull": Field(BOOLEAN, False)}


@irdl_attr_definition
class TargetFeaturesAttr(Data[tuple[str, ...]]):
    """Processor features that are switched on (`+name`) or off (`-name`)."""

    name = "llvm.target_features"

    def verify(self) -> None:
        for feature in self.data:
            if not feature.startswith(("+", "-")):
                raise VerifyException("target features must start with '+' or '-'")
            if "," in feature:
                raise VerifyException("target features can not contain ','")

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[str, ...]:
        with parser.in_angle_brackets():
            square = parser.Delimiter.SQUARE
            return tuple(parser.parse_comma_separated_list(square, parser.parse_str_literal))

    def print_parameter(self, printer: Printer) -> None:
        with printer.in_angle_brackets():
            printer.print_attribute(ArrayAttr(map(StringAttr, self.data)))


@irdl_attr_definition
class ConstantRangeAttr(Data[tuple[int, int, int]]):
    """A width in bits, and the half-open range in which an integer of that width lies."""

    name = "llvm.constant_range"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[int, int, int]:
        with parser.in_angle_brackets():
            start, type = parser.pos, parser.parse_type()
            if not (width := getattr(type, "width", None)):
                parser.raise_error("expected an integer type", start)
            bounds: list[int] = []
            half = 1 << width.data >> 1
            for _ in range(2):
                parser.parse_punctuation(",")
                bounds.append((parser.parse_integer() + half) % (1 << width.data) - half)
        return width.data, bounds[0], bounds[1]

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string("<i{}, {}, {}>".format(*self.data))


class _Bits(IntegerOf):
    """Flags that are stored as the bits of an i32. A group is listed before its members."""

    def __init__(self, separator: str, **bits: int) -> None:
        super().__init__(i32)
        self.separator = separator
        self.bits = bits | {"none": 0}

    def attr(self, keywords: Iterable[str] = ()) -> IntegerAttr[Any]:
        value = 0
        for word in keywords:
            value |= self.bits[word]
        return integer_attr(value, 32)

    def parse_optional(self, parser: AttrParser) -> Attribute | None:
        return self._parse_flags(parser) if next_token(parser) in self.bits else None

    def _parse_flags(self, parser: AttrParser) -> Attribute:
        parse_flag = partial(keyword(self.bits).parse, parser)
        separator = self.separator.strip()
        return self.attr(parser.parse_list(parser.Delimiter.NONE, parse_flag, separator))

    def print(self, printer: Printer, attr: IntegerAttr[Any]) -> None:
        words, rest = [], attr.value.data
        for word, bits in self.bits.items():
            if bits and rest & bits == bits:
                words.append(word)
                rest &= ~bits
        printer.print_string(self.separator.join(words) or "none")


class _Overflow(_Bits):
    def parse_optional(self, parser: AttrParser) -> Attribute | None:
        if not parser.parse_optional_keyword("overflow"):
            return None
        with parser.in_angle_brackets():
            return self._parse_flags(parser)

    def print(self, printer: Printer, attr: IntegerAttr[Any]) -> None:
        printer.print_string("overflow")
        with printer.in_angle_brackets():
            super().print(printer, attr)


@cache
def integer_attr(value: int, width: int = 64) -> IntegerAttr[Any]:
    """For the few small values that flags and alignments take."""
    return IntegerAttr(value, i64 if width == 64 else width)


OVERFLOW = _Overflow(", ", nsw=1, nuw=2)
overflow_attr = OVERFLOW.attr
NO_WRAP = _Bits("|", inbounds=3, inbounds_flag=1, nusw=2, nuw=4)
VISIBILITY = IntegerEnum(("", "hidden", "protected"))
UNNAMED_ADDR = IntegerEnum(("", "local_unnamed_addr", "unnamed_addr"))
ORDERING = IntegerEnum(
    {0: "not_atomic", 1: "unordered", 2: "monotonic"}
    | {4: "acquire", 5: "release", 6: "acq_rel", 7: "seq_cst"}
)

ATTRIBUTES = (
    CConvAttr,
    ConstantRangeAttr,
    DereferenceableAttr,
    FastMathAttr,
    FramePointerKindAttr,
    LinkageAttr,
    MemoryEffectsAttr,
    PoisonAttr,
    TailCallKindAttr,
    TargetFeaturesAttr,
    UndefAttr,
    UWTableKindAttr,
    VScaleRangeAttr,
    ZeroAttr,
)
