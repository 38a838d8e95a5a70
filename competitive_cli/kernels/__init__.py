"""The compiled loops, from the best build that this processor runs.

The other files here are Cython in pure-Python mode. `setup.py` joins them into one module and
compiles it for each instruction set; every build gives the same bits.
"""

from __future__ import annotations

import os
import sys
from importlib import import_module
from types import ModuleType
from typing import Any

from numpy._core._multiarray_umath import __cpu_features__

from competitive_cli.support.errors import InputError

_NEEDS = {"avx512": ("AVX512_SKX", "FMA3"), "avx2": ("AVX2", "FMA3"), "baseline": ()}

# Run from a checkout, this package hides the installed one, which has the compiled files.
__path__ += [os.path.join(folder, *__name__.split(".")) for folder in sys.path if folder]


def load(build: str) -> ModuleType | None:
    """The named build, if it was compiled and this processor runs it."""
    if build not in _NEEDS or not all(map(__cpu_features__.get, _NEEDS[build])):
        return None
    try:
        return import_module(f"{__name__}._{build}")
    except ModuleNotFoundError:
        return None


def usable_builds() -> list[str]:
    return [build for build in _NEEDS if load(build)]


def _choose() -> tuple[str, ModuleType]:
    wanted = os.environ.get("COMPLEARN_KERNELS")
    for build in [wanted] if wanted else _NEEDS:
        if module := load(build):
            return build, module
    if usable := usable_builds():
        raise InputError(f"COMPLEARN_KERNELS must be one of {', '.join(usable)}, not {wanted!r}")
    raise InputError("the kernels are not compiled; install complearn with: pip install .")


BUILD, compiled = _choose()


def __getattr__(name: str) -> Any:
    return getattr(compiled, name)
