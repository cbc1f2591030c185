"""Other spellings, with the same meaning, for CUDA Fortran that Flang 22 rejects or gets wrong.

A file is left alone unless its text or a run of Flang gives a reason. Then its preprocessed
statements are edited and tried again, until Flang accepts them or no repair applies.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from xcuf.compiler.repairs import (
    declarations,
    findings,
    generics,
    host_reads,
    kernel_loops,
    listing,
)
from xcuf.compiler.repairs.findings import Finding
from xcuf.compiler.repairs.listing import Statement

_WARP_FUNCTION = r"'(__shfl(?:_up|_down|_xor)?|anythread|allthreads|ballot|activemask)'"
_INTRINSIC = r"'(atomic[a-z]+|threadfence\w*|__(?!shfl)\w+)'"

# A repair gets the statement of the finding, and the groups of the pattern.
_REPAIRS: dict[str, Callable[..., None]] = {
    "More than one reference to a CUDA object": host_reads.evaluate_managed_on_host,
    "Unsupported CUDA data transfer": host_reads.evaluate_managed_on_host,
    # IS_CONTIGUOUS would describe the copy.
    r"Actual argument (\w+) .* host intrinsic (?!is_contiguous)(\w+)": host_reads.copy_arguments,
    findings.TRANSFERS_VALUE: host_reads.evaluate_on_host,
    f"{findings.COPIES_VARIABLE} '(.*)'": host_reads.read_elements,
    findings.CRASH: host_reads.read_components,
    r"'cuf\.kernel' op stream is expected": kernel_loops.widen_stream,
    "Statement may not appear in cuf kernel code": kernel_loops.jump_by_call,
    r"ATTRIBUTES\(TEXTURE\) is obsolete": declarations.texture_to_device,
    r"Array '(\w+)' without ALLOCATABLE or POINTER": declarations.size_shared_array,
    f"No explicit type declared for {_WARP_FUNCTION}": declarations.import_device_function,
    f"{_WARP_FUNCTION} may not be called in device code": declarations.import_device_function,
    f"No explicit type declared for {_INTRINSIC}": declarations.import_device_intrinsic,
    f"{_INTRINSIC} may not be called in device code": declarations.import_device_intrinsic,
    r"'(\w+)' is use-associated from module 'cudafor'": declarations.hide_imported_name,
    f"{findings.DECLARES_IN_MAIN} '(.*)'": declarations.assign_initial_value,
}


def _may_be_initialized(name: str, source: str) -> bool:
    """Nothing in the FIR tells, so this looks for a declaration or a DATA statement that might."""
    lines = re.sub(r"&[^\n]*\n(?:\s*!.*\n)*", "", source)
    in_declaration = rf"::.*\b{name}\b\s*(?:\([^=\n]*\))?\s*(?:\*[^,=\n]*)?=(?!>)"
    return bool(re.search(rf"(?im){in_declaration}|^\W*data\b.*\b{name}\b", lines))


def _calls_for_repair(finding: Finding, source: str) -> bool:
    if finding.message.startswith(findings.DECLARES_IN_MAIN):
        # What an included file declares has no line of the source.
        return not finding.line or _may_be_initialized(finding.message.split("'")[1], source)
    return any(re.match(pattern, finding.message) for pattern in _REPAIRS)


def _any_to_repair(found: Iterable[Finding], source: str) -> bool:
    return any(_calls_for_repair(each, source) for each in found)


def may_help(found: Iterable[Finding], source: str) -> bool:
    """Whether to try, given the findings of a run on the source as it is."""
    has_concurrent_kernel = re.search(r"(?im)\$cuf.*\n(?:\s*(?:!.*)?\n)*.*\bconcurrent\b", source)
    if has_concurrent_kernel or generics.may_have_device_generic(source):
        return True
    return _any_to_repair(found, source)


def repair(preprocessed: str, try_out: Callable[[str], list[Finding]]) -> str | None:
    """The repaired source, with the user's line numbers. None if nothing has changed."""
    statements = listing.read(preprocessed)
    original = listing.numbered(statements)
    for statement in statements:
        kernel_loops.unfold_concurrent(statement)
    generics.accept_expressions(statements)
    statements = listing.read(listing.located(statements))
    seen: set[Finding] = set()
    tried, text = None, listing.numbered(statements)
    while text != tried:
        for finding in try_out(text):
            if finding not in seen:
                seen.add(finding)
                _apply(finding, statements)
        tried, text = text, listing.numbered(statements)
        # One round is usually enough, and then this run is the one that the caller needs anyway.
        if text != tried and not _any_to_repair(try_out(listing.located(statements)), text):
            break
    return None if text == original else listing.located(statements)


def _apply(finding: Finding, statements: list[Statement]) -> None:
    targets = statements[finding.line - 1 : finding.line] if finding.line else statements
    for pattern, action in _REPAIRS.items():
        if found := re.match(pattern, finding.message):
            for statement in targets:
                action(statement, *found.groups())
