"""Where a thread may wait for another, which decides whether threads can run one after another."""

from __future__ import annotations

from functools import cached_property

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, SSAValue

from xcuf.analysis.aliasing import is_same
from xcuf.analysis.device_code import referenced_symbol
from xcuf.analysis.device_module import callers_of, reachable
from xcuf.analysis.effects import (
    ATOMICS,
    BARRIERS,
    CLOCKS,
    is_collective,
    is_output,
    is_volatile_access,
)
from xcuf.analysis.integers import constant
from xcuf.analysis.loops import uncounted_loops
from xcuf.analysis.origins import origin_of
from xcuf.analysis.regions import is_inside
from xcuf.analysis.traversal import walk
from xcuf.dialects import cuf, fir, func, nvvm
from xcuf.syntax.symbols import SymbolTables

_VECTORS = ("tid", "ntid", "ctaid", "nctaid")
_REGISTERS = (*(f"{vector}.{axis}" for vector in _VECTORS for axis in "xyz"), "warpsize", *CLOCKS)
_LIBRARIES = ("_Fortran", "__nv_", "xcuf_", "llvm.")
_IN_LOOPS = (
    *BARRIERS,
    *ATOMICS,
    cuf.SyncWarpOp,
    cuf.ActiveMaskOp,
    cuf.VoteOp,
    cuf.ShuffleOp,
    cuf.FenceOp,
)
_COUNTING = (cuf.AtomicKind.ADD, cuf.AtomicKind.SUB, cuf.AtomicKind.INCREMENT)


class NeedsFibers(Exception):
    """The kernel has no loop form. The text completes "it runs on fibers, because ..."."""

    def __init__(self, op: Operation, reason: str) -> None:
        super().__init__(reason)
        self.op = op


def obstacle(op: Operation) -> str | None:
    """Why `op` cannot be in a loop over threads, wherever it stands."""
    if isinstance(op, nvvm.SpecialRegisterOp):
        return None if op.register in _REGISTERS else f"it reads the register {op.register}"
    if isinstance(op, cuf.BarrierOp) and op.group.data is not cuf.Group.BLOCK:
        return f"it waits for the whole {op.group.data}"
    if isinstance(op, cuf.DeviceOp | nvvm.NvvmOp) and not isinstance(op, _IN_LOOPS):
        return f"it uses '{op.name}'"
    if isinstance(op, fir.DispatchOp) or (isinstance(op, fir.CallOp) and op.callee is None):
        return "it calls a procedure that is chosen at run time"
    return None


def is_foreign(op: Operation | None) -> bool:
    """Whether `op` declares a device procedure that another file of the program defines."""
    if not isinstance(op, func.FuncOp) or not op.is_declaration:
        return False
    return cuf.proc_kind(op) is not None and not op.sym_name.data.startswith(_LIBRARIES)


def _is_read(value: SSAValue) -> bool:
    """False if the value at most goes to a local variable that is never read, such as `istat`."""
    for use in value.uses:
        user = use.operation
        if not isinstance(user, fir.StoreOp):
            return True
        is_local = isinstance(origin_of(user.memref).base.owner, fir.AllocaOp)
        others = (each.operation for each in user.memref.uses)
        if not is_local or not all(isinstance(other, fir.StoreOp) for other in others):
            return True
    return False


def polls(op: Operation) -> bool:
    """Whether `op` reads memory in a way that is meant to see another thread's writes."""
    if isinstance(op, ATOMICS):
        return _is_read(op.result)
    return isinstance(op, fir.LoadOp) and is_volatile_access(op)


def _changes(value: SSAValue, body: Block, depth: int = 8) -> bool:
    """Whether `value` follows from one that the loop carries."""
    if isinstance(op := value.owner, Block):
        return op is body
    return depth > 0 and any(_changes(each, body, depth - 1) for each in op.operands)


def _makes_progress(op: Operation, body: Block) -> bool:
    """Lock-free code takes a ticket, retries with the value that it found, or probes elsewhere."""
    if isinstance(op, cuf.AtomicOp):
        return op.kind.data in _COUNTING and bool(constant(op.value))
    if not isinstance(op, cuf.AtomicCasOp):
        return False
    read = op.expected.owner
    is_reread = isinstance(read, fir.LoadOp) and is_same(read.memref, op.address)
    if is_reread and is_inside(op.expected, body.parent_op() or op):
        return True
    return _changes(op.expected, body) or _changes(op.address, body)


class Procedures:
    """What the functions of a device module do, themselves or through those that they call."""

    def __init__(self, module: ModuleOp) -> None:
        self.module = module
        self.symbols = SymbolTables().table(module)

    def callee(self, op: Operation) -> func.FuncOp | None:
        """The function of this module that `op` calls, or whose address it takes."""
        found = self.symbols.get(referenced_symbol(op) or "")
        return found if isinstance(found, func.FuncOp) and not found.is_declaration else None

    @cached_property
    def _polling(self) -> set[str]:
        return callers_of(self.module, polls)

    def polls(self, op: Operation) -> bool:
        return polls(op) or (self.callee(op) is not None and referenced_symbol(op) in self._polling)

    def spinning(self, loop: Operation) -> Operation | None:
        """The op with which a loop may wait for a thread. A fence is taken for a sign of that."""
        for last, blocks in uncounted_loops(loop):
            for op in (inner for block in blocks for top in block.ops for inner in walk(top)):
                if isinstance(op, cuf.FenceOp) or (
                    self.polls(op) and not _makes_progress(op, last)
                ):
                    return op
        return None

    @cached_property
    def waiting(self) -> set[str]:
        """Those that cannot be called from a loop over threads."""

        def waits(op: Operation) -> bool:
            return bool(self.spinning(op) if op.regions else is_collective(op) or obstacle(op))

        return callers_of(self.module, waits)

    @cached_property
    def _per_thread(self) -> set[str]:
        def knows_its_place(op: Operation) -> bool:
            symbol = self.symbols.get(referenced_symbol(op) or "")
            if isinstance(symbol, fir.GlobalOp):
                return cuf.data_kind(symbol) is cuf.DataKind.SHARED
            return isinstance(op, nvvm.SpecialRegisterOp) or is_foreign(symbol)

        return callers_of(self.module, knows_its_place)

    def depends_on_thread(self, call: Operation) -> bool:
        """Whether the callee may read the thread's indices, or the block's shared memory."""
        name = referenced_symbol(call) or ""
        return name in self._per_thread if self.callee(call) else is_foreign(self.symbols.get(name))

    def has_independent_threads(self, kernel: Operation) -> bool:
        """Whether blocks mean nothing to them. Output has to stay in the order of the blocks."""
        return not any(
            is_output(op) or self.depends_on_thread(op)
            if isinstance(op, fir.CallOp)
            else is_collective(op) or cuf.data_kind(op) is cuf.DataKind.SHARED
            for op in walk(kernel)
        )

    def foreign_callees(self, function: Operation) -> list[str]:
        reached = reachable([function], self.symbols)
        return [
            op.sym_name.data for op in reached if isinstance(op, func.FuncOp) and is_foreign(op)
        ]
