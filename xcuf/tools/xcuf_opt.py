"""The entry point of `xcuf-opt`."""

import os
import sys
from typing import NoReturn

from xcuf.syntax.startup import prepare_process


def main() -> NoReturn:
    prepare_process()
    from xcuf.tools.opt_run import run

    status = run()
    sys.stderr.flush()
    os._exit(status)  # Python would take the IR apart object by object first.
