"""MLIR's text for xDSL's builtin ops."""

from __future__ import annotations

from xdsl.dialects.builtin import Builtin, ModuleOp, UnrealizedConversionCastOp
from xdsl.utils.exceptions import VerifyException

from xcuf.syntax.constraints import SYMBOL_NAME
from xcuf.syntax.op import adopt


def _verify_module(module: ModuleOp) -> None:
    for name in module.attributes:
        if "." not in name and name != "sym_visibility":
            raise VerifyException(
                f"can only contain attributes with dialect-prefixed names, found: '{name}'"
            )
    if module.body.block.args:
        raise VerifyException("region should have no arguments")


adopt(
    ModuleOp,
    "($sym_name^)? attr-dict-with-keyword $body",
    spellings={"sym_name": SYMBOL_NAME},
    verify=_verify_module,
    default_dialect="builtin",
)
adopt(UnrealizedConversionCastOp, "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict")

DIALECT = Builtin
