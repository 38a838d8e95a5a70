"""The compiled loops, from the best build that this processor runs.

The other files here are Cython in pure-Python mode. `setup.py` joins them into one module and
compiles it for each instruction set; every build gives the same bits. They are never
imported as they stand, but mypy reads the kernels' signatures from them. The counter of a loop
over a `range` needs no declaration: `setup.py` makes it an `Index`.
"""

from __future__ import annotations

import os
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from numpy._core._multiarray_umath import __cpu_features__

from competitive_cli.support.errors import InputError

if TYPE_CHECKING:
    from .cell_types import mark_words, unquote_plain
    from .cross_entropy import cross_entropy_gradients
    from .density import log_densities
    from .encoding import scale_columns, spread_labels
    from .formatting import format_figures, format_rows
    from .json_text import JsonWriter
    from .kohonen import train_kohonen
    from .lbfgs import times_inverse_hessian
    from .learned_distances import mapped_distances, mapped_gradients, nearest_rivals
    from .nearest import (
        all_distances,
        nearest_dense,
        nearest_sparse,
        totals_at_zero,
        winner_distances,
    )
    from .online import shuffle_rows, train_online
    from .panels import panel_products
    from .scanning import Scanner, whole_records
    from .screen import screen_factors
    from .seeding import seed_groups
    from .shortlists import nearest_listed
    from .statistics import finish_moments, merge_summaries, summarise_dense, summarise_sparse
    from .tails import survey_tails
    from .tally import add_product, tally_dense, tally_sparse
    from .texts import copy_texts, decode_texts, find_first_texts
    from .transforms import exponentiate, transform_columns, transform_values
else:

    def __getattr__(name):
        return getattr(compiled, name)


# The builds, best first, and the processor's features that each needs.
BUILDS = {"avx512": ("AVX512_SKX", "FMA3"), "avx2": ("AVX2", "FMA3"), "baseline": ()}


def load(build: str) -> ModuleType | None:
    """The named build, if it was compiled and this processor runs it."""
    if build not in BUILDS or not all(map(__cpu_features__.get, BUILDS[build])):
        return None
    try:
        return import_module(f"{__name__}._{build}")
    except ModuleNotFoundError:
        return None


def usable_builds() -> list[str]:
    return [build for build in BUILDS if load(build)]


def _choose() -> tuple[str, ModuleType]:
    wanted = os.environ.get("COMPLEARN_KERNELS")
    for build in [wanted] if wanted else BUILDS:
        if module := load(build):
            return build, module
    if usable := usable_builds():
        raise InputError(f"COMPLEARN_KERNELS must be one of {', '.join(usable)}, not {wanted!r}")
    # Python prefers a checkout in the current folder to the copy that `pip install .` compiled.
    checkout = os.path.dirname(os.path.dirname(__path__[0]))
    raise InputError(
        f"the kernels in {checkout} are not compiled; run `pip install -e .` there, "
        "or use an installed complearn from another folder"
    )


BUILD, compiled = _choose()
