"""Rows of numbers and labels as text."""

import cython
from cython.cimports.libc.math import NAN, fabs, isfinite, rint
from cython.cimports.libc.string import memcpy

from .declarations import Bytes, Doubles2, Index, Longs
from .decorators import c_inline
from .digits import write_number


@c_inline
def write_string(pool: Bytes, bounds: Longs, string: Index, out: cython.p_uchar) -> Index:
    length: Index = bounds[string + 1] - bounds[string]
    memcpy(out, cython.address(pool[bounds[string]]), length)
    return length


def format_rows(
    rows: Doubles2,
    first_labels: Longs,
    pool: Bytes,
    bounds: Longs,
    format_number: object,
    out: cython.uchar[::1],
) -> int:
    """Write the rows to `out`, and return their length.

    `bounds` cuts `pool` into strings: one to go before each column, the end of a row, a missing
    value, then the labels. A column whose first label is -1 holds numbers, of which the huge
    and the tiny are left to `format_number`.
    """
    width: Index = rows.shape[1]
    start: cython.p_uchar = cython.address(out[0])
    end: Index = 0
    with cython.nogil:
        for row in range(rows.shape[0]):
            for column in range(width):
                end += write_string(pool, bounds, column, start + end)
                value: cython.double = rows[row, column]
                if not isfinite(value):
                    end += write_string(pool, bounds, width + 1, start + end)
                elif first_labels[column] >= 0:
                    label: Index = first_labels[column] + cython.cast(Index, value)
                    end += write_string(pool, bounds, label, start + end)
                else:
                    length: Index = write_number(value, start + end)
                    if length < 0:
                        with cython.gil:
                            text: bytes = format_number(value).encode()
                            length = len(text)
                            memcpy(start + end, cython.cast(cython.p_char, text), length)
                    end += length
            end += write_string(pool, bounds, width, start + end)
    return end


def format_figures(values: list, format_number: object) -> list:
    """`format_number` of each value. It must round ordinary floats to four decimals, as here."""
    out = cython.declare(cython.uchar[32])
    texts: list = []
    for value in values:
        number: cython.double = value if type(value) is float else NAN
        scaled: cython.double = 1e4 * number
        whole: cython.double = rint(scaled)
        length: Index = -1
        # Near a half, the product's own rounding could tip it.
        if (scaled == 0 or 101 < fabs(scaled) < 1e12) and fabs(scaled - whole) < 0.499:
            length = write_number(whole / 1e4 + 0.0, out)
        text: cython.p_char = cython.cast(cython.p_char, out)
        texts.append(format_number(value) if length < 0 else text[:length].decode("ascii"))
    return texts
