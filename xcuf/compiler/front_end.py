"""The front end on one source file: preprocesses it, standardises it, and has Flang read it."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from xcuf.compiler import libraries
from xcuf.compiler.errors import BuildError, failure
from xcuf.compiler.options import FIXED_FORM
from xcuf.compiler.toolchain import Toolchain
from xcuf.compiler.workspace import Command, tool_failure
from xcuf.frontend.expression_parser import MAX_NESTING
from xcuf.frontend.layout import SourceError, lay_out
from xcuf.frontend.module_files import Found, Modules
from xcuf.frontend.side_table import SideTable
from xcuf.frontend.site import Settings, Source
from xcuf.frontend.source import Statement, statements_of, user_file
from xcuf.frontend.standardise import standardise, structure_error, unread_cuda

_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(?:if|define|include)", re.M)
_INCLUDE = re.compile(rb"^[ \t]*(?:!@cuf[ \t]+)?include[ \t]*(['\"])(.+?)\1", re.M | re.I)
_CIRCULAR_SHIFT = re.compile(r"\b(?:c|eo)shift\b")
_QUOTATION = re.compile(r"^((.+?):(\d+):\d+: .*\n)  .*\n(?= +\^)", re.M)
_QUIET = (
    "external-interface-mismatch",
    "incompatible-implicit-interfaces",
    "non-sequence-cray-pointee",
    "real-constant-widening",
    "use-association-into-same-name-subprogram",
)
"""Warnings about what is usual in CUDA Fortran."""
_HIDDEN_NAME = re.compile(r"\bxcuf_[0-9a-f]{10,}\b")


def _system_folders() -> list[Path]:
    """Where a C compiler looks last for an included file, such as `fftw3.f03`."""
    listed = os.environ.get("CPATH", "").split(os.pathsep)
    return [Path(each) for each in (*listed, "/usr/local/include", "/usr/include") if each]


class FrontEnd:
    """The module files that Flang writes are left in the folder `new_modules`."""

    def __init__(self, source: Path, toolchain: Toolchain, runtime_modules: Path) -> None:
        self.source = source
        self.toolchain = toolchain
        self.options = toolchain.options
        self.is_cuda = self.options.is_cuda(source)
        self._text = source.read_bytes()
        if b"\r" in self._text and b"\n" not in self._text:  # Flang would see a single line.
            raise failure(f"{source}: its lines end in CR alone; save it with LF or CRLF")
        self._runtime_modules = runtime_modules
        self.new_modules = toolchain.scratch("")
        self._modules = Modules(self.locate, toolchain.scratch(""))
        forms = [
            each for each in self.options.source_flags if each in ("-ffixed-form", "-ffree-form")
        ]
        self._is_fixed = (
            forms[-1] == "-ffixed-form" if forms else source.suffix.lower() in FIXED_FORM
        )

    def preprocess(self, *flags: str, source: Path | None = None) -> Path:
        output = self.toolchain.scratch(f"{self.source.stem}.i")
        command = self.toolchain.fc1(
            "-E",
            *self._source_flags(),
            *(f"-I{folder}" for folder in _system_folders()),
            *(flags or ["-cpp"]),
            *["-fopenacc"] * self.options.openacc,
            *("-x", "cuda" if self.is_cuda else "f95", "-o", output, source or self.source),
        )
        self._run(command, None)
        if "-fbackslash" not in self.options.source_flags:  # Flang has escaped them.
            output.write_bytes(output.read_bytes().replace(b"\\\\", b"\\"))
        return output

    def statements(self, source: Path, depth: int = 0) -> Iterator[Statement]:
        """Flang's own INCLUDE hides the macros from the file, and is not obeyed after `!@cuf`."""
        is_own, is_included = self._directives
        macros = self.options.preprocess
        if macros is None:  # Without macros, Flang would take the wrong branches.
            macros = not self.source.suffix.islower() or is_own or is_included
        flags = [
            "-cpp" if macros else "-nocpp",
            *["-fpreprocess-include-lines"] * (not is_included),
        ]
        text = self.preprocess(*flags, source=source).read_bytes().decode("latin-1")
        sentinels = {
            "!@cuf": self.is_cuda,
            "!@acc": self.options.openacc,
            "!$": self.options.openmp,
        }
        for each in statements_of(text, self._is_fixed, [*filter(sentinels.get, sentinels)]):
            found = _INCLUDE.match(each.text.encode("latin-1"))
            if not (included := found and self._included(found[2])):
                yield each
            elif depth < MAX_NESTING:
                yield from self.statements(included, depth + 1)
            else:
                raise SourceError(each, 0, f"files are included more than {MAX_NESTING} deep")

    @cached_property
    def standardised(self) -> Source:
        user_file.cache_clear()  # A script may build a file, change it, and build it again.
        options, flags = self.options, self.options.source_flags
        settings = Settings(
            self.is_cuda,
            options.managed,
            options.pinned,
            8 if "-fdefault-integer-8" in flags else 4,
            8 if "-fdefault-real-8" in flags else 4,
            options.unix_logicals,
        )
        try:
            statements = list(self.statements(self.source))
            self._modules.want_names_of(statements)
            return standardise(statements, self._modules.find, settings)
        except SourceError as error:
            raise BuildError(str(error)) from None

    @cached_property
    def side_table(self) -> SideTable:
        table = SideTable(self.standardised.entities)
        table.add([*self._modules.loaded(), self.standardised.builder.file])
        return table

    @property
    def has_circular_shift(self) -> bool:
        return any(_CIRCULAR_SHIFT.search(line.statement.mask) for line in self.standardised.lines)

    def translate(self, flags: Sequence[str], suffix: str) -> Path:
        """Runs Flang on the standardised source, where it finds only the modules that xcuf did."""
        source, output = self.standardised, self.toolchain.scratch(self.source.stem + suffix)
        standard, folder = self.toolchain.scratch(self.source.name), self._modules.folder
        statements = list(source.statements())
        try:
            for name in source.imported_modules:
                source.provided(name)
        except SourceError as error:
            raise BuildError(str(error)) from None
        # To Flang a file without statements is a main program.
        has_code = any(not each.is_directive for each in statements)
        text = lay_out(statements, self._is_fixed) if has_code else "      block data\n      end\n"
        standard.write_bytes(text.encode("latin-1"))
        self.toolchain.workspace.keep(standard, f"{self.source.stem}.standard{self._suffix}")
        if "-w" not in self.options.source_flags:
            sys.stderr.writelines(f"{each}\n" for each in source.warnings)
        self._modules.fill_folder(statements)
        command = self.toolchain.fc1(
            *self._source_flags(),
            *("-nocpp", *["-ffixed-line-length=none"] * self._is_fixed),
            *(f"-Wno-{each}" for each in _QUIET),
            *("-module-dir", self.new_modules, *flags, "-x", "f95", "-o", output, standard),
        )
        self._run(command, folder)
        if error := unread_cuda(source) or ("-emit-hlfir" in flags and structure_error(source)):
            raise BuildError(str(error))
        self._modules.finish(source, self.new_modules)
        return output

    @property
    def _suffix(self) -> str:
        return ".f" if self._is_fixed else ".f90"

    @cached_property
    def _folders(self) -> list[Path]:
        """Where the user's modules and included files are."""
        return [*libraries.search_path(self.toolchain), self.source.parent]

    def _included(self, name: bytes) -> Path | None:
        folders = self.source.parent, *libraries.header_folders(self.toolchain), *self._folders
        paths = (each / os.fsdecode(name) for each in (*folders, *_system_folders()))
        return next(filter(Path.is_file, paths), None)

    @cached_property
    def _directives(self) -> tuple[bool, bool]:
        """Whether the source has any for the preprocessor, and whether a file that it includes."""
        texts, seen = [self._text], set[Path | None]([None])
        for text in texts:
            included = {self._included(name) for _, name in _INCLUDE.findall(text)} - seen
            seen |= included
            texts += (each.read_bytes() for each in included if each)
        own, *others = (_DIRECTIVE.search(each) is not None for each in texts)
        return own, any(others)

    def _source_flags(self) -> list[str]:
        return [
            *(f"-I{folder}" for folder in libraries.header_folders(self.toolchain)),
            f"-I{self.options.module_folder}",
            *(
                each
                for each in self.options.source_flags
                if each != "-P" or self.options.stage == "i"
            ),
            f"-I{self._runtime_modules}",
            "-ffixed-form" if self._is_fixed else "-ffree-form",
        ]

    def locate(self, stem: str, is_intrinsic: bool) -> Found | str:
        """A module that the user has, in a form that Flang reads, is never replaced."""
        name = f"{stem}.mod"
        paths = () if is_intrinsic else (each / name for each in self._folders)
        own = next(filter(Path.is_file, paths), None)
        if own and libraries.is_flang_module(own):
            return Found(own, own.parent == self._runtime_modules)
        if (self._runtime_modules / name).is_file():
            return Found(self._runtime_modules / name, is_provided=True)
        if (flangs := self.toolchain.library_folder.parent / "include" / "flang" / name).is_file():
            return Found(flangs, is_intrinsic=True)
        if folder := libraries.module_folder(stem, self.toolchain):
            return Found(folder / name, is_provided=True)
        if own:
            return libraries.foreign_module_message(own)
        missing = (
            f"the module '{stem}' was not found. Compile its file first, or give -I its folder"
        )
        return libraries.why_missing(stem) or missing

    def _run(self, command: Command, folder: Path | None) -> None:
        done = self.toolchain.workspace.attempt(command, folder)
        if unknown := re.search("'(.*)' is not a recognized processor", done.stderr):
            raise failure(f"'{unknown[1]}' is not a processor that Flang knows")
        said = str(tool_failure(command, done)) if done.status else done.stderr
        if folder is not None:
            said = self._in_users_terms(
                said.replace(os.fspath(command[-1]), os.fspath(self.source))
            )
        if done.status < 0:
            said += (
                f"\nxcuf: note: this is a fault of Flang's, caused by something in {self.source}"
            )
        if done.status:
            raise BuildError(said)
        sys.stderr.write(said)

    def _in_users_terms(self, messages: str) -> str:
        """Flang quotes the standardised line, in which the user's words have kept their columns."""

        def quote(found: re.Match[str]) -> str:
            line = user_file(os.fsencode(found[2]).decode("latin-1")).line(int(found[3]))
            line = os.fsdecode(line.replace("\t", " ").encode("latin-1"))
            return f"{found[1]}  {line}\n" if line else found[0]

        # In a line marker, Flang leaves the escapes of a file's name as they are.
        name = os.fspath(self.source)
        messages = messages.replace(name.replace('"', '""').replace("\\", "\\\\"), name)
        names = self.standardised.hidden_names
        messages = _HIDDEN_NAME.sub(lambda found: names.get(found[0], found[0]), messages)
        return _QUOTATION.sub(quote, messages).replace(f"{Path.cwd()}{os.sep}", "")
