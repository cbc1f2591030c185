"""Seeded random array syntax, in a program that is plain Fortran unless it is compiled as CUDA."""

import random

# Each array's bounds. `given` and `shaped` are dummies, and the others are small local arrays.
_ARRAYS = {
    "given": [(-2, 3), (0, 4)],
    "shaped": [(2, 7), (1, 3)],
    "line": [(0, 5)],
    "three": [(1, 3)],
    "square": [(-1, 1), (1, 3)],
}


def _section(rng, length, of=None):
    """A section of rank 1, with constant subscripts or with ones that depend on `one`."""
    while True:
        name = of or rng.choice([*_ARRAYS])
        bounds = _ARRAYS[name]
        axis, step = rng.randrange(len(bounds)), rng.choice([1, 1, -1, 2, -2])
        low, high = bounds[axis]
        first = rng.randint(low, high)
        last = first + (length - 1) * step
        if low <= last <= high:
            break
    scale = rng.choice(["", "", "", "*one"])
    subscripts = [f"{rng.randint(*each)}{scale}" for each in bounds]
    subscripts[axis] = f"{first}{scale}:{last}:{step}"
    return f"{name}({', '.join(subscripts)})"


def _statement(rng):
    length = rng.choice([2, 3, 3])
    a, b, c = (_section(rng, length) for _ in range(3))
    read, updated = _section(rng, length, "square"), _section(rng, length, "given")
    # Flang refuses to pass a section that it knows to have gaps, for a dummy of assumed shape.
    whole = rng.choice(
        ["three", "line", "line(1:4)", "square(:, 2)", "shaped(3:6, 2)", "given(:, 3)"]
    )
    return rng.choice(
        [
            f"{a} = {b}",
            f"{a} = {b}",
            f"{a} = mod({b} + 3*{c}, 101)",
            f"{a} = mod(sum({b}) + maxval({c}), 101)",
            f"{a} = mod(weighted({whole}) + sum(three) + minval(line), 101)",
            f"call rotate({whole})",
            f"call blend({length}, {read}, {updated})",
            f"call reverse({_section(rng, 2, 'shaped')}, {_section(rng, 2, 'line')})",
            "do k = 1, 3\nthree(k) = mod(square(k - 2, 4 - k) + line(2*k - 1), 101)\nend do",
        ]
    )


def program(seeds):
    kernels, calls = [], []
    for seed in seeds:
        rng = random.Random(seed)
        statements = "\n".join(_statement(rng) for _ in range(rng.randint(2, 6)))
        kernels.append(_KERNEL.format(seed=seed, statements=statements))
        calls.append(_CALL.format(seed=seed))
    return _PROGRAM.format(kernels="".join(kernels), calls="".join(calls))


_KERNEL = """\
!@cuf attributes(global) &
subroutine seed{seed}(given, shaped, one)
integer :: given(-2:3, 0:4), shaped(2:, :), line(0:5), three(3), square(-1:1, 3), k
integer, value :: one
line = given(:, 1)
three = shaped(3, :)
square = given(0:2, 2:4)
{statements}
given(:, 0) = given(:, 0) + line
shaped(2:4, :) = shaped(2:4, :) + square
shaped(7, :) = shaped(7, :) + three
end subroutine
"""

_CALL = """\
a = start(:, :5)
b = start(:, 4:)
call seed{seed} &
!@cuf <<<1, 1>>> &
(a, b, 1)
result(:, :5) = a
result(:, 6:) = b
print '(*(1x, i0))', {seed}, result
"""

_PROGRAM = """\
module kernels
!@cuf use cudafor
implicit none
contains
!@cuf attributes(device) &
integer function weighted(v)
integer, intent(in) :: v(0:)
weighted = v(0) + 2*v(ubound(v, 1)) + 3*sum(v(1:))
end function

!@cuf attributes(device) &
subroutine rotate(v)
integer :: v(:), first
first = v(1)
v(:size(v) - 1) = v(2:)
v(size(v)) = first
end subroutine

!@cuf attributes(device) &
subroutine blend(n, v, w)
integer, value :: n
integer, intent(in) :: v(n)
integer :: w(n)
w = mod(w + 2*v, 101)
end subroutine

!@cuf attributes(device) &
subroutine reverse(v, w)
integer, intent(in) :: v(2)
integer, intent(out) :: w(2)
w = [v(2), v(1)]
end subroutine
{kernels}
end module

program main
use kernels
implicit none
integer :: a(6, 5), b(6, 3), start(6, 6), result(6, 8), i
!@cuf attributes(device) :: a, b
start = reshape([(mod(i*i*i, 97), i = 1, 36)], [6, 6])
{calls}
end program
"""
