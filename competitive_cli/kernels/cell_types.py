"""Quick tests that spare most cells the work of being cleaned and typed one by one."""

import cython

from .declarations import Bytes, Index, Longs
from .digits import is_digit


def unquote_plain(
    pool: Bytes,
    starts: cython.longlong[::1],
    ends: cython.longlong[::1],
    quote: cython.uchar,
    is_odd: cython.uchar[::1],
) -> None:
    """Move the bounds inside any quotes; or mark the text, if cleaning it may take more."""
    with cython.nogil:
        for at in range(starts.shape[0]):
            start: Index = starts[at]
            end: Index = ends[at]
            if end - start > 1 and pool[start] == quote and pool[end - 1] == quote:
                start, end = start + 1, end - 1
            odd: cython.uchar = start < end and min(pool[start], pool[end - 1]) <= ord(" ")
            for place in range(start, end):
                odd |= (pool[place] >> 7) | (pool[place] == quote)
            is_odd[at] = odd
            if not odd:
                starts[at], ends[at] = start, end


def mark_words(
    pool: Bytes, starts: Longs, ends: Longs, prefixes: Bytes, is_word: cython.uchar[::1]
) -> None:
    """Mark each text with a run of ASCII letters whose prefix is not among `prefixes`.

    A prefix is up to three letters, as the digits 1 to 26 of a number in base 32. A run next to
    a dollar sign or to anything but ASCII is skipped. Between two digits, only one lone letter is
    ever meaningful: an exponent's e, or the T before a time.
    """
    with cython.nogil:
        for at in range(starts.shape[0]):
            prefix: cython.int = 0
            before: cython.uint = 0  # the byte before the run
            inner: Index = 0  # the letters between digits, roughly
            end: Index = ends[at]
            for place in range(starts[at], end + 1):
                code: cython.uint = pool[place] if place < end else 0
                if ord("a") <= code | 32 <= ord("z"):
                    prefix = prefix if prefix >> 10 else prefix << 5 | code & 31
                    continue
                if prefix and max(before, code) < 128 and before != ord("$") and code != ord("$"):
                    if is_digit(before) and is_digit(code):
                        inner += 1 if prefix == ord("e") & 31 or prefix == ord("t") & 31 else 2
                    if inner > 1 or not prefixes[prefix]:
                        is_word[at] = True
                        break
                prefix, before = 0, code
