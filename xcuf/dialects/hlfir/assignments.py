"""WHERE, FORALL and the other assignments whose order of evaluation Flang decides later."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Self

from xdsl.dialects.builtin import StringAttr, UnitAttr
from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.irdl import (
    irdl_op_definition,
    lazy_traits_def,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    prop_def,
    region_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import (
    HasParent,
    IsTerminator,
    Pure,
    RecursiveMemoryEffect,
    SingleBlockImplicitTerminator,
)

from xcuf.dialects import fir
from xcuf.dialects.fir import type_queries as queries
from xcuf.dialects.fir.common import SEGMENTED, SIGNATURE, Value, flag, require, type_of
from xcuf.dialects.fir.constraints import AnyIntegerType, IsShape
from xcuf.dialects.hlfir import types
from xcuf.dialects.hlfir.base import clauses, shape_rank
from xcuf.syntax import custom
from xcuf.syntax.op import CustomDirective, MlirOp

__all__ = [
    "ElementalAddrOp",
    "ElseWhereOp",
    "ExactlyOnceOp",
    "ForallIndexOp",
    "ForallMaskOp",
    "ForallOp",
    "RegionAssignOp",
    "WhereOp",
    "YieldOp",
]


def _parse_body(parser: Parser, arguments: Sequence[Parser.Argument] | None = None) -> Region:
    body = parser.parse_region(arguments)
    custom.ensure_terminator(body, fir.FirEndOp)
    return body


def _parse_argument(parser: Parser) -> Parser.Argument:
    with parser.in_parens():
        return parser.parse_argument()


def _print_argument(printer: Printer, argument: SSAValue) -> None:
    with printer.in_parens():
        printer.print_ssa_value(argument)
        printer.print_string(": ")
        printer.print_attribute(argument.type)


def _terminator(region: Region) -> Operation | None:
    return None if region.last_block is None else region.last_block.last_op


def _yields(region: Region, accepts: Callable[[Attribute], bool]) -> bool:
    return isinstance(last := _terminator(region), YieldOp) and accepts(last.entity.type)


def _is_mask_array(type: Attribute) -> bool:
    return types.MASK.accepts(type) and types.is_array(type)


def _verify_optional(region: Region) -> None:
    require(
        region.first_block is region.last_block,
        "failed to verify constraint: region with at most 1 blocks",
    )


class Cleanup(CustomDirective):
    """`cleanup {...}`, or nothing."""

    @staticmethod
    def parse(parser: Parser, *references: Any) -> Sequence[Any]:
        return (_parse_body(parser) if parser.parse_optional_keyword("cleanup") else Region(),)

    @staticmethod
    def print(printer: Printer, *arguments: Any) -> None:
        if (region := arguments[0]).first_block is not None:
            printer.print_string("cleanup ")
            custom.print_region(printer, region, terminator=False)


class ForallBody(CustomDirective):
    """`(%index: type) {...}`."""

    @staticmethod
    def parse(parser: Parser, *references: Any) -> Sequence[Any]:
        return (_parse_body(parser, [_parse_argument(parser)]),)

    @staticmethod
    def print(printer: Printer, *arguments: Any) -> None:
        (body,) = arguments
        printer.print_string(" ")
        _print_argument(printer, body.block.args[0])
        printer.print_string(" ")
        custom.print_region(printer, body, terminator=False)


class MaskedBody(CustomDirective):
    """A region whose terminator is shown only if it is an `hlfir.elsewhere`."""

    @staticmethod
    def parse(parser: Parser, *references: Any) -> Sequence[Any]:
        return (_parse_body(parser),)

    @staticmethod
    def print(printer: Printer, *arguments: Any) -> None:
        (body,) = arguments
        custom.print_region(printer, body, terminator=isinstance(_terminator(body), ElseWhereOp))


class _TreeOp(MlirOp):
    """A node of a tree of constructs whose leaves are assignments."""


def _verify_subtree(body: Region) -> None:
    require(
        all(isinstance(op, _TreeOp | fir.FirEndOp) for op in body.block.ops),
        "body region must only contain OrderedAssignmentTreeOpInterface operations or fir.end",
    )


@irdl_op_definition
class RegionAssignOp(_TreeOp):
    """An assignment whose sides are regions, and whose third region may say how to assign."""

    name = "hlfir.region_assign"

    rhs_region = region_def("single_block")
    lhs_region = region_def("single_block")
    user_defined_assignment = region_def()

    def __init__(self, rhs: Region, lhs: Region, user_defined: Region | None = None) -> None:
        super().__init__(regions=[rhs, lhs, user_defined or Region()])

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        rhs = parser.parse_region()
        parser.parse_keyword("to")
        lhs = parser.parse_region()
        if not parser.parse_optional_keyword("user_defined_assign"):
            return cls(rhs, lhs)
        source = _parse_argument(parser)
        parser.parse_keyword("to")
        return cls(rhs, lhs, _parse_body(parser, [source, _parse_argument(parser)]))

    def print(self, printer: Printer) -> None:
        for word, region in ((" ", self.rhs_region), (" to ", self.lhs_region)):
            printer.print_string(word)
            custom.print_region(printer, region)
        if (block := self.user_defined_assignment.first_block) is not None:
            printer.print_string(" user_defined_assign  ")
            printer.print_list(block.args, lambda value: _print_argument(printer, value), " to ")
            printer.print_string(" ")
            custom.print_region(printer, self.user_defined_assignment, terminator=False)

    def verify_(self) -> None:
        _verify_optional(self.user_defined_assignment)
        require(
            isinstance(_terminator(self.rhs_region), YieldOp),
            "right-hand side region must be terminated by an hlfir.yield",
        )
        require(
            isinstance(_terminator(self.lhs_region), YieldOp | ElementalAddrOp),
            "left-hand side region must be terminated by an hlfir.yield or hlfir.elemental_addr",
        )


@irdl_op_definition
class YieldOp(MlirOp):
    """Ends a region with its entity. The cleanup runs after the entity's last use."""

    name = "hlfir.yield"

    entity = operand_def(types.ENTITY)
    cleanup = region_def()

    traits = lazy_traits_def(
        lambda: (
            IsTerminator(),
            HasParent(*_YIELDING_OPS),
            SingleBlockImplicitTerminator(fir.FirEndOp),
            RecursiveMemoryEffect(),
        )
    )
    assembly_format = "$entity attr-dict `:` type($entity) custom<Cleanup>($cleanup)"
    custom_directives = (Cleanup,)

    def __init__(self, entity: Value, cleanup: Region | None = None) -> None:
        super().__init__(operands=[entity], regions=[cleanup or Region()])


@irdl_op_definition
class ElementalAddrOp(MlirOp):
    """A left-hand side with vector subscripts, whose body gives the address of one element."""

    name = "hlfir.elemental_addr"

    shape = operand_def(IsShape)
    mold = opt_operand_def(types.POLYMORPHIC)
    typeparams = var_operand_def(AnyIntegerType)
    unordered = opt_prop_def(UnitAttr)
    body = region_def("single_block")
    cleanup = region_def()

    irdl_options = SEGMENTED
    traits = traits_def(IsTerminator(), HasParent(RegionAssignOp), RecursiveMemoryEffect())
    assembly_format = (
        f"$shape {clauses('mold', 'typeparams', 'unordered')} attr-dict `:` type(operands) "
        "$body custom<Cleanup>($cleanup)"
    )
    custom_directives = (Cleanup,)

    def __init__(
        self,
        shape: Value,
        body: Region,
        mold: Value | None = None,
        typeparams: Sequence[Value] = (),
        unordered: bool = False,
    ) -> None:
        super().__init__(
            operands=[shape, mold, typeparams],
            properties={"unordered": flag(unordered)},
            regions=[body, Region()],
        )

    def verify_(self) -> None:
        _verify_optional(self.cleanup)
        require(
            isinstance(_terminator(self.body), YieldOp),
            "body region must be terminated by an hlfir.yield",
        )
        require(
            _yields(self.body, lambda type: types.is_variable(type) and not types.is_array(type)),
            "body must compute the address of a scalar entity",
        )
        require(
            shape_rank(self.shape) == len(self.body.block.args),
            "body number of indices must match shape rank",
        )


@irdl_op_definition
class ForallOp(_TreeOp):
    """One index of a FORALL, with regions that yield its bounds and its step."""

    name = "hlfir.forall"

    lb_region = region_def("single_block")
    ub_region = region_def("single_block")
    step_region = region_def()
    body = region_def("single_block")

    assembly_format = (
        "attr-dict `lb` $lb_region `ub` $ub_region (`step` $step_region^)? "
        "custom<ForallBody>($body)"
    )
    custom_directives = (ForallBody,)

    def __init__(self, lb: Region, ub: Region, body: Region, step: Region | None = None) -> None:
        super().__init__(regions=[lb, ub, step or Region(), body])

    def verify_(self) -> None:
        _verify_optional(self.step_region)
        for region in (self.lb_region, self.ub_region, self.step_region):
            require(
                region.first_block is None or _yields(region, queries.is_integer),
                "failed to verify constraint: single block region that yields an integer scalar "
                "value",
            )
        require(len(self.body.block.args) == 1, "body must have the index as its only argument")
        _verify_subtree(self.body)


@irdl_op_definition
class ForallIndexOp(_TreeOp):
    """A FORALL's index as a variable."""

    name = "hlfir.forall_index"

    index = operand_def(AnyIntegerType)
    index_name = prop_def(StringAttr, prop_name="name")
    result = result_def(types.VARIABLE)

    traits = traits_def(Pure())
    assembly_format = f"$name $index{SIGNATURE}"

    def __init__(self, index: Value, name: str) -> None:
        super().__init__(
            operands=[index],
            result_types=[fir.ReferenceType(type_of(index))],
            properties={"name": StringAttr(name)},
        )


class _MaskedOp(_TreeOp):
    assembly_format = "$mask_region attr-dict `do` custom<MaskedBody>($body)"
    custom_directives = (MaskedBody,)

    def __init__(self, mask: Region, body: Region) -> None:
        super().__init__(regions=[mask, body])


def _verify_where_body(body: Region) -> None:
    _verify_subtree(body)
    require(
        not any(isinstance(op, ForallOp) for op in body.block.ops),
        "body region must not contain hlfir.forall",
    )


@irdl_op_definition
class ForallMaskOp(_MaskedOp):
    """The mask of a FORALL."""

    name = "hlfir.forall_mask"

    mask_region = region_def("single_block")
    body = region_def("single_block")

    def verify_(self) -> None:
        _verify_subtree(self.body)
        require(_yields(self.mask_region, types.is_i1), "mask region must yield a scalar i1")
        forall = self.parent_op()
        require(
            isinstance(forall, ForallOp) and self.parent_region() is forall.body,
            "must be inside the body region of an hlfir.forall",
        )


@irdl_op_definition
class WhereOp(_MaskedOp):
    """A WHERE statement or construct."""

    name = "hlfir.where"

    mask_region = region_def("single_block")
    body = region_def("single_block")

    def verify_(self) -> None:
        require(_yields(self.mask_region, _is_mask_array), "mask region must yield a logical array")
        _verify_where_body(self.body)


@irdl_op_definition
class ElseWhereOp(_MaskedOp):
    """An ELSEWHERE, which ends the body of the part before it. Its mask may be empty."""

    name = "hlfir.elsewhere"

    mask_region = region_def()
    body = region_def("single_block")

    traits = lazy_traits_def(lambda: (IsTerminator(), HasParent(WhereOp, ElseWhereOp)))
    assembly_format = "(`mask` $mask_region^)? attr-dict `do` custom<MaskedBody>($body)"

    def verify_(self) -> None:
        _verify_optional(self.mask_region)
        require(
            self.mask_region.first_block is None or _yields(self.mask_region, _is_mask_array),
            "mask region must yield a logical array when provided",
        )
        _verify_where_body(self.body)


@irdl_op_definition
class ExactlyOnceOp(MlirOp):
    """Inside a WHERE, an entity that is computed once and regardless of the mask."""

    name = "hlfir.exactly_once"

    body = region_def("single_block")
    result = result_def(types.ENTITY)

    traits = traits_def(RecursiveMemoryEffect())
    assembly_format = "attr-dict `:` type($result) $body"

    def __init__(self, body: Region, result_type: Attribute) -> None:
        super().__init__(regions=[body], result_types=[result_type])


_YIELDING_OPS = (
    *(RegionAssignOp, ElementalAddrOp, ForallOp, ForallMaskOp),
    *(WhereOp, ElseWhereOp, ExactlyOnceOp),
)
