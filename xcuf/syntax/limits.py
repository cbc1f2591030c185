"""The nesting limit, and the interpreter settings that large modules need."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

MAX_NESTING = 1000
"""How deeply regions, types and attributes may nest, counted together."""

# The deepest recursion, printing a record inside a record, takes about 12 frames a level.
_RECURSION_LIMIT = 25 * MAX_NESTING


@contextmanager
def bulk_work() -> Iterator[None]:
    """Allows `MAX_NESTING` levels of recursion and pauses the garbage collector.

    IR is one large cyclic graph that only grows while it is built, so each collection walks all
    of it and frees nothing. Both settings are put back on exit.
    """
    limit, collecting = sys.getrecursionlimit(), gc.isenabled()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    gc.disable()
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        if collecting:
            gc.enable()
