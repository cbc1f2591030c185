"""Debug information: the attributes that describe a program, and the ops that attach them.

A type or subprogram that contains itself has a `recId`. The inner mention repeats just that id,
with `isRecSelf = true`, so the attributes form no cycle.
"""

from __future__ import annotations

from typing import Any

from xdsl.ir import Dialect, SSAValue
from xdsl.irdl import irdl_attr_definition, irdl_op_definition, operand_def, prop_def
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from xcuf.dialects.llvm.base import LlvmOp
from xcuf.dialects.llvm.constraints import ANY, POINTER
from xcuf.dialects.llvm.dwarf import ENCODING, FLAGS, SUBPROGRAM_FLAGS, DIExpressionAttr, constant
from xcuf.syntax.attributes import DistinctAttr
from xcuf.syntax.struct_attr import (
    BOOLEAN,
    STRING,
    UNSIGNED,
    AliasedStructAttr,
    Field,
    attribute,
    keyword,
    list_of,
    optional,
    stripped,
)


class DINode(AliasedStructAttr):
    """Any description of a part of the program."""


class DIScope(DINode):
    """A part that contains others."""


class DIType(DIScope):
    """A type of the source language."""


class DIVariable(DINode):
    """A local or global variable."""


class _InlineNode(DINode):
    """A node that is printed where it is used."""

    def alias(self) -> None:
        return None


_NAME = optional(STRING)
_NUMBER = Field(UNSIGNED, 0)
_SWITCH = Field(BOOLEAN, False)
_ID = optional(attribute(DistinctAttr))
_TAG = optional(constant("DW_TAG_"))
_FILE = optional(stripped(lambda: DIFileAttr))
_SCOPE = optional(attribute(DIScope))
_TYPE = optional(attribute(DIType))
_NODES = Field(list_of(attribute(DINode)), ())
_EXPRESSION = optional(stripped(lambda: DIExpressionAttr))
_BOUND = optional(attribute())


@irdl_attr_definition(init=False)
class DIFileAttr(DIScope):
    """A source file and its directory."""

    name = "llvm.di_file"
    FIELDS = {"name": Field(STRING), "directory": Field(STRING)}

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[Any, ...]:
        with parser.in_angle_brackets():
            name = parser.parse_str_literal()
            parser.parse_keyword("in")
            return name, parser.parse_str_literal()

    def print_parameter(self, printer: Printer) -> None:
        with printer.in_angle_brackets():
            printer.print_list(self.data, printer.print_string_literal, " in ")


@irdl_attr_definition(init=False)
class DINullTypeAttr(DIType):
    """The result type of a subroutine."""

    name = "llvm.di_null_type"
    FIELDS = {}

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[Any, ...]:
        return ()

    def print_parameter(self, printer: Printer) -> None:
        pass


@irdl_attr_definition(init=False)
class DIBasicTypeAttr(DIType):
    """An intrinsic scalar type."""

    name = "llvm.di_basic_type"
    FIELDS = {
        "tag": _TAG,
        "name": Field(STRING),
        "sizeInBits": _NUMBER,
        "encoding": optional(ENCODING),
    }


@irdl_attr_definition(init=False)
class DIStringTypeAttr(DIType):
    """A character type, whose length may be known only at run time."""

    name = "llvm.di_string_type"
    FIELDS = {
        "tag": _TAG,
        "name": Field(STRING),
        "sizeInBits": _NUMBER,
        "alignInBits": _NUMBER,
        "stringLength": optional(attribute(DIVariable)),
        "stringLengthExp": _EXPRESSION,
        "stringLocationExp": _EXPRESSION,
        "encoding": optional(ENCODING),
    }


@irdl_attr_definition(init=False)
class DIDerivedTypeAttr(DIType):
    """A pointer to another type, or a component of that type."""

    name = "llvm.di_derived_type"
    FIELDS = {
        "tag": _TAG,
        "name": _NAME,
        "baseType": _TYPE,
        "sizeInBits": _NUMBER,
        "alignInBits": _NUMBER,
        "offsetInBits": _NUMBER,
        "dwarfAddressSpace": optional(UNSIGNED),
        "extraData": optional(attribute(DINode)),
    }


@irdl_attr_definition(init=False)
class DICompositeTypeAttr(DIType):
    """An array or a record."""

    name = "llvm.di_composite_type"
    FIELDS = {
        "recId": _ID,
        "isRecSelf": _SWITCH,
        "tag": _TAG,
        "name": _NAME,
        "file": _FILE,
        "line": _NUMBER,
        "scope": _SCOPE,
        "baseType": _TYPE,
        "flags": Field(FLAGS, frozenset()),
        "sizeInBits": _NUMBER,
        "alignInBits": _NUMBER,
        "dataLocation": _EXPRESSION,
        "rank": _EXPRESSION,
        "allocated": _EXPRESSION,
        "associated": _EXPRESSION,
        "elements": _NODES,
    }


@irdl_attr_definition(init=False)
class DISubroutineTypeAttr(DIType):
    """A procedure's result type, followed by those of its arguments."""

    name = "llvm.di_subroutine_type"
    FIELDS = {
        "callingConvention": optional(constant("DW_CC_")),
        "types": Field(list_of(attribute(DIType)), ()),
    }


@irdl_attr_definition(init=False)
class DISubrangeAttr(_InlineNode):
    """The bounds of one dimension."""

    name = "llvm.di_subrange"
    FIELDS = {
        "count": _BOUND,
        "lowerBound": _BOUND,
        "upperBound": _BOUND,
        "stride": _BOUND,
    }


@irdl_attr_definition(init=False)
class DIGenericSubrangeAttr(_InlineNode):
    """The bounds of every dimension of an assumed-rank array."""

    name = "llvm.di_generic_subrange"
    FIELDS = {
        "count": _BOUND,
        "lowerBound": Field(attribute()),
        "upperBound": _BOUND,
        "stride": Field(attribute()),
    }


@irdl_attr_definition(init=False)
class DIAnnotationAttr(_InlineNode):
    """A named remark on a subprogram."""

    name = "llvm.di_annotation"
    FIELDS = {"name": Field(STRING), "value": Field(STRING)}


@irdl_attr_definition(init=False)
class DICompileUnitAttr(DIScope):
    """One run of the compiler."""

    name = "llvm.di_compile_unit"
    FIELDS = {
        "id": Field(_ID.codec),
        "sourceLanguage": Field(constant("DW_LANG_")),
        "file": Field(_FILE.codec),
        "producer": _NAME,
        "isOptimized": Field(BOOLEAN),
        "emissionKind": Field(keyword(("None", "Full", "LineTablesOnly", "DebugDirectivesOnly"))),
        "nameTableKind": Field(keyword(("Default", "GNU", "None", "Apple")), "Default"),
        "splitDebugFilename": _NAME,
    }


@irdl_attr_definition(init=False)
class DIModuleAttr(DIScope):
    """A Fortran module."""

    name = "llvm.di_module"
    FIELDS = {
        "file": _FILE,
        "scope": _SCOPE,
        "name": _NAME,
        "configMacros": _NAME,
        "includePath": _NAME,
        "apinotes": _NAME,
        "line": _NUMBER,
        "isDecl": _SWITCH,
    }


@irdl_attr_definition(init=False)
class DINamespaceAttr(DIScope):
    """A namespace."""

    name = "llvm.di_namespace"
    FIELDS = {
        "name": _NAME,
        "scope": _SCOPE,
        "exportSymbols": Field(BOOLEAN),
    }


@irdl_attr_definition(init=False)
class DISubprogramAttr(DIScope):
    """A procedure or the main program."""

    name = "llvm.di_subprogram"
    FIELDS = {
        "recId": _ID,
        "isRecSelf": _SWITCH,
        "id": _ID,
        "compileUnit": optional(stripped(lambda: DICompileUnitAttr)),
        "scope": _SCOPE,
        "name": _NAME,
        "linkageName": _NAME,
        "file": _FILE,
        "line": _NUMBER,
        "scopeLine": _NUMBER,
        "subprogramFlags": Field(SUBPROGRAM_FLAGS, frozenset()),
        "type": optional(stripped(lambda: DISubroutineTypeAttr)),
        "retainedNodes": _NODES,
        "annotations": _NODES,
    }


@irdl_attr_definition(init=False)
class DILexicalBlockAttr(DIScope):
    """A block inside a procedure."""

    name = "llvm.di_lexical_block"
    FIELDS = {
        "scope": Field(_SCOPE.codec),
        "file": _FILE,
        "line": _NUMBER,
        "column": _NUMBER,
    }


@irdl_attr_definition(init=False)
class DILexicalBlockFileAttr(DIScope):
    """A part of a scope that comes from another file."""

    name = "llvm.di_lexical_block_file"
    FIELDS = {
        "scope": Field(_SCOPE.codec),
        "file": _FILE,
        "discriminator": Field(UNSIGNED),
    }


@irdl_attr_definition(init=False)
class DICommonBlockAttr(DIScope):
    """A common block."""

    name = "llvm.di_common_block"
    FIELDS = {
        "scope": Field(_SCOPE.codec),
        "decl": optional(stripped(lambda: DIGlobalVariableAttr)),
        "name": Field(STRING),
        "file": _FILE,
        "line": _NUMBER,
    }


@irdl_attr_definition(init=False)
class DIImportedEntityAttr(DINode):
    """What a `use` statement makes visible."""

    name = "llvm.di_imported_entity"
    FIELDS = {
        "tag": _TAG,
        "scope": Field(_SCOPE.codec),
        "entity": Field(attribute(DINode)),
        "file": _FILE,
        "line": _NUMBER,
        "name": _NAME,
        "elements": _NODES,
    }


@irdl_attr_definition(init=False)
class DILabelAttr(DINode):
    """A statement label."""

    name = "llvm.di_label"
    FIELDS = {
        "scope": Field(_SCOPE.codec),
        "name": _NAME,
        "file": _FILE,
        "line": _NUMBER,
    }


@irdl_attr_definition(init=False)
class DILocalVariableAttr(DIVariable):
    """A local variable, or the dummy argument number `arg`."""

    name = "llvm.di_local_variable"
    FIELDS = {
        "scope": Field(_SCOPE.codec),
        "name": _NAME,
        "file": _FILE,
        "line": _NUMBER,
        "arg": _NUMBER,
        "alignInBits": _NUMBER,
        "type": _TYPE,
        "flags": Field(FLAGS, frozenset()),
    }


@irdl_attr_definition(init=False)
class DIGlobalVariableAttr(DIVariable):
    """A variable with static storage."""

    name = "llvm.di_global_variable"
    FIELDS = {
        "scope": _SCOPE,
        "name": _NAME,
        "linkageName": _NAME,
        "file": Field(_FILE.codec),
        "line": Field(UNSIGNED),
        "type": Field(_TYPE.codec),
        "isLocalToUnit": _SWITCH,
        "isDefined": _SWITCH,
        "alignInBits": _NUMBER,
    }


@irdl_attr_definition(init=False)
class DIGlobalVariableExpressionAttr(AliasedStructAttr):
    """A global variable, and where it lies in the storage that it is attached to."""

    name = "llvm.di_global_variable_expression"
    FIELDS = {"var": Field(stripped(lambda: DIGlobalVariableAttr)), "expr": _EXPRESSION}


class DbgVariableOp(LlvmOp):
    """Ties a source variable to an SSA value."""

    variable = prop_def(DILocalVariableAttr, prop_name="varInfo")
    expression = prop_def(
        DIExpressionAttr, default_value=DIExpressionAttr(()), prop_name="locationExpr"
    )
    assembly_format = (
        "qualified($varInfo) (qualified($locationExpr)^)? `=` $value `:` type($value) attr-dict"
    )

    def __init__(
        self,
        value: SSAValue,
        variable: DILocalVariableAttr,
        expression: DIExpressionAttr | None = None,
    ) -> None:
        self._init((value,), varInfo=variable, locationExpr=expression)


@irdl_op_definition
class DbgDeclareOp(DbgVariableOp):
    """Gives the debugger the address of a variable."""

    name = "llvm.intr.dbg.declare"
    value = operand_def(POINTER)


@irdl_op_definition
class DbgValueOp(DbgVariableOp):
    """Gives the debugger the current value of a variable."""

    name = "llvm.intr.dbg.value"
    value = operand_def(ANY)


@irdl_op_definition
class DbgLabelOp(LlvmOp):
    """Gives the debugger the position of a label."""

    name = "llvm.intr.dbg.label"
    label = prop_def(DILabelAttr)
    assembly_format = "$label attr-dict"

    def __init__(self, label: DILabelAttr) -> None:
        self._init(label=label)


DIALECT = Dialect(
    "llvm",
    [DbgDeclareOp, DbgLabelOp, DbgValueOp],
    [
        DIAnnotationAttr,
        DIBasicTypeAttr,
        DICommonBlockAttr,
        DICompileUnitAttr,
        DICompositeTypeAttr,
        DIDerivedTypeAttr,
        DIExpressionAttr,
        DIFileAttr,
        DIGenericSubrangeAttr,
        DIGlobalVariableAttr,
        DIGlobalVariableExpressionAttr,
        DIImportedEntityAttr,
        DILabelAttr,
        DILexicalBlockAttr,
        DILexicalBlockFileAttr,
        DILocalVariableAttr,
        DIModuleAttr,
        DINamespaceAttr,
        DINullTypeAttr,
        DIStringTypeAttr,
        DISubprogramAttr,
        DISubrangeAttr,
        DISubroutineTypeAttr,
    ],
)
