"""Seeded random kernels that have no data race, so that any order of threads gives one result.

A thread writes only its own elements of `out` and `tile`. Others read `tile` only between two
barriers, where nobody writes it. All arithmetic is on integers that stay far from overflow.
"""

import random
from dataclasses import dataclass, replace
from enum import IntEnum

# Grid and block. `n` cuts the last block short.
LAUNCHES = [
    ((3, 1, 1), (64, 1, 1)),
    ((5, 2, 1), (16, 4, 1)),
    ((2, 1, 2), (7, 3, 2)),
    ((40, 1, 1), (37, 1, 1)),
    ((1, 1, 1), (1, 1, 1)),
    ((1, 2, 1), (32, 2, 16)),
]
_DEEPEST = 3

_DECLARATIONS = """\
integer, value :: n
integer, intent(in) :: x(-99:)
integer :: out(2100, 2), totals(4)
integer :: t, g, i, warp, threads, old, a, b, c, u, w, k1, k2, k3, own(3), table(0:7)
integer(8) :: long
logical :: flag"""

_START = """\
threads = blockDim%x * blockDim%y * blockDim%z
i = threadIdx%x + blockDim%x * (blockIdx%x - 1)
g = threadIdx%y - 1 + blockDim%y * (threadIdx%z - 1)
t = threadIdx%x + blockDim%x * g
g = g + blockDim%y * blockDim%z * (blockIdx%y - 1 + gridDim%y * (blockIdx%z - 1))
g = i + blockDim%x * gridDim%x * g
warp = (t - 1) / 32
a = x(g); b = i; c = 0; u = n; w = blockIdx%y; long = g; flag = i > 3
own = [a, 2, b]
table = b"""

_END = "out(g, 1) = out(g, 1) + a + 3*b + 5*c + 7*u + 11*w + int(long) + merge(1, 0, flag)"


class Together(IntEnum):
    """The largest group of threads that is sure to take the same path."""

    THREAD = 0
    WARP = 1
    BLOCK = 2


@dataclass(frozen=True)
class Scope:
    together: Together = Together.BLOCK
    depth: int = 0
    counters: tuple[tuple[str, Together], ...] = ()
    reads_tile: bool = False
    may_leave: bool = False
    """Whether `exit` and `cycle` are allowed: the loop has no barrier that they could skip."""
    may_return: bool = True

    def inner(self, together, **changes):
        return replace(self, together=min(self.together, together), depth=self.depth + 1, **changes)


class Writer:
    """Writes one kernel, and the procedures that it calls."""

    def __init__(self, name, rng):
        self.name, self.rng = name, rng
        self.procedures = []
        self.has_barriers = rng.random() < 0.7
        self.has_warps = self.has_barriers and rng.random() < 0.4

    def pick(self, *choices):
        return self.rng.choice([choice for choice in choices if choice])

    def small(self):
        return self.rng.randint(1, 5)

    def atom(self, scope, same):
        names = ["n", "u", "w", "blockDim%x", "blockIdx%y", "x(7)", "x(w)", str(self.small())]
        names += [name for name, together in scope.counters if together >= same]
        if self.has_barriers:
            names += ["blockIdx%x"] + ["tile(1)"] * scope.reads_tile
        if same is Together.WARP:
            names += ["warp"] * 8
        if same is Together.THREAD:
            names += ["a", "b", "c", "i", "i", "g", f"x(i + {self.small()})", "x(modulo(a, 99))"]
            names += ["out(g, 2)", f"own({self.rng.randint(1, 3)})", "table(iand(b, 7))"]
            names += ["t", "threadIdx%x"] * self.has_barriers + ["threadIdx%y"]
            names += ["tile(threads + 1 - t)", "tile(1 + mod(t, threads))"] * 4 * scope.reads_tile
        return self.rng.choice(names)

    def number(self, scope, same=Together.THREAD):
        left, right = self.atom(scope, same), self.atom(scope, same)
        return self.pick(
            *(left, left, f"({left} + {right})", f"({left} - {right})"),
            *(f"({self.small()} * {left} - {right})", f"({left} / {self.small()})"),
            *(f"min({left}, {right})", f"ieor({left}, {right})"),
        )

    def test(self, scope, same):
        def one():
            left, right = self.number(scope, same), self.number(scope, same)
            relation = self.pick("<", "<=", ">", ">=", "==", "/=")
            index = self.pick("i", "g", "-i", "2 * i", self.has_barriers and "(t - 1) / 8")
            return self.pick(
                f"{left} {relation} {right}",
                f"mod({left}, 3) == 0",
                not same and f"{index} {relation} {self.number(scope, Together.BLOCK)}",
                not same and self.pick("flag", "i <= n"),
            )

        return self.pick(one(), one(), f"{one()} .and. {one()}", f".not. ({one()} .or. {one()})")

    def agreement(self, scope):
        level = self.pick(*["THREAD"] * 2, *["BLOCK"] * 2, self.has_warps and "WARP")
        return min(Together[level], scope.together) if self.rng.random() < 0.8 else Together[level]

    def body(self, scope, most=3):
        return "\n".join(self.statement(scope) for _ in range(self.rng.randint(1, most)))

    def statement(self, scope):
        kinds = [self.assignment] * 4 + [self.store, self.atomic, self.jump]
        if scope.depth < _DEEPEST:
            kinds += [self.branch] * 2 + [self.loop] * 3 + [self.selection, self.call]
        if self.has_barriers and scope.together is Together.BLOCK and not scope.reads_tile:
            kinds += [self.exchange] * 3 + [self.vote, self.count_in_shared]
        if self.has_warps and scope.together >= Together.WARP:
            kinds += [self.warp_function] * 4
        return self.rng.choice(kinds)(scope)

    def assignment(self, scope):
        name, value = self.pick("a", "b", "c"), self.number(scope)
        uniform = self.number(scope, Together.BLOCK)
        return self.pick(
            *[f"{name} = mod({name} * 3 + {value}, 1009)"] * 3,
            f"{name} = {name} + {self.small()}",
            f"{name} = i - {self.small()}",
            f"{name} = mod({uniform}, 50)",
            f"flag = {self.test(scope, Together.THREAD)}",
            f"long = long + mod({value}, 7)",
            f"own({self.rng.randint(1, 3)}) = mod({value}, 1009)",
            f"own = mod(own + {self.pick('a', 'i', 'u')}, 101)",
            f"table(iand({name}, 7)) = mod({value}, 1009)",
            *[f"{self.pick('u', 'w')} = modulo({uniform}, 90)"] * 2 * (scope.together == 2),
        )

    def store(self, scope):
        return f"out(g, 2) = mod(2 * out(g, 2) + {self.number(scope)}, 1009)"

    def atomic(self, scope):
        value = f"mod({self.number(scope)}, 100)"
        return "old = " + self.pick(
            f"atomicAdd(totals(1), {value})",
            f"atomicMax(totals(2), {value})",
            f"atomicXor(totals(3), {value})",
            f"atomicAdd(totals(1 + 3 * iand(a, 1)), {value})",
        )

    def jump(self, scope):
        jumps = ["return"] * scope.may_return + ["exit", "cycle"] * 2 * scope.may_leave
        if not jumps:
            return self.store(scope)
        test = f"{self.test(scope, Together.THREAD)} .and. mod(g, {self.small()}) == 0"
        return f"if ({test}) {self.pick(*jumps)}"

    def branch(self, scope):
        inner = scope.inner(same := self.agreement(scope))
        other = f"else\n{self.body(inner, 2)}\n" * (self.rng.random() < 0.4)
        return f"if ({self.test(scope, same)}) then\n{self.body(inner)}\n{other}end if"

    def selection(self, scope):
        inner = scope.inner(same := self.agreement(scope))
        cases = "".join(f"case {c}\n{self.body(inner, 1)}\n" for c in ("(0)", "(2:3)", "default"))
        return f"select case (mod({self.number(scope, same)}, 5))\n{cases}end select"

    def loop(self, scope):
        same, k = self.agreement(scope), f"k{scope.depth + 1}"
        may_leave = self.rng.random() < 0.3
        inner = scope.inner(Together.THREAD if may_leave else same, may_leave=may_leave)
        body = self.body(replace(inner, counters=(*scope.counters, (k, same))))
        limit = f"mod({self.number(scope, same)}, 5)"
        controls = [("1", limit, "1"), (limit, "-1", "-2"), ("1", "3", "1"), ("0", "40", "1")]
        if same is Together.THREAD:
            controls += [("i", "n", "blockDim%x * gridDim%x / 3 + 5"), ("i", "i + 4", "2")] * 2
            body = self.pick(body, f"c = mod(c + x({k}), 1009)\n{body}")
        first, last, step = self.rng.choice(controls[: 3 if scope.counters else None])
        if may_leave or self.rng.random() < 0.6 or last == limit:
            final = f"\nb = mod(b + {k}, 1009)" * (self.rng.random() < 0.2)
            return f"do {k} = {first}, {last}, {step}\n{body}\nend do{final}"
        relation = ">=" if step == "-2" else "<="
        step = self.pick(step, step == "1" and f"{k} + 1")
        return (
            f"{k} = {first}\ndo while ({k} {relation} {last})\n{body}\n{k} = {k} + ({step})\nend do"
        )

    def call(self, scope):
        """A procedure sees the same names. It gets them by reference."""
        name = f"{self.name}_{len(self.procedures)}"
        self.procedures.append("")
        position = len(self.procedures) - 1
        may_return = scope.together is Together.THREAD
        inner = scope.inner(scope.together, counters=(), may_leave=False, may_return=may_return)
        names = "n, x, out, totals, t, g, i, warp, threads, a, b, c, u, w, own, table, long, flag"
        shared = "\ninteger, shared :: tile(*), counts(*)" * self.has_barriers
        names += ", tile, counts" * self.has_barriers
        self.procedures[position] = (
            f"attributes(device) subroutine {name}({names})\n"
            f"{_DECLARATIONS}{shared.replace(', shared', '')}\n{self.body(inner)}\nend subroutine"
        )
        return f"call {name}({names})"

    def exchange(self, scope):
        reading = self.body(replace(scope.inner(scope.together), reads_tile=True))
        write = f"tile(t) = mod({self.number(scope)}, 1009)"
        write = self.pick(write, f"if ({self.test(scope, Together.THREAD)}) {write}")
        return f"{write}\ncall syncthreads()\n{reading}\ncall syncthreads()"

    def vote(self, scope):
        kind, test = self.pick("count", "and", "or"), self.test(scope, Together.THREAD)
        return f"w = mod(syncthreads_{kind}(merge(1, 0, {test})), 90)"

    def count_in_shared(self, scope):
        update = self.pick("atomicAdd(counts(1 + iand(a, 1)), 1)", "atomicMax(counts(2), b)")
        return (
            f"old = {update}\ncall syncthreads()\n"
            "c = mod(c + counts(1) + counts(2), 1009)\ncall syncthreads()"
        )

    def warp_function(self, scope):
        name, test = self.pick("a", "b", "c"), self.test(scope, Together.THREAD)
        operand = self.pick(str(self.small()), "16", f"1 + iand({self.number(scope)}, 15)")
        shuffle = "__shfl" + self.rng.choice(["", "_up", "_down", "_xor"])
        width = self.rng.choice(["", "", ", 8"])
        vote = self.pick("ballot_sync", "any_sync", "all_sync")
        return self.pick(
            *[f"{name} = mod({name} + {shuffle}(a, {operand}{width}), 1009)"] * 3,
            f"long = {shuffle}(long, {operand}{width})",
            f"{name} = nint({shuffle}(real(b, {self.pick(4, 8)}), {operand}))",
            f"{name} = mod({vote}(-1, merge(1, 0, {test})), 1009)",
            f"{name} = mod({self.pick(f'ballot({test})', 'activemask()')}, 1009)",
            f"flag = {self.pick('anythread', 'allthreads')}({test})",
            "call syncwarp(-1)",
        )

    def kernel(self):
        shared = "\ninteger, shared :: tile(1024), counts(2)" * self.has_barriers
        clear = "\ntile(t) = t\nif (t == 1) counts = 0\ncall syncthreads()" * self.has_barriers
        body = "\n".join(self.statement(Scope()) for _ in range(self.rng.randint(2, 5)))
        end = self.pick(_END, f"{_END} + sum(own) + table(iand(g, 7))")
        head = f"attributes(global) subroutine {self.name}(n, x, out, totals)"
        kernel = f"{head}\n{_DECLARATIONS}{shared}\n{_START}{clear}\n{body}\n{end}\nend subroutine"
        return "\n".join([*self.procedures, kernel])


def _launch(name, index, grid, block):
    # Every other launch gets a section with a stride, which is not contiguous.
    x, n = ("x", "x(::2)")[index % 2], max(grid[0] * block[0] - 5, 1)
    return (
        "out = 0\ntotals = 0\n"
        f"call {name}<<<dim3{grid}, dim3{block}>>>({n}, {x}, out, totals)\n"
        f"call show('{name} launch {index}')"
    )


def program(seeds):
    """A program with the kernel of each seed. It prints a line for each launch."""
    names = {f"seed{seed}": random.Random(seed) for seed in seeds}
    kernels = "\n".join(Writer(name, rng).kernel() for name, rng in names.items())
    launches = (_launch(name, n, *shape) for name in names for n, shape in enumerate(LAUNCHES))
    return _PROGRAM.format(kernels=kernels, launches="\n".join(launches))


_PROGRAM = """\
module kernels
use cudafor
implicit none
contains
{kernels}
end module

program main
use kernels
implicit none
integer, managed, allocatable :: x(:), out(:, :), totals(:)
integer :: i
allocate(x(9000), out(2100, 2), totals(4))
do i = 1, size(x)
x(i) = mod(i * i, 83)
end do
{launches}
contains
subroutine show(title)
character(*) :: title
integer(8) :: hash
integer :: j, k, status
status = cudaDeviceSynchronize()
hash = 0
do k = 1, 2
do j = 1, 2100
hash = mod(31 * hash + out(j, k), 1000000007_8)
end do
end do
print '(a, *(1x, i0))', title, cudaGetLastError(), hash, (totals(j), j = 1, 4)
end subroutine
end program
"""
