"""Seeded random kernels whose first subscript comes from any axis of the launch."""

import random

_KERNEL = """\
attributes(global) subroutine seed{seed}(a, b, n, ready)
integer, value :: n
integer :: a(n, n, n), b(n, n, n), x, y, z
integer, volatile :: ready
x = threadIdx%x + blockDim%x * (blockIdx%x - 1)
y = threadIdx%y + blockDim%y * (blockIdx%y - 1)
z = threadIdx%z + blockDim%z * (blockIdx%z - 1)
{wait}
{opening}
if (max(x, y, z) <= n) b({place}) = b({place}) + a({place}) * x + y - 2 * z + {register}
{closing}
end subroutine"""

_PROGRAM = """\
module kernels
contains
{kernels}
end module
use cudafor
use kernels
integer, parameter :: n = 21
integer, managed :: a(n, n, n), b(n, n, n), ready
a = reshape([(mod(i * i, 83), i = 1, n**3)], shape(a))
ready = 1
{launches}
end
"""


def program(seeds):
    kernels, launches = [], []
    for seed in seeds:
        rng = random.Random(seed)
        axis, strides = rng.choice("xyz"), rng.random() < 0.4
        names = "threadIdx", "blockIdx", "blockDim", "gridDim"
        kernels.append(
            _KERNEL.format(
                seed=seed,
                wait="do while (ready == 0); end do" * (seed % 5 == 4),
                opening=f"do while ({axis} <= n)" * strides,
                closing=f"{axis} = {axis} + blockDim%{axis} * gridDim%{axis}\nend do" * strides,
                place=", ".join(rng.sample("xyz", 3)),
                register=rng.choice(["0", f"{rng.choice(names)}%{rng.choice('xyz')}"]),
            )
        )
        for _ in range(3):
            grid, block = (tuple(rng.randint(1, most) for _ in "xyz") for most in (5, 10))
            launches += [
                f"b = 0; call seed{seed}<<<dim3{grid}, dim3{block}>>>(a, b, n, ready)",
                "i = cudaDeviceSynchronize(); print *, i, sum(b * (1_8 + a))",
            ]
    return _PROGRAM.format(kernels="\n".join(kernels), launches="\n".join(launches))
