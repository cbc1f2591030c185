"""Symbol lookup in constant time. xDSL's own walks the whole table for each name."""

from __future__ import annotations

from xdsl.dialects.builtin import StringAttr, SymbolRefAttr
from xdsl.ir import Operation
from xdsl.traits import SymbolTable


def symbol_name(op: Operation) -> str | None:
    name = op.get_attr_or_prop("sym_name")
    return name.data if isinstance(name, StringAttr) else None


class SymbolTables:
    """Indexes each symbol table when it is first asked about.

    Whoever adds or removes a symbol afterwards says so with `add` or `remove`.
    """

    def __init__(self) -> None:
        self._tables: dict[Operation, dict[str, Operation]] = {}
        self._is_table: dict[type[Operation], bool] = {}

    def table(self, owner: Operation) -> dict[str, Operation]:
        """The symbols directly inside `owner`, in order."""
        if (table := self._tables.get(owner)) is None:
            blocks = (block for region in owner.regions for block in region.blocks)
            named = ((symbol_name(op), op) for block in blocks for op in block.ops)
            table = self._tables[owner] = {name: op for name, op in named if name is not None}
        return table

    def nearest_table(self, op: Operation | None) -> Operation | None:
        """`op` if it is a symbol table, or else the closest one around it."""
        while op is not None:
            cls = type(op)
            if cls not in self._is_table:
                self._is_table[cls] = cls.has_trait(SymbolTable, value_if_unregistered=False)
            if self._is_table[cls]:
                return op
            op = op.parent_op()
        return None

    def lookup(self, anchor: Operation, name: str | StringAttr | SymbolRefAttr) -> Operation | None:
        """Resolves `name` in the symbol table nearest to `anchor`, and in no outer one."""
        if isinstance(name, SymbolRefAttr):
            path = [part.data for part in (name.root_reference, *name.nested_references)]
        else:
            path = [name if isinstance(name, str) else name.data]
        found = self.nearest_table(anchor)
        for part in path:
            found = None if found is None else self.table(found).get(part)
        return found

    def add(self, op: Operation) -> None:
        """Records a symbol that was just inserted."""
        owner, name = op.parent_op(), symbol_name(op)
        if owner is not None and owner in self._tables and name is not None:
            self._tables[owner][name] = op

    def remove(self, op: Operation) -> None:
        """Forgets a symbol that is about to be detached or renamed."""
        owner, name = op.parent_op(), symbol_name(op)
        if owner is not None and owner in self._tables and name is not None:
            self._tables[owner].pop(name, None)
