"""Numeric columns moved to where training happens."""

import cython

from .declarations import Doubles, Index, Real


def scale_columns(
    rows: cython.const[Real][:, ::1],
    runs: cython.const[cython.longlong][:, ::1],
    offsets: Doubles,
    spreads: Doubles,
    out: cython.double[:, ::1],
) -> None:
    """`(x - offset) / spread` for each run of (first column, first column of `out`, length)."""
    at: Index
    run: Index
    step: Index
    with cython.nogil:
        for at in range(rows.shape[0]):
            for run in range(runs.shape[0]):
                source: Index = runs[run, 0]
                target: Index = runs[run, 1]
                for step in range(runs[run, 2]):
                    moved: cython.double = rows[at, source + step] - offsets[target + step]
                    out[at, target + step] = moved / spreads[target + step]
