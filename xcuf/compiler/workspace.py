"""The temporary files and the child processes of one build. Neither outlives it."""

from __future__ import annotations

import filecmp
import itertools
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from xcuf.compiler.errors import BuildError, failure
from xcuf.compiler.fork_server import Finished, ForkServer

Command = Sequence[str | Path]

CORES = len(os.sched_getaffinity(0))

# As MLIR words an error, perhaps with a line of Flang's own source.
_MLIR_ERROR = re.compile(
    r'^(?:error: )?loc\("(.*?)":(\d+:\d+)\): (?:error: )?(?:\S+:\d+: (?=not yet))?', re.M
)


class Workspace:
    """A context manager. Its methods may be called from the threads of its `pool`."""

    def __init__(self, verbose: bool = False, keep_folder: Path | None = None) -> None:
        self.verbose = verbose
        self.server: ForkServer | None = None
        self.keep_folder = keep_folder
        self.pool = ThreadPoolExecutor(max(CORES, 2))
        self._folder = tempfile.TemporaryDirectory(prefix="xcuf-")
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        self._children: set[subprocess.Popen[str]] = set()
        self._forks: list[int] = []
        self._is_fork = self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._is_closed = True
            for child in self._children:
                with suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
                child.wait()
            for fork in self._forks:
                with suppress(ProcessLookupError, ChildProcessError):
                    os.killpg(fork, signal.SIGKILL)
                    os.waitpid(fork, 0)
        if self.server:
            self.server.requests.close()
        self.pool.shutdown(cancel_futures=True)
        self._folder.cleanup()

    def fork(self) -> bool:
        """True in the child, which is ended with the workspace, and so is all that it starts."""
        with self._lock:
            if child := os.fork():
                os.setpgid(child, child)
                self._forks.append(child)
                return False
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)
        os.setpgid(0, 0)
        self.pool, self._is_fork = ThreadPoolExecutor(max(CORES, 2)), True
        return True

    def scratch(self, name: str) -> Path:
        """A path that ends in `name`, in a new and empty folder."""
        folder = Path(self._folder.name, f"{os.getpid()}.{next(self._numbers)}")
        folder.mkdir()
        return folder / name

    def keep(self, file: Path, name: str | None = None) -> Path:
        """Copies an intermediate file, if the user wants them. Gives the copy, or else the file."""
        if self.keep_folder is None:
            return file
        self.keep_folder.mkdir(parents=True, exist_ok=True)
        publish(file, kept := self.keep_folder / (name or file.name))
        return kept

    def log(self, step: str) -> None:
        if self.verbose:
            sys.stderr.write(f"{step}\n")

    def wait_for_core(self) -> None:
        """For work in this thread that would otherwise slow down the jobs of the pool."""
        self.pool.submit(lambda: None).result()

    def serve(self, program: str, library: Path) -> None:
        """From now on, runs of `program` are forks of one process. See `fork_server`."""
        requests, far_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with self._lock, far_end, library.open("rb") as code:
            # The library's own path may have a space, which would end it.
            preload = f"/proc/self/fd/{code.fileno()} {os.environ.get('LD_PRELOAD', '')}"
            words, environment = [program, "--version"], {"LD_PRELOAD": preload}
            self._start(words, environment, stdin=far_end, pass_fds=[code.fileno()])
        self.server = ForkServer(os.path.realpath(program), requests)

    def _start(
        self, words: list[str], environment: dict[str, str], **options: Any
    ) -> subprocess.Popen[str]:
        if self._is_closed:
            raise failure("the build was stopped")
        child = subprocess.Popen(
            words,
            env=os.environ | {"TMPDIR": self._folder.name} | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="surrogateescape",
            # In a group of its own, so that what it starts in turn can be ended with it.
            process_group=None if self._is_fork else 0,
            **options,
        )
        self._children.add(child)
        return child

    def attempt(
        self, command: Command, folder: Path | None = None, stdin: Path | None = None
    ) -> Finished:
        """Runs a program in `folder`, whatever comes of it."""
        program, *words = (os.fspath(word) for word in command)
        self.log(shlex.join([program, *words]) + (f" < {shlex.quote(str(stdin))}" if stdin else ""))
        with open(stdin or os.devnull, "rb") as source:
            server = self.server
            is_served = server and os.path.realpath(program) == server.program
            if server and is_served and (done := server.run([program, *words], folder, source)):
                return done
            with self._lock:
                child = self._start([program, *words], {}, cwd=folder, stdin=source)
        stdout, stderr = child.communicate()
        with self._lock:
            self._children.remove(child)
        return Finished(child.returncode, stdout, stderr)

    def run(
        self, command: Command, folder: Path | None = None, stdin: Path | None = None
    ) -> Finished:
        """Runs a program that has to succeed."""
        done = self.attempt(command, folder, stdin)
        if done.status:
            raise tool_failure(command, done)
        return done


def tool_failure(command: Command, done: Finished) -> BuildError:
    """What the program said. After a crash, that without its stack dump."""
    name = Path(command[0]).name
    said = done.stderr.partition("PLEASE submit a bug report")[0].rstrip()
    said = _MLIR_ERROR.sub(r"\1:\2: error: ", said)
    if done.status > 0 and said:
        return BuildError(said)
    cause = signal.strsignal(-done.status) if done.status < 0 else f"exit status {done.status}"
    return BuildError(f"{said}\n{failure(f'{name} failed: {cause}')}".lstrip())


def publish(draft: Path, target: Path) -> None:
    """Puts a finished file in its place. The old one is replaced whole, or not at all."""
    try:
        if target.exists() and not target.is_file():
            target.write_bytes(draft.read_bytes())  # A device or a pipe.
            return
        final = target.resolve()
        with tempfile.TemporaryDirectory(dir=final.parent, prefix=".xcuf-") as folder:
            os.replace(shutil.copy(draft, folder), final)
    except OSError as error:
        raise failure(f"cannot write {target}: {error.strerror}") from None


def publish_modules(drafts: Path, folder: Path) -> None:
    """One that has not changed keeps its time, so `make` does not rebuild its users."""
    for module in drafts.iterdir():
        target = folder / module.name
        if not (target.is_file() and filecmp.cmp(module, target, shallow=False)):
            folder.mkdir(parents=True, exist_ok=True)
            publish(module, target)
