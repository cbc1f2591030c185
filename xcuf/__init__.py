"""Flang's CUDA Fortran lowering on xDSL: read IR, run passes, print it.

The names in `__all__` are loaded on first use, so that `xdsl-opt`, which imports the plugin on
every run, does not pay for them.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xcuf.api import XcufError, new_context, parse, parse_file, run_passes, to_text, verify

__all__ = ["XcufError", "new_context", "parse", "parse_file", "run_passes", "to_text", "verify"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from xcuf import api

    return getattr(api, name)
