"""Every flag that the compiler knows: nvfortran's, those of Flang that builds use, and its own.

`--help` and docs/flags.md are written from these tables.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from xcuf.compiler.flag_table import Action, Flag, adds, both, drops, sets, stores
from xcuf.compiler.options import Options, Stage


class Flags(NamedTuple):
    honoured: dict[str, list[Flag]]
    """By topic."""
    without_effect: list[Flag]
    """The meaning says why no result can change."""
    debugging: list[Flag]
    """Aids that xcuf lacks. They get one warning, which ends in the meaning."""
    refused: list[Flag]
    """The meaning is the reason."""

    def rows(self) -> list[Flag]:
        honoured = (flag for topic in self.honoured.values() for flag in topic)
        return [*honoured, *self.without_effect, *self.debugging, *self.refused]


# nvfortran's names for processors, where they are not LLVM's.
_PROCESSORS = {
    "host": "native",
    "px": "x86-64",
    "icelake": "icelake-server",
    "bulldozer": "bdver1",
    "piledriver": "bdver2",
    "zen": "znver1",
    **{f"zen{number}": f"znver{number}" for number in range(2, 6)},
}
_CUDA_LIBRARIES = ("cublas", "cufft", "curand", "cusolver", "cusparse")
# xcuf and Flang stand in for these, or a program seldom calls them. Meson names the last two.
_RUNTIMES = (
    *("cuda", "cudart", "cudadevrt", "cudafor"),
    *("cudaforblas", "cudaforwrapblas", "cudaforwraprand", "cudaforwrapsparse"),
    *("nvToolsExt", "nvtx3interop", "nvhpcwrapnvtx", "cupti", "nvidia-ml", "nvrtc", "culibos"),
    *("nvf", "pgf90", "pgf90rtl", "pgftnrtl", "FortranRuntime", "FortranDecimal"),
)
_DEFAULT_REAL_8 = ("-fdefault-real-8", "-fdefault-double-8")


def _source(*templates: str) -> Action:
    return adds("source_flags", *templates)


def _preprocessor(template: str) -> Action:
    return both(_source(template), adds("c_flags", template))


def _link(*templates: str) -> Action:
    return adds("inputs", *templates)


def _stop_at(stage: Stage) -> Action:
    """`-c` gives way to a flag that stops sooner, whichever comes first."""

    def action(options: Options, _: str) -> None:
        if stage is not Stage.OBJECT or options.stage is Stage.PROGRAM:
            options.stage = stage

    return action


def _processor(options: Options, names: str) -> None:
    """One program for several processors gets the instructions that all of them have."""
    name = "px" if "," in names or names == "x86-64" else names.removesuffix("-64")
    options.code_flags.append(f"-march={_PROCESSORS.get(name, name)}")


def _module_folder(options: Options, name: str) -> None:
    if options.module_folder != Path():
        options.source_flags.append(f"-I{options.module_folder}")
    options.module_folder = Path(name)


def _library(options: Options, name: str) -> None:
    bare = name.removesuffix("_static").removesuffix("Lt")
    if bare in _CUDA_LIBRARIES:
        options.cuda_libraries.append(bare)
    if bare in _CUDA_LIBRARIES + _RUNTIMES:
        options.nvidia_libraries.append(name)
    else:
        options.inputs.append(f"-l{name}")


def _cuda_libraries(options: Options, names: str) -> None:
    options.cuda_libraries += names.lower().split(",")


def _gpu_choices(options: Options, names: str) -> None:
    options.gpu_choices += filter(None, names.split(","))


def _accelerator(options: Options, names: str) -> None:
    options.openacc = True
    _gpu_choices(options, re.sub(r"\b(?:tesla|nvidia|multicore|host|time)\b:?", "", names))


def _gpu_target(options: Options, number: str) -> None:
    options.gpu_targets.append(int(number.removesuffix("a")))


def _pass(options: Options, value: str) -> None:
    point, pipeline = value.split(":", 1)
    options.passes.append((point, pipeline))


def _quoted_target(options: Options, name: str) -> None:
    options.make_rules.targets.append(name.replace("$", "$$").replace(" ", r"\ "))


_OUTPUT = [
    Flag("-c", "Write an object file for each source", _stop_at(Stage.OBJECT)),
    Flag(
        "-o <file> -o<file>", "Name the output. For text, `-` is standard output", stores("output")
    ),
    Flag("-E", "Print the preprocessed source", _stop_at(Stage.PREPROCESSED)),
    Flag("-P", "Leave line markers out of it", _preprocessor("-P")),
    Flag("-fsyntax-only", "Check the source, and write only module files", _stop_at(Stage.SYNTAX)),
    Flag(
        "--emit={cuf,fir,llvm,ptx}",
        "Write IR with its cuf ops, FIR with those lowered, LLVM IR or PTX",
        stores("stage", lambda word: Stage[word.partition("=")[2].upper()]),
    ),
    Flag("-M -MM", "Print a rule for `make`, and compile nothing", _stop_at(Stage.RULES)),
    Flag(
        "-MD -MMD",
        "Compile, and write that rule to a `.d` file",
        lambda options, _: setattr(options.make_rules, "while_compiling", True),
    ),
    Flag(
        "-MF <file>",
        "Write the rule there",
        lambda options, name: setattr(options.make_rules, "file", name),
    ),
    Flag(
        "-MT <target>",
        "Name the rule's target",
        lambda options, name: options.make_rules.targets.append(name),
    ),
    Flag("-MQ <target>", "The same, quoted for `make`", _quoted_target),
    Flag(
        "-MP",
        "Add an empty rule for each included file",
        lambda options, _: setattr(options.make_rules, "phony", True),
    ),
]

_CUDA = [
    Flag("-[M]cuda", "Read every source as CUDA Fortran", sets(cuda=True)),
    Flag(
        "-[M]cuda=<list>",
        "The same, with the choices of `-gpu`",
        both(sets(cuda=True), _gpu_choices),
    ),
    Flag("-nocuda", "Take `-cuda` back", sets(cuda=False)),
    Flag(
        "-gpu=<list>",
        "Require GPU code, and make choices about it",
        both(sets(wants_gpu=True), _gpu_choices),
    ),
    Flag("-[M]cudalib=<list>", "Link these of NVIDIA's libraries", _cuda_libraries),
    Flag("-[M]cudalib", "Link all that the program uses", adds("cuda_libraries", "all")),
    Flag("--check", "Check memory accesses and synchronisation at run time", sets(check=True)),
    Flag(
        "--cpu-kernels={loops,fibers}",
        "Run kernels on the CPU as loops where possible (the default), or always on fibers",
        stores("fibers", lambda word: word.endswith("fibers")),
    ),
    Flag(
        "--cpu-math={vector,scalar}",
        "Let kernels on the CPU use glibc's vector `exp`, `sin` and so on (the default), or not",
        stores("scalar_math", lambda word: word.endswith("scalar")),
    ),
    Flag("-Minfo[=<list>]", "Report on kernels and kernel loops", sets(info=True)),
]

_SOURCE = [
    Flag(
        "-I <dir> -I<dir> -isystem <dir> -isystem<dir>",
        "Look there for modules and included files",
        _preprocessor("-I{}"),
    ),
    Flag("-D <macro> -D<macro>", "Define `NAME` or `NAME=TEXT`", _preprocessor("-D{}")),
    Flag("-U <macro> -U<macro>", "Undefine a macro", _preprocessor("-U{}")),
    Flag(
        "-module <dir> -module=<dir> -module-dir <dir> -module-dir<dir> -J <dir> -J<dir>",
        "Look there for module files, and write them to the last such folder",
        _module_folder,
    ),
    Flag("-Mpreprocess -cpp", "Preprocess, whatever the extension", sets(preprocess=True)),
    Flag("-nocpp", "Do not preprocess", sets(preprocess=False)),
    Flag("-Mfree[form] -Mnofixed -ffree-form", "Read free form", _source("-ffree-form")),
    Flag("-Mfixed -Mnofree[form] -ffixed-form", "Read fixed form", _source("-ffixed-form")),
    Flag("-Mextend", "Read 132 columns of fixed form", _source("-ffixed-line-length=132")),
    Flag("-ffixed-line-length{=,-}<n>", "Read that many", _source("-ffixed-line-length={}")),
    Flag("-Mdlines -fd-lines-as-code", "Compile `D` lines", _source("-fd-lines-as-code")),
    Flag("-Mnodlines -fd-lines-as-comments", "Skip them", _source("-fd-lines-as-comments")),
    Flag("-[M]r8", "Default reals have 8 bytes", _source(*_DEFAULT_REAL_8)),
    Flag("-r4 -Mnor8", "They have 4, as by default", drops("source_flags", *_DEFAULT_REAL_8)),
    Flag("-i8 -Mi8", "Default integers and logicals have 8 bytes", _source("-fdefault-integer-8")),
    Flag("-[M]i4", "They have 4, as by default", drops("source_flags", "-fdefault-integer-8")),
    Flag("-fdefault-{real,double,integer}-8", "As in Flang", _source("{}")),
    Flag("-Mnobackslash -fbackslash", "A backslash starts an escape", _source("-fbackslash")),
    Flag("-Mbackslash -fno-backslash", "It does not", drops("source_flags", "-fbackslash")),
    Flag(
        "-Munixlogical",
        "As a number, true is 1, and any integer but 0 is true",
        sets(unix_logicals=True),
    ),
    Flag("-Mdclchk -fimplicit-none", "Names must be declared", _source("-fimplicit-none")),
    Flag("-Mnodclchk", "They need not be", drops("source_flags", "-fimplicit-none")),
    Flag("-Msave -fno-automatic", "Host procedures save their locals", _source("-fno-automatic")),
    Flag("-Mnosave -Mrecursive", "They do not", drops("source_flags", "-fno-automatic")),
    Flag(
        "-Mallocatable=95 -fno-realloc-lhs",
        "Assignment does not allocate an array",
        _source("-fno-realloc-lhs"),
    ),
    Flag("-Mallocatable=03 -frealloc-lhs", "It does", drops("source_flags", "-fno-realloc-lhs")),
    Flag("-[M]byteswapio", "Unformatted files are big-endian", _source("-fconvert=big-endian")),
    Flag("-fconvert=<order>", "They have that byte order", _source("-fconvert={}")),
    Flag(
        "-mp[=multicore] -mp={[no]align,[no]autopar,nonuma,numa,bind,allcores} -fopenmp",
        "OpenMP in host code",
        both(sets(openmp=True), _source("-fopenmp")),
    ),
    Flag(
        "-nomp -Mnoopenmp", "No OpenMP", both(sets(openmp=False), drops("source_flags", "-fopenmp"))
    ),
    Flag(
        "-acc[=<list>] -fopenacc",
        "Make each OpenACC directive an error. `_OPENACC` stays undefined",
        sets(openacc=True),
    ),
    Flag(
        "-ta{=,:}<list>", "The older spelling of `-acc`, with the choices of `-gpu`", _accelerator
    ),
    Flag("-noacc", "OpenACC directives are comments, as by default", sets(openacc=False)),
]

_CODE = [
    Flag(
        "-O{0,1,2,3}",
        "Optimise. Without a level, host code is at 0 and kernels at 2",
        stores("level", lambda word: int(word[2])),
    ),
    Flag("-Og", "Level 1", sets(level=1)),
    Flag("-O -Os -Oz", "Level 2", sets(level=2)),
    Flag("-O4 -Ofast -fast[sse]", "Level 3", sets(level=3)),
    Flag(
        "-g -g{1,2,3} -ggdb[3] -gdwarf[-<n>]",
        "Debug information. Without a level, kernels on the CPU are then at 0",
        sets(debug=True),
    ),
    Flag("-gopt", "Debug information at the same levels", sets(debug=True, keeps_levels=True)),
    Flag("-g0", "No debug information", sets(debug=False)),
    Flag("-tp <cpu> -tp=<cpu>", "The processor, such as `native` or `zen3`", _processor),
    Flag("-m{arch,cpu}=<cpu>", "The same, by LLVM's name", adds("code_flags", "-march={}")),
    Flag("-mtune=<cpu>", "Schedule for a processor", adds("code_flags", "-mtune={}")),
    Flag(
        "-mcmodel=<size>", "`medium`: over 2 GB of static data", adds("code_flags", "-mcmodel={}")
    ),
    Flag("-{f,K}{PIC,pic}", "Code for a shared library", adds("code_flags", "-fPIC")),
    Flag(
        "-Mnofma -mno-fma -ffp-contract=off",
        "Round `a*b` before adding to it, on the host and in kernels",
        both(sets(fused_multiply_add=False), _source("-ffp-contract=off")),
    ),
    Flag(
        "-Mfma -ffp-contract={fast,on}",
        "Allow one rounding, as by default",
        both(sets(fused_multiply_add=True), drops("source_flags", "-ffp-contract=off")),
    ),
    Flag("-ffast-math -f[no-]unroll-loops", "As in Flang", adds("code_flags", "{}")),
    Flag("-Kieee -fno-fast-math", "Take `-ffast-math` back", drops("code_flags", "-ffast-math")),
    Flag(
        "-Mflushz -Mdaz",
        "When linking: the CPU takes subnormal operands and results for zero",
        sets(host_flushes_to_zero=True),
    ),
    Flag("-Mnoflushz -Mnodaz", "It does not", sets(host_flushes_to_zero=False)),
]

_LINKING = [
    Flag("-L <dir> -L<dir>", "Look there for libraries", _link("-L{}")),
    Flag(
        "-l <name> -l<name>",
        "Link a library. NVIDIA's own serve only what xcuf lacks, and may be absent",
        _library,
    ),
    Flag("-shared", "Link a shared library", both(_link("-shared"), adds("code_flags", "-fPIC"))),
    Flag("-soname <name>", "Give it that name", _link("-Xlinker", "-soname={}")),
    Flag("-R<dir> -rpath <dir>", "Look there at run time", _link("-Xlinker", "-rpath={}")),
    Flag("-B{static,dynamic}", "Take the next libraries in that form", _link("-Wl,{}")),
    Flag("-[pg]c++libs", "Link the C++ library", sets(links_cxx=True)),
    Flag("-u <symbol>", "Link a symbol that nothing uses", _link("-Xlinker", "--undefined={}")),
    Flag("-m", "Print a link map", _link("-Wl,-M")),
    Flag("-Wl,<list>", "Give flags to the linker", _link("-Wl,{}")),
    Flag("-Xlinker <flag>", "Give it one", _link("-Xlinker", "{}")),
    Flag("-fuse-ld=<name>", "Choose the linker", _link("-fuse-ld={}")),
    Flag("-s", "Leave the symbols out", _link("-Wl,-s")),
    Flag("-rdynamic -pthread -[no-]pie", "As in a C compiler", _link("{}")),
]

_MESSAGES = [
    Flag("-w -silent -Minform={severe,fatal}", "No warnings", _source("-w")),
    Flag("-Werror", "Flang's warnings are errors", _source("-Werror")),
    Flag(
        "-Mstandard -pedantic -std=f{95,2003,2008,2018}", "Warn of extensions", _source("-pedantic")
    ),
    Flag("-noswitcherror", "An unknown flag gets a warning only", sets(allows_unknown_flags=True)),
    Flag("-v -# --verbose", "Print each step", sets(verbose=True)),
]

_QUESTIONS = [
    Flag("-h -[-]help", "Print this list", sets(question="help")),
    Flag("-V -[-]version", "Print the version", sets(question="version")),
    Flag("-dump[full]version", "Print only its number", sets(question="number")),
    Flag("--flagcheck", "Only check the flags", sets(question="flags")),
    Flag("--print-link-flags", "Print what another linker needs", sets(question="link")),
    Flag(
        "-dumpmachine -[-]print-search-dirs",
        "Print the C compiler's answer, since its linker is used",
        stores("question"),
    ),
    Flag(
        "-[-]print-file-name=<name>",
        "Find a library",
        stores("question", "-print-file-name={}".format),
    ),
    Flag(
        "-[-]print-prog-name=<name>",
        "Find a tool",
        stores("question", "-print-prog-name={}".format),
    ),
]

_PIPELINE = [
    Flag("--pass=<point:passes>", "Run passes at a point of the build", _pass),
    Flag("--skip-pass=<name>", "Leave a pass out", adds("skipped_passes", "{}")),
    Flag("-[-]save-temps", "Keep each intermediate file", sets(keep_folder=Path())),
    Flag("--save-temps=<dir>", "Keep them there", stores("keep_folder", Path)),
    Flag("--verify", "Verify the IR after each pass", sets(verify=True)),
    Flag(
        "--codegen={flang,xcuf}",
        "Who lowers FIR to LLVM: Flang (the default) or xcuf's passes",
        stores("own_codegen", lambda word: word.endswith("xcuf")),
    ),
    Flag(
        "--all-type-info",
        "Needed for derived types of modules that Flang compiled without xcuf",
        sets(all_type_info=True),
    ),
]

FLAGS = Flags(
    honoured={
        "Output": _OUTPUT,
        "CUDA": _CUDA,
        "Source": _SOURCE,
        "Code": _CODE,
        "Linking": _LINKING,
        "Messages": _MESSAGES,
        "Questions": _QUESTIONS,
        "The pipeline": _PIPELINE,
    },
    without_effect=[
        Flag(
            "-M[no]{vect,unroll,inline,autoinline,ipa,concur,prefetch,lre,pre,smartalloc}[=<list>] "
            "-M[no]{depchk,idiom,movnt,nontemporal,smart,zerotrip,loop32,scalarsse,frame,dse} "
            "-M[no]{stack_arrays,cache_align,dalign,contiguous,func32,safe_lastval,stride0} "
            "-M{extract,pfi,pfo,safeptr}[=<list>] -[no]nvmalloc -f[no-]lto -flto=<mode> "
            "-M[no]{builtin,uniform} -Mnollvm -nollvm -{M,H}x,<list> -ffat-lto-objects "
            "-f[no-]{stack-arrays,omit-frame-pointer,inline-functions,strict-aliasing,tree-vectorize,vectorize}",
            "They tune the optimiser",
        ),
        Flag(
            "-M[no]{fprelaxed,fpapprox}[=<list>] -Knoieee -Mnosignedzeros -f[no-]cx-limited-range",
            "They permit less exact arithmetic, and xcuf keeps to the exact one",
        ),
        Flag(
            "-stdpar=multicore -nostdpar -target={gpu,multicore}",
            "`do concurrent` runs on one thread, and kernels are built for both targets",
        ),
        Flag(
            "-m64 -f{PIE,pie} -M[no]large_arrays -M{nosecond_underscore,noupcase} "
            "-M{noonetrip,nomain,cray=pointer,llvm,eh_frame,elf,signextend,varargs,nodefaultunit} "
            "-M[no]{reentrant,iomutex,ref_externals,rpath} -Mnorecursive -frecursive "
            "-fcray-pointer -ffree-line-length-<n> -fallow-{argument-mismatch,invalid-boz} -pipe "
            "-fexceptions",
            "What they ask for already holds, or is allowed to",
        ),
        Flag(
            "-fortranlibs -pgf{90,77}libs -static-nvidia -Bstatic_pgi -[no]defaultoptions "
            "-{acc,cudafor}libs",
            "xcuf's and Flang's runtimes are always linked, and statically",
        ),
        Flag(
            "-W<warning> all-warnings -Minform={inform,warn} -Mneginfo[=<list>] -Mnoinfo "
            "-M[no]list -Manno -M[no]init-msg -Mkeepasm -Mdwarf{2,3} -M[no]dwarf -time "
            "-fmax-errors=<n> -f[no-]{diagnostics-color,color-diagnostics} "
            "-fdiagnostics-color=<when> -f{file,debug}-prefix-map=<paths>",
            "They choose messages and listings",
        ),
        Flag(
            "-f[no-]stack-protector[-strong] -fstack-clash-protection -fcf-protection[=<kind>]",
            "They harden C code, and MPI's wrappers pass them on",
        ),
        Flag(
            "-[no]traceback -f[no-]backtrace -Mno{bounds,chkptr,chkstk} -Ktrap=none",
            "A runtime error always gives its file and line; the others turn a check off",
        ),
    ],
    debugging=[
        Flag(
            "-C -Mbounds -Mchkptr -Mchkstk -Mchkfpstk -fcheck=<list> -fbounds-check",
            "host code gets no run-time checks; --check has them for device code",
        ),
        Flag("-Ktrap=<list> -ffpe-trap=<list>", "floating-point exceptions do not trap"),
        Flag(
            "-Minit-{real,integer}=<value> -finit-{real,integer}=<value>",
            "undefined variables are not filled; --check finds their use in device code",
        ),
        Flag(
            "-Minstrument[=<list>] -finstrument-functions -pg -Mprof[=<list>]",
            "procedures are not instrumented; a sampling profiler such as perf works",
        ),
    ],
    refused=[
        Flag("-S", "a file has several forms of code. See --emit=llvm and --emit=ptx"),
        Flag("-F -Mcpp[=<list>]", "use -E, with -o to name the file"),
        Flag("-dryrun -### -show -drystdinc", "each step depends on the one before. Use -v"),
        Flag("-stdpar[=gpu] -stdpar=<list>", "`do concurrent` is not moved to the GPU"),
        Flag("-mp=<list> -openmp", "OpenMP runs on the host only. Use -mp"),
        Flag("-i2 -Mnoi4", "Flang has no default integers of 2 bytes"),
        Flag("-M[no]r8intrinsics", "REAL and CMPLX have the default kind. Use -r8"),
        Flag(
            "-Mupcase -Msecond_underscore -fno-underscoring -Mdollar<char>",
            "external names are in lower case and end in one underscore. Use bind(C)",
        ),
        Flag("-Mnounixlogical", "any value but 0 is true, and .true. is 1"),
        Flag("-Monetrip", "a DO loop may have no iteration, as in Fortran 77 and later"),
        Flag("-Mdefaultunit", "unit * is always standard input or output"),
        Flag("-Mwritable-constants", "constants are in read-only memory"),
        Flag("-Minit-local-zero -finit-local-zero", "local variables start undefined"),
        Flag("-static", "the runtime opens NVIDIA's driver as a shared library"),
        Flag("-r -Mnostartup -Mnostdlib -nostdlib", "run the linker with --print-link-flags"),
        Flag("-Mnostdinc -rc<file> -Y<dir> -Wa,<list>", "xcuf does not have that part"),
        Flag("-V<release>", "there is only this release"),
        Flag("-m32", "the target is x86-64"),
    ],
)

GPU_CHOICES = Flags(
    honoured={
        "Choices of `-gpu=` and `-cuda=`": [
            Flag("cc<n> sm_<n>", "The oldest GPU to run on, such as `cc80`", _gpu_target),
            Flag("nofma", "Round `a*b` before adding to it", sets(fused_multiply_add=False)),
            Flag("fma", "Allow one rounding, as by default", sets(fused_multiply_add=True)),
            Flag(
                "[no]fastmath",
                "Use the GPU's approximate functions",
                stores("fast_math", "fastmath".__eq__),
            ),
            Flag(
                "[no]flushz",
                "The GPU takes subnormals of single precision for zero",
                stores("flush_to_zero", "flushz".__eq__),
            ),
            Flag("maxregcount:<n>", "Limit a thread's registers", stores("max_registers", int)),
            Flag(
                "[mem:]managed managed:<how>",
                "Allocatables are in managed memory",
                sets(managed=True),
            ),
            Flag(
                "[mem:]unified mem:unified:<how>",
                "That, and the GPU must reach all host memory",
                sets(managed=True, unified=True),
            ),
            Flag("no{managed,unified} mem:separate", "Neither", sets(managed=False, unified=False)),
            Flag(
                "pinned mem:separate:pinnedalloc", "Allocatables are page-locked", sets(pinned=True)
            ),
            Flag(" ".join(_CUDA_LIBRARIES), "As for `-cudalib`", _cuda_libraries),
            Flag("debug", "As `-g`", sets(debug=True)),
        ]
    },
    without_effect=[
        Flag(
            "cc{all,all-major,native} cuda<version> {5,6,7,8,9,10,11,12,13}.<minor> "
            "cc{2,3}{0,x,+} cc{35,37,50,52,53}[+] cc{5,6,7}x fermi kepler[+] maxwell pascal volta",
            "The driver compiles the PTX for the GPU that it finds",
        ),
        Flag(
            "[no]{rdc,lto,unroll,llvm,safecache,implicitsections,mul24,L1} loadcache:<level> "
            "tripcount:<where> stacklimit:<size> nostacklimit O{0,1,2,3} [no]gvmode",
            "They tune the optimiser and the linker",
        ),
        Flag("[no]lineinfo nodebug keep[<what>] ptxinfo", "See `--emit=ptx` and `--save-temps`"),
        Flag(
            "charstring madconst mem:separate:nopinnedalloc nozeroinit",
            "What they ask for already holds, or is allowed to",
        ),
        Flag("[no]deepcopy", "It concerns OpenACC"),
    ],
    debugging=[Flag("autocompare redundant", "results are not compared with the host's")],
    refused=[
        Flag("zeroinit", "new device memory is undefined"),
        Flag("emu", "every program also runs on the CPU. Set XCUF_DEVICE=cpu"),
    ],
)
