"""Numbers and labels as the matrix that training sees."""

import cython
from cython.cimports.libc.math import NAN

from .declarations import Doubles, Doubles2, Index, Ints, Longs2, Real


def scale_columns(
    rows: cython.const[Real][:, ::1],
    runs: Longs2,
    offsets: Doubles,
    spreads: Doubles,
    out: cython.double[:, ::1],
) -> None:
    """`(x - offset) / spread` for each run of (first column, first column of `out`, length)."""
    with cython.nogil:
        for at in range(rows.shape[0]):
            for run in range(runs.shape[0]):
                source: Index = runs[run, 0]
                target: Index = runs[run, 1]
                for step in range(runs[run, 2]):
                    moved: cython.double = rows[at, source + step] - offsets[target + step]
                    out[at, target + step] = moved / spreads[target + step]


def spread_labels(
    codes: Doubles2,
    layout: Longs2,
    label_columns: Ints,
    label_values: Doubles,
    out: cython.double[:, ::1],
    starts: cython.longlong[::1],
    columns: cython.int[::1],
    values: cython.double[::1],
) -> int:
    """Write nominal cells into `out` or, if it has no rows, as sparse rows; count the entries.

    `layout` has a line per nominal attribute: its first label slot, first column and column
    count. A slot gives the label's column and value; column -1 marks an unknown label.
    """
    entries: Index = 0
    with cython.nogil:
        for at in range(codes.shape[0]):
            for attribute in range(codes.shape[1]):
                code: cython.double = codes[at, attribute]
                slot: Index = layout[attribute, 0] + cython.cast(Index, code if code >= 0 else 0)
                known: cython.bint = code >= 0 and label_columns[slot] >= 0
                first: Index = label_columns[slot] if known else layout[attribute, 1]
                value: cython.double = label_values[slot] if known else NAN
                for column in range(first, first + (1 if known else layout[attribute, 2])):
                    if out.shape[0]:
                        out[at, column] = value
                    elif value != 0:
                        if entries < values.shape[0]:
                            columns[entries] = column
                            values[entries] = value
                        entries += 1
            if starts.shape[0]:
                starts[at + 1] = entries
    return entries
