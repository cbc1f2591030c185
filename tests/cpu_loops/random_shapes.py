"""Seeded random kernels in the shapes that the optimisations of the loop form look for.

Some have a flaw on purpose that rules the optimisation out. None has a data race, and all
arithmetic is on integers that do not overflow, so any order of the threads gives one result.
"""

import random

# Grid, block, and the period `p`, which is a power of two only sometimes.
LAUNCHES = [
    ((40, 1, 1), (64, 1, 1), 16),
    ((3, 2, 1), (32, 3, 1), 37),
    ((7, 1, 1), (37, 1, 1), 3),
    ((2, 1, 1), (512, 2, 1), 64),
    ((1, 1, 1), (1, 1, 1), 8),
]

_KERNEL = """\
attributes(global) subroutine {name}(n, p, x, out, bins, sums)
integer, value :: n, p
integer :: x(-4200:), out(0:4200, *), bins(0:*), i, j, k, a, b, t, step{automatic}
real(8) :: sums(0:999), old
integer(8) :: long
{declarations}
i = threadIdx%x + {pitch} * (blockIdx%x - 1)
j = threadIdx%y + blockDim%y * (blockIdx%y - 1)
{body}
end subroutine"""

_KERNEL_LOOP = """\
subroutine {name}(n, p, x, out, bins, sums)
integer :: n, p, i, j, k, a
integer, device :: x(-4200:), out(0:4200, *), bins(0:*)
real(8), device :: sums(0:999)
real(8) :: old
!$cuf kernel do(2) <<<*, *>>>
do j = 1, 2
do i = {first}, n, {step}
{body}
end do
end do
end subroutine"""

# In a file of its own. Only the last one keeps its callers on fibers.
LIBRARY = """\
module library
use cudafor
contains
attributes(device) integer function place(a)
integer :: a
place = a + 3 * threadIdx%x + 5 * blockIdx%x + 7 * threadIdx%y + blockIdx%y
end function
attributes(device) integer function triangle(n)
integer :: own(n)
do k = 1, n
own(k) = k * n
end do
triangle = own(1 + n / 2)
end function
attributes(device) integer function odd_ones(a)
integer :: a
odd_ones = syncthreads_count(iand(a, 1))
end function
end module
"""
_THROUGH_A_THIRD_FILE = """\
module wrappers
use library
contains
attributes(device) integer function wrapped_place(a)
integer :: a
wrapped_place = 2 * place(a)
end function
attributes(device) integer function wrapped_odd_ones(a)
integer :: a
wrapped_odd_ones = 2 * odd_ones(a)
end function
end module
"""


class Writer:
    def __init__(self, rng):
        self.rng, self.declarations, self.automatic = rng, "", ""

    def pick(self, *choices):
        return self.rng.choice(choices)

    def index(self, depth=2):
        """It lies between -4200 and 4200."""
        i = self.pick("i", "i - 1", "i + 2", "i - 20")
        if depth and self.rng.random() < 0.25:
            i = f"({self.index(depth - 1)}) / 2" if depth == 2 else self.index(0)
        p = self.pick("p", "p", "8", "32", "12", "2", "(p + j)")
        return self.pick(
            *(f"mod({i}, {p})", f"modulo({i}, {p}) + 1", f"({i}) / {p}", i),
            *(f"ieor({i}, {p})", f"iand({i}, {p})", f"iand({i}, {p} - 1)", f"ior({i}, {p})"),
            *(f"min({i}, n)", f"max({i}, {p})", f"max(min({i}, n - 3), 5)", f"min({p}, {i})"),
            *(f"merge(1, {i}, {i} > n - 2)", f"merge({i}, {i} - {p}, {i} < {p})"),
            *(f"merge({i}, 3, {i} /= {p})", f"{i} - mod({i}, {p})", f"mod(({i}) / {p}, 5)"),
        )

    def test(self):
        relation = self.pick("<", "<=", ">", ">=", "==", "/=")
        return f"{self.index()} {relation} {self.pick(self.index(), 'i', 'p', 'n - 4', '0')}"

    def guarded(self, body):
        every = self.pick("mod(i + j, 2)", "mod(i - 1, p)", "mod(i - 9, 3)", "iand(i, p - 1)")
        periodic = f"{every} == {self.pick(0, 1, 'j', -1)}{self.pick('', ' .and. i < n')}"
        periodic = self.pick(periodic, periodic, f"(i - 1) / 32 < {self.pick('p', 'j')}")
        guard = self.pick(
            "i <= n", "i > 3 .and. i < n", "i <= n .and. j /= 2", self.test(), periodic
        )
        return self.pick(
            f"if ({guard}) then\n{body}\nend if", f"if (.not. ({guard})) return\n{body}", body
        )

    def subscripts(self):
        add = "out(i, j) = out(i, j) +"
        update = f"{add} 3 * x({self.index()})"
        lines = [f"out(i, j) = x({self.index()}) - x({self.index()})"]
        for _ in range(self.rng.randint(1, 3)):
            lines.append(
                self.pick(
                    f"if ({self.test()}) {update}",
                    f"a = i + 1\nif (a > {self.pick('n', 'p')}) a = 1\n{add} x(a)",
                    f"do k = 1, mod(p, 5)\n{add} x({self.index()} + k)\nend do",
                    f"do k = -2, 2\nif (i + k >= 1 .and. i + k <= n) {add} x(i + k)\nend do",
                    f"do k = -1, 1\n{add} x({self.index().replace('(i', '(k + i')})\nend do",
                    f"{add} {self.pick('threadIdx%x', 'blockIdx%x', 'i * i / 99')}",
                )
            )
        return self.guarded("\n".join(lines))

    def recurrence(self):
        self.automatic = self.pick(", column(0:70)", ", column(0:p)", ", column(0:p + iand(n, 3))")
        last = self.pick("p", "p", "min(p, 1 + iand(i, 7))", "p - 1")
        body = (
            f"column(0) = x(i)\ndo k = 1, {last}\n"
            "column(k) = mod(3 * column(k - 1) + x(i + k), 1009)\nend do\n"
            + self.pick("", "", "call syncthreads()\n")
            + f"a = 0\ndo k = {last}, 0, -1\na = mod(2 * a + column(k) + x(i - k), 1009)\nend do\n"
            f"out(i, j) = a + {self.pick('0', '0', 'column(iand(a, 1))', 'sum(column(:1))')}"
        )
        return body if "syncthreads" in body else self.guarded(body)

    def grid_stride(self):
        work = self.pick(
            *["out(k, j) = out(k, j) + x(k) * k"] * 3,
            "out(k, j) = i",
            "t = k / (3 * p)\nb = k - 3 * p * t\nout(b + 3 * p * t, j) = x(t) * x(mod(b, p))",
            "out(k + step, j) = out(k, j) + 1",
            "out(i, j) = mod(3 * out(i, j) + x(k), 1009)",
            "a = mod(3 * a + x(k), 1009)\nout(k, j) = a",
        )
        last = self.pick("1500", "n", "0", "23 * p")
        loop = self.pick(
            f"do k = i, {last}, step\n{work}\nend do",
            f"k = i\ndo while (k <= {last})\n{work}\nk = k + step\nend do",
        )
        after = self.pick("", "", "", "\nout(i, j) = out(i, j) + 1")
        return f"step = blockDim%x * gridDim%x\na = 1\n{loop}{after}"

    def scatter(self):
        where = self.pick("mod(i * 7 + k, 1000)", "mod(i / 4 + k, 1000)", "abs(x(i + k))", "j")
        update = self.pick(
            f"a = atomicAdd(bins({where}), k)",
            f"a = atomicSub(bins({where}), x(i))",
            f"old = atomicAdd(sums({where}), 0.5d0 * k)",
            f"old = atomicAdd(sums({where}), 1d0)\na = atomicAdd(bins(iand(i, 63)), 1)",
            f"a = atomicMax(bins({where}), i)",
        )
        return self.guarded(self.pick(f"k = 2\n{update}", f"do k = 1, p\n{update}\nend do"))

    def network(self):
        self.declarations = "integer, shared :: tile(0:1023, 3)"
        partner = self.pick("ieor(t, k)", "ieor(t, k)", "ieor(t, 2 * k - 1)")
        order = self.pick("a > b", "(a > b) .eqv. (iand(t, 2 * k) == 0)", "iand(a, 3) < iand(b, 3)")
        return (
            "t = threadIdx%x - 1\nstep = threadIdx%y\ntile(t, step) = x(i + j)\n"
            "call syncthreads()\nk = 32\ndo while (k > 0)\n"
            f"if ({partner} > t .and. {partner} < blockDim%x) then\n"
            f"a = tile(t, step)\nb = tile({partner}, step)\n"
            f"if ({order}) then\ntile(t, step) = b\ntile({partner}, step) = a\nend if\nend if\n"
            "call syncthreads()\nk = k / 2\nend do\nout(i, j) = tile(t, step)"
        )

    def limits(self):
        """Each value is computed only by the threads for which it fits its kind."""
        sign, kind = self.pick("+", "-"), self.pick("", "_8")
        name, relation = "long" if kind else "a", self.pick("<", "<=", ">", ">=", "==")
        edge = f"({sign}huge(0{kind}))"
        inward = "-" if sign == "+" else "+"
        other = self.pick(f"{edge} {inward} p", f"-{edge}", "n", edge)
        work = self.pick(
            f"if ({name} {relation} {other}) then\nout(i, j) = 1\nelse\nout(i, j) = x(i)\nend if",
            f"do while ({name} {'>' if sign == '+' else '<'} -{edge} / 2)\n"
            f"out(i, j) = out(i, j) + x(i)\n{name} = {name} {inward} huge(0{kind}) / 4\nend do",
            f"out(i, j) = x(merge(i, i - 1, {name} {relation} {other}))",
        )
        return f"if (i > p) then\n{name} = {edge} {inward} (i - p - 1)\n{work}\nend if"

    def calls(self):
        terms = ("place(x(i))", "wrapped_place(i)", "triangle(1 + iand(i, 7))")
        term = self.pick(*terms, *terms, "odd_ones(x(i))", "wrapped_odd_ones(i)")
        body = f"a = {term}\nout(i, j) = a"
        return body if "odd" in term else self.guarded(body)

    def kernel_loop(self, name):
        """A host procedure with the same arguments."""
        body = self.pick(self.subscripts, self.scatter, self.column)()
        while "Idx" in body or "return" in body:
            body = self.subscripts()
        first = self.pick("1", "p")
        return _KERNEL_LOOP.format(name=name, body=body, first=first, step=self.pick(1, 1, 2))

    def column(self):
        return (
            "out(i, 1 + 3 * (j - 1)) = x(i)\ndo k = 1, p\n"
            "out(i, 3 * j) = mod(out(i, 3 * j) * 3 + x(i + k), 1009)\nend do"
        )

    def kernel(self, name, seed):
        shapes = (self.subscripts, self.recurrence, self.grid_stride, self.subscripts)
        shapes += (self.scatter, self.network, self.limits, self.calls)
        shape = shapes[seed % len(shapes)]
        pitch = (
            self.pick("blockDim%x", "blockDim%x", "64") if shape == self.scatter else "blockDim%x"
        )
        return _KERNEL.format(name=name, body=shape(), pitch=pitch, **vars(self))


def files(seeds):
    """The sources of a program, in order. It prints a line for each launch."""
    kernels, launches = [], []
    for seed in seeds:
        writer, name, is_loop = Writer(random.Random(seed)), f"seed{seed}", seed % 9 == 8
        kernels.append(writer.kernel_loop(name) if is_loop else writer.kernel(name, seed))
        for grid, block, period in LAUNCHES:
            chevrons = "" if is_loop else f"<<<dim3{grid}, dim3{block}>>>"
            n = max(grid[0] * block[0] - 5, 1)
            launches.append(f"call {name}{chevrons}({n}, {period}, x, out, bins, sums)")
            launches.append(f"call show('seed {seed} period {period}')")
    main = _PROGRAM.format(kernels="\n".join(kernels), launches="\n".join(launches))
    return {"library.cuf": LIBRARY, "wrappers.cuf": _THROUGH_A_THIRD_FILE, "main.cuf": main}


_PROGRAM = """\
module kernels
use wrappers
implicit none
contains
{kernels}
end module

program main
use kernels
implicit none
integer, managed, allocatable :: x(:), out(:), bins(:)
real(8), managed, allocatable :: sums(:)
integer :: i
allocate(x(9000), out(6 * 4201), bins(1000), sums(1000))
do i = 1, size(x)
x(i) = mod(i * i, 83)
end do
call show('start')
{launches}
contains
subroutine show(title)
character(*) :: title
integer(8) :: hash
integer :: status
status = cudaDeviceSynchronize()
hash = 0
do i = 1, size(out)
if (title /= 'start') hash = mod(31 * hash + out(i), 1000000007_8)
out(i) = 0
end do
do i = 1, size(bins)
if (title /= 'start') hash = mod(31 * hash + bins(i) + nint(2 * sums(i)), 1000000007_8)
bins(i) = 0
sums(i) = 0
end do
print '(a, *(1x, i0))', title, cudaGetLastError(), hash
end subroutine
end program
"""
