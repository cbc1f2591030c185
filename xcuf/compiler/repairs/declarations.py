"""Repairs of declarations, and of names that nvfortran knows or lets a program redefine."""

from __future__ import annotations

import re

from xcuf.compiler.repairs.listing import PARENTHESES, Statement, outline, split

_DECLARATION = r"(?P<attributes>[^=]*?::)(?P<entities>.*)"
_SPECIFICATION = (
    r"!dir|!\$omp\s*(?:threadprivate|declare)|(?![\w$%\s()~]*=)(?:use|import|implicit|integer|real"
    r"|double|complex|logical|character|byte|type|class|procedure|parameter|dimension|common|data"
    r"|equivalence|external|intrinsic|save|allocatable|pointer|target|volatile|asynchronous|bind"
    r"|contiguous|attributes|namelist|format|abstract|interface|enum|enumerator|end\s*enum)\b"
)


def add_use(statement: Statement, module: str, name: str) -> None:
    if (scope := statement.scope) and (use := f"use {module}, only: {name}") not in scope.after:
        scope.after.insert(0, use)


def import_device_function(statement: Statement, name: str) -> None:
    """nvfortran knows the shuffles and votes without `use cudafor`."""
    add_use(statement, "cudafor", name)


def import_device_intrinsic(statement: Statement, name: str) -> None:
    """Flang knows the atomics and their like in device procedures, but not in kernel loops."""
    add_use(statement, "cudadevice", name)


def hide_imported_name(statement: Statement, name: str) -> None:
    """Lets a program have its own `sum`, or another name that `cudafor` exports."""
    for use in statement.scope.body if statement.scope else ():
        if use.is_a(r"use\s*(?:::)?\s*cudafor\s*(?:$|,(?!\s*only\s*:))"):
            use.text += f", xcuf_hidden_{name} => {name}"


def texture_to_device(statement: Statement) -> None:
    """A texture pointer is a device pointer that kernels only read."""
    if parts := statement.match(_DECLARATION):
        attributes = re.sub(r"(?i)\btexture\b(?=\s*[,:)])", "device", parts["attributes"])
        statement.text = attributes + parts["entities"]


def size_shared_array(statement: Statement, name: str) -> None:
    """An automatic array that takes no room overlays the others, as an assumed-size one does."""
    parts = statement.match(_DECLARATION)
    if parts and re.search(r",\s*shared\b", parts["attributes"], re.I):
        statement.text = re.sub(
            rf"(?i)(\b(?:{name}|dimension)\s*\((?:[^()]|\([^()]*\))*,\s*)(?:([^,()]*):\s*)?\*\s*\)",
            lambda found: "{0}{1}:{1} - 1 + min(0, blockDim%x))".format(found[1], found[2] or 1),
            statement.text,
        )


def _last_specification(program: Statement) -> Statement:
    statement = next(each for each in program.body if not each.is_a(_SPECIFICATION)).previous
    while statement and statement.is_a("!"):
        statement = statement.previous
    return statement or program


def assign_initial_value(statement: Statement, name: str) -> None:
    """Flang drops the initial value of CUDA data in a main program."""
    program = statement.scope
    if program is None:
        return
    for each in program.body:
        objects = re.sub(r"/[^/]*/", "", each.text)
        if each.is_a(r"data\b[^=]*$") and re.search(rf"(?i)(?<![\w%]){name}\b", objects[4:]):
            raise each.error(
                f"DATA cannot initialize the CUDA variable '{name}' in a main program; "
                "give the value in its declaration"
            )
        parts = each.match(_DECLARATION)
        for entity in split(parts["entities"]) if parts else ():
            start = re.match(
                rf"(?i){name}\s*(?:{PARENTHESES})?\s*(?:\*[^=]*)?=(?!>)", outline(entity)
            )
            if start:
                _last_specification(program).after.append(f"{name} = {entity[start.end() :]}")
