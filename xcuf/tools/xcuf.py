"""`xcuf`: compile and link CUDA Fortran."""

from __future__ import annotations

import gc
import signal
import sys
from collections.abc import Sequence

from xcuf.compiler.command_line import HELP, parse_command_line
from xcuf.compiler.driver import build
from xcuf.compiler.errors import BuildError, failure

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class _Stopped(BaseException):
    """Unwinds the build, so that it removes its files and ends its children."""


def _stop(number: int, _: object) -> None:
    for each in _STOP_SIGNALS:
        signal.signal(each, signal.SIG_IGN)
    raise _Stopped(number)


def run(arguments: Sequence[str]) -> int:
    """Runs the compiler, and returns its exit status."""
    try:
        options = parse_command_line(arguments)
        if options.show_help:
            print(HELP)
        elif options.show_version:
            from importlib.metadata import version

            print(f"xcuf {version('xcuf')}")
        else:
            build(options)
        sys.stdout.flush()
    except BuildError as error:
        print(error, file=sys.stderr)
        return 1
    except BrokenPipeError:
        return 1
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        print(failure(f"{where}{error.strerror}"), file=sys.stderr)
        return 1
    return 0


def main() -> int:
    # A build is short, and nearly all that it allocates lives to its end.
    gc.disable()
    for number in _STOP_SIGNALS:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _stop)
    try:
        return run(sys.argv[1:])
    except _Stopped as stopped:
        # `make` and shells tell an interrupted command by the signal that it died of.
        signal.signal(stopped.args[0], signal.SIG_DFL)
        signal.raise_signal(stopped.args[0])
        return 1
    finally:
        gc.freeze()
