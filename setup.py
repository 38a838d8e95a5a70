"""Compiles the kernels, once for each instruction set. All else is in pyproject.toml."""

import os
import platform
import re
import shlex
import subprocess
import sys
import sysconfig
from ast import literal_eval
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


@cache
def has_compiler() -> bool:
    """Whether one works. macOS has a `cc` that only offers to install the real one."""
    if sys.platform == "win32":
        return True
    command = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc")
    trial, source = [*command, "-E", "-x", "c", "-"], b"#include <stdio.h>\n"
    try:
        return subprocess.run(trial, input=source, capture_output=True).returncode == 0
    except OSError:
        return False


KERNELS = Path("competitive_cli/kernels")
PROCESSOR = sysconfig.get_platform().rpartition("-")[2]
if PROCESSOR == "universal2" and not has_compiler():
    PROCESSOR = platform.machine()  # Zig builds for one
ON_X86 = PROCESSOR in ("x86_64", "amd64", "universal2")

# Build: GCC's and Clang's flags, MSVC's flags, and its changes to kernels/constants.py.
BUILDS = {"baseline": ([], [], {})}
if ON_X86:
    BUILDS["avx2"] = (["-mavx2", "-mfma"], ["/arch:AVX2"], {"TILE_ROWS": 16, "HAS_FMA": 1})
    BUILDS["avx512"] = (
        [f"-mavx512{part}" for part in ("f", "dq", "bw", "vl")]
        + ["-mfma", "-mprefer-vector-width=512"],
        ["/arch:AVX512"],
        {"TILE_ROWS": 64, "HAS_FMA": 1},
    )

# No contraction and no fast-math: every build must round alike.
FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math", "-w"]
# The kernels read the bits of floats as integers.
FLAGS += ["-fno-strict-aliasing", "-DCYTHON_INLINE=inline __attribute__((always_inline))"]
# GCC keeps a short loop's sums in vector registers only if it does not unroll loops first.
GCC_FLAGS = ["--param=max-completely-peel-times=6", "--param=unroll-jam-max-unroll=1"]
# Its scalar-to-vector pass can make the search for the winner several times slower.
GCC_FLAGS += ["-mno-stv"] if ON_X86 else []
GCC_FLAGS_BY_BUILD = {
    # Without this, a short loop can take 40% longer, by where other kernels happen to push it.
    "baseline": ["-falign-functions=64", "-falign-loops=32"] if ON_X86 else [],
    # AVX2's sixteen registers suffice only if the instructions are ordered to spare them.
    "avx2": ["-fschedule-insns", "-fsched-pressure"],
}
MSVC_FLAGS = ["/O2", "/fp:precise", "/DCYTHON_INLINE=__forceinline"]

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    "auto_pickle": False,
}
SIBLING_IMPORT = re.compile(r"^from \.(\w+) import (?:\([^)]*\)|.*)\n", re.MULTILINE)
NAMED_NUMBER = re.compile(r"^([A-Z][A-Z0-9_]*) = (-?\d[\d._e-]*)(?: +#.*)?$", re.MULTILINE)
RANGE_LOOP = re.compile(r"^( *)for (\w+) in range\(", re.MULTILINE)
# What the marks in kernels/decorators.py stand for.
C_MARK = re.compile(r"^( *)@(c_function|c_inline)\n", re.MULTILINE)
C_DECORATORS = {
    "c_function": ["cfunc", "nogil", "exceptval(check=False)"],
    "c_inline": ["cfunc", "inline", "nogil", "exceptval(check=False)"],
}


def joined_source(changed_constants: dict[str, int]) -> str:
    """All the kernels as one module, so that they inline each other and load as one file."""

    def as_c_constant(match: re.Match) -> str:
        name, value = match[1], changed_constants.get(match[1], literal_eval(match[2]))
        return f"cdef {'enum:' if isinstance(value, int) else 'const double'} {name} = {value}"

    def as_decorators(match: re.Match) -> str:
        return "".join(f"{match[1]}@cython.{name}\n" for name in C_DECORATORS[match[2]])

    texts = {path.stem: path.read_text(encoding="utf-8") for path in sorted(KERNELS.glob("*.py"))}
    needs = {name: SIBLING_IMPORT.findall(text) for name, text in texts.items()}
    order = TopologicalSorter(needs).static_order()
    source = "".join(texts[name] for name in order if name not in ("__init__", "decorators"))
    source = SIBLING_IMPORT.sub("", source)
    # Every loop's counter is declared an Index. Cython would infer narrower types for some.
    source = RANGE_LOOP.sub(r"\1\2: Index\n\g<0>", source)
    return C_MARK.sub(as_decorators, NAMED_NUMBER.sub(as_c_constant, source))


class BuildKernels(build_ext):
    def build_extensions(self) -> None:
        from Cython.Build import cythonize

        if not has_compiler():
            # Left alone, Zig would compile for this very processor.
            zig = [sys.executable, "-m", "ziglang", "cc", "-mcpu=baseline"]
            link = ["-undefined", "dynamic_lookup"] if sys.platform == "darwin" else []
            self.compiler.set_executables(
                compiler_so=[*zig, "-fPIC", "-DNDEBUG"], linker_so=[*zig, "-shared", *link]
            )
        Path(self.build_temp).mkdir(parents=True, exist_ok=True)
        for extension in self.extensions:
            build = extension.name.rpartition("._")[2]
            source = Path(self.build_temp, f"_{build}.pyx")
            source.write_text(joined_source(BUILDS[build][2]), encoding="utf-8")
            joined = Extension(extension.name, [str(source)])
            extension.sources = cythonize(joined, compiler_directives=DIRECTIVES)[0].sources
            extension.extra_compile_args = self.flags_for(build)
        with ThreadPoolExecutor(1 if sys.platform == "win32" else os.cpu_count()) as pool:
            list(pool.map(self.build_extension, self.extensions))

    def flags_for(self, build: str) -> list[str]:
        flags, msvc_flags, _ = BUILDS[build]
        if self.compiler.compiler_type == "msvc":
            return MSVC_FLAGS + msvc_flags
        if PROCESSOR == "universal2":
            # One file holds the code for Intel and for Arm, whose compiler refuses these flags.
            return FLAGS + [word for flag in flags for word in ("-Xarch_x86_64", flag)]
        version = subprocess.run([*self.compiler.compiler_so, "--version"], capture_output=True)
        if b"Free Software Foundation" in version.stdout:
            flags = flags + GCC_FLAGS + GCC_FLAGS_BY_BUILD.get(build, [])
        return FLAGS + flags


setup(
    ext_modules=[Extension(f"competitive_cli.kernels._{build}", []) for build in BUILDS],
    cmdclass={"build_ext": BuildKernels},
    setup_requires=[] if has_compiler() else ["ziglang"],
)
