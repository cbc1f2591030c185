"""Programs with objects that nvcc compiled run on the CPU, and their relocatable code on a GPU."""

import shutil
from pathlib import Path

import pytest
from libraries.needs import INCLUDE_FLAGS, ON_CPU, needs_header
from tool_runs import output_of, run

pytestmark = [pytest.mark.flang, pytest.mark.cc, pytest.mark.cuda]

FOLDER = Path(__file__).parent / "cuda_c"
CCCL = needs_header("cccl/thrust/sort.h", "nvidia-cuda-cccl")
CALLS_CHECK = "interface\nsubroutine check() bind(c)\nend\nend interface\n{}\nend\n"
FILL = """\
extern "C" __global__ void fill(float *a) { a[threadIdx.x] = 2; }
extern "C" void launch_fill(float *a) { fill<<<1, 2>>>(a + 2); }
"""
CALLS_FILL = """\
interface
  attributes(global) subroutine fill(a) bind(c)
    real :: a(*)
  end subroutine
  subroutine launch_fill(a) bind(c)
    real, device :: a(*)
  end subroutine
end interface
real, device :: a_d(4)
real :: a(4)
print '(a)', 'started'
if (command_argument_count() == 0) call launch_fill(a_d)
call fill<<<1, 2>>>(a_d)
a = a_d
print '(f3.1)', sum(a)
end
"""
CALLS_TWICE = """\
interface
  attributes(device) integer function twice(n) bind(c)
    {} n
  end
end interface
integer, device :: n(4)
!$cuf kernel do
do i = 1, 4
  n(i) = twice(i)
end do
i = n(4)
print '(i0)', i
end
"""
TWICE = 'extern "C" __device__ int twice(int n) { return 2 * n; }'
CALLS_PRINT = "  2.5  0.5  2.5 -7.0  1.5  2.0  3.0  1.0  2.0 1\n -222 -260 -262 -220\n"


def compile_both(folder, c_side, fortran, *nvcc_flags):
    (folder / "side.cu").write_text(c_side)
    (folder / "main.cuf").write_text(fortran)
    output_of("nvcc", "-c", "-w", *INCLUDE_FLAGS, *nvcc_flags, "side.cu", cwd=folder)
    return "main.cuf", "side.o"


def run_check(folder, c_side, *nvcc_flags, fortran="call check()", flags=()):
    inputs = compile_both(folder, c_side, CALLS_CHECK.format(fortran), f"-I{FOLDER}", *nvcc_flags)
    output_of("xcuf", *flags, *inputs, cwd=folder)
    return run(folder / "a.out", env=ON_CPU)


@pytest.mark.parametrize(
    ("name", "checks", "flags"),
    [
        pytest.param("arithmetic", 32, ["--extended-lambda", "-fmad=false"], marks=CCCL),
        pytest.param("threads", 13, [], marks=CCCL),
        pytest.param("threads", 13, ["-arch=sm_90", "-rdc=true"], marks=CCCL),
        ("host_calls", 15, []),
        ("host_calls", 15, ["-G", "-rdc=true", "--default-stream=per-thread"]),
        pytest.param("algorithms", 3, [], marks=CCCL),
    ],
    ids=str,
)
def test_a_program_that_checks_itself(name, checks, flags, tmp_path):
    done = run_check(tmp_path, f'#include "{name}.cu"', *flags)
    assert (done.stdout, done.stderr) == (f"{checks} checked\n", "")


def test_the_checking_mode_has_nothing_to_say_about_cuda_c(tmp_path):
    done = run_check(tmp_path, '#include "host_calls.cu"', flags=["--check"])
    assert (done.stdout, done.stderr) == ("15 checked\n", "")


@pytest.mark.parametrize("flag", ["--compress-mode=size", "--compress-mode=speed", "--no-compress"])
def test_both_languages_launch_a_kernel(flag, tmp_path):
    output_of("xcuf", *compile_both(tmp_path, FILL, CALLS_FILL, flag), cwd=tmp_path)
    assert output_of(tmp_path / "a.out", env=ON_CPU) == "started\n8.0\n"


@pytest.fixture(scope="module")
def relocatable(tmp_path_factory):
    folder = tmp_path_factory.mktemp("relocatable")
    output_of("nvcc", "-dc", FOLDER / "functions.cu", FOLDER / "other.cu", cwd=folder)
    shutil.copy(folder / "other.o", folder / 'a "long" name for a member.o')
    output_of("ar", "rcs", "libboth.a", 'a "long" name for a member.o', "functions.o", cwd=folder)
    output_of("ld", "-r", "functions.o", "other.o", "-o", "joined.o", cwd=folder)
    output_of("xcuf", "-c", "-O2", FOLDER / "calls.cuf", cwd=folder)
    return folder


@pytest.mark.parametrize("inputs", ["functions.o other.o", "-L. -lboth", "joined.o"])
def test_device_code_calls_across_languages(inputs, relocatable, gpu):
    output_of("xcuf", "calls.o", *inputs.split(), cwd=relocatable)
    assert output_of("./a.out", env=ON_CPU, cwd=relocatable) == CALLS_PRINT
    assert output_of("./a.out", env=gpu[1], cwd=relocatable) == CALLS_PRINT


@pytest.mark.parametrize("flags", [["--check"], ["-O0", "-g"], ["--codegen=xcuf"]], ids=str)
def test_every_cpu_form_calls_across_languages(flags, relocatable):
    output_of("xcuf", *flags, FOLDER / "calls.cuf", "joined.o", cwd=relocatable)
    done = run("./a.out", env=ON_CPU, cwd=relocatable)
    assert (done.stdout, done.stderr) == (CALLS_PRINT, "")


def test_the_users_own_device_link_is_left_to_libcudart(tmp_path):
    inputs = compile_both(tmp_path, FILL, CALLS_FILL, "-rdc=true")
    output_of("nvcc", "-dlink", "side.o", "-o", "linked.o", cwd=tmp_path)
    assert "-u,__cudaRegisterLinked" in run("xcuf", "-v", *inputs, "linked.o", cwd=tmp_path).stderr
    assert output_of(tmp_path / "a.out", env=ON_CPU) == "started\n8.0\n"


def test_the_users_own_device_link_gives_way_to_one_with_fortran(gpu, tmp_path):
    inputs = compile_both(tmp_path, TWICE, CALLS_TWICE.format("value"), "-rdc=true")
    output_of("nvcc", "-dlink", "side.o", "-o", "linked.o", cwd=tmp_path)
    output_of("xcuf", *inputs, "linked.o", cwd=tmp_path)
    assert [output_of("./a.out", env=each, cwd=tmp_path) for each in (ON_CPU, gpu[1])] == [
        "8\n"
    ] * 2


def test_output_stays_in_order(tmp_path):
    c_side = r"""#include <cstdio>
        __global__ void say(int n) {
            printf("%3d%% %s %.2f %lld%c\n", n, "of", 1.5f, 1ll << 40, 33);
        }
        extern "C" void check() { say<<<1, 1>>>(7); cudaDeviceSynchronize(); }"""
    done = run_check(tmp_path, c_side, fortran="print '(a)', 'a'\ncall check()\nprint '(a)', 'b'")
    assert done.stdout == "a\n  7% of 1.50 1099511627776!\nb\n"


@pytest.mark.parametrize(
    ("kernel", "host", "message"),
    [
        ('asm volatile("pmevent 1;");', "", "cannot run the instruction pmevent"),
        ('asm volatile("bar.sync 1, 32;");', "", "cannot run the instruction bar.sync"),
        ('asm volatile("add.sat.s32 %0, %0, 1;" : "+r"(n));', "", "instruction add.sat.s32"),
        ('asm volatile("mov.u32 %0, %%pm0;" : "=r"(n));', "", "cannot run code that uses %pm0"),
        ("assert(n == 2);", "", "side.cu:2: error: the assertion 'n == 2' failed"),
        ("", "cudaMallocArray(0, 0, 1);", "cudaMallocArray needs a GPU"),
    ],
)
def test_what_the_cpu_cannot_do_ends_the_program(kernel, host, message, tmp_path):
    c_side = f"""#include <cassert>
        __global__ void k(int n) {{ {kernel} }}
        extern "C" void check() {{ {host} k<<<1, 32>>>(1); }}"""
    done = run_check(tmp_path, c_side, fortran="print '(a)', 'a'\ncall check()\nprint '(a)', 'b'")
    assert (done.returncode, done.stdout) == (1, "a\n")
    assert message in done.stderr


def test_a_kernel_without_ptx_ends_the_program(tmp_path):
    inputs = compile_both(tmp_path, FILL, CALLS_FILL, "-gencode=arch=compute_80,code=sm_80")
    output_of("xcuf", *inputs, cwd=tmp_path)
    for arguments in [], ["from Fortran"]:
        done = run(tmp_path / "a.out", *arguments, env=ON_CPU)
        assert (done.returncode, done.stdout) == (1, "started\n")
        assert "fill from side.o needs a GPU" in done.stderr
        assert "the object has no PTX" in done.stderr


def test_the_checking_mode_refuses_to_miss_an_atomic(tmp_path):
    c_side = (
        '__device__ int sum; extern "C" __device__ int twice(int n) {return atomicAdd(&sum, n);}'
    )
    inputs = compile_both(tmp_path, c_side, CALLS_TWICE.format("value"), "-rdc=true")
    output_of("xcuf", "--check", *inputs, cwd=tmp_path)
    assert "cannot be checked: it calls a __device__ function" in run(tmp_path / "a.out").stderr


@pytest.mark.parametrize(
    ("attribute", "flag", "message"),
    [
        ("value", "-rdc=false", "calls 'twice', which nvcc compiled into side.o. Give nvcc -rdc"),
        ("integer", "-rdc=true", "'twice' has arguments of [8] bytes and a result of 4 in Fortran"),
    ],
)
def test_a_call_that_cannot_work_does_not_link(attribute, flag, message, tmp_path):
    inputs = compile_both(tmp_path, TWICE, CALLS_TWICE.format(attribute), flag)
    done = run("xcuf", *inputs, cwd=tmp_path)
    assert (done.returncode, message in done.stderr) == (1, True)


def test_a_damaged_object(tmp_path):
    inputs = compile_both(tmp_path, FILL, CALLS_FILL)
    whole = (tmp_path / "side.o").read_bytes()
    (tmp_path / "side.o").write_bytes(whole.replace(b"\x28\xb5\x2f\xfd", b"zstd"))
    output_of("xcuf", *inputs, cwd=tmp_path)
    assert "its PTX is damaged" in run(tmp_path / "a.out", env=ON_CPU).stderr
    (tmp_path / "side.o").write_bytes(whole[:-100])
    assert run("xcuf", *inputs, cwd=tmp_path).stderr == "xcuf: error: side.o: the file is damaged\n"
