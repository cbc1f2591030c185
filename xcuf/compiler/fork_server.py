"""Flang spends most of a short run on loading itself, and a build runs it seven times.

So it is loaded once, with `fork_server.c` in front of its `main`, and each run is a fork of that.
"""

from __future__ import annotations

import os
import socket
import struct
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, NamedTuple

SOURCE = Path(__file__).with_suffix(".c")
C_FLAGS = ("-O1", "-shared", "-fPIC", "-ldl")


class Finished(NamedTuple):
    status: int
    stdout: str
    stderr: str


class ForkServer(NamedTuple):
    program: str
    """Without links."""
    requests: socket.socket

    def run(self, words: Sequence[str], folder: Path | None, stdin: BinaryIO) -> Finished | None:
        """None if the server has ended, as it does where a library cannot be preloaded."""
        reader, writer = os.pipe()
        with ExitStack() as stack:
            status = stack.enter_context(open(reader, "rb"))
            files = [stack.enter_context(open(os.memfd_create("xcuf"), "w+b", 0)) for _ in range(3)]
            *outputs, request = files
            request.write(b"".join(os.fsencode(w) + b"\0" for w in (folder or os.getcwd(), *words)))
            given = [*(each.fileno() for each in (stdin, *files)), writer]
            try:
                socket.send_fds(self.requests, [b"\0"], given)
            except OSError:
                return None
            finally:
                os.close(writer)
            if not (code := status.read(4)):
                return None
            stdout, stderr = (os.pread(each.fileno(), each.seek(0, 2), 0) for each in outputs)
        return Finished(
            os.waitstatus_to_exitcode(*struct.unpack("i", code)),
            *(each.decode("utf-8", "surrogateescape") for each in (stdout, stderr)),
        )
