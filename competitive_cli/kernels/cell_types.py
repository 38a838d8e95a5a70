"""A quick test that finds most of the cells that cannot be a number, a date or missing."""

import cython

from .declarations import Bytes


def mark_words(texts: list, prefixes: Bytes, is_word: cython.uchar[::1]) -> None:
    """Mark each text with a run of ASCII letters whose prefix is not among `prefixes`.

    A prefix is up to three letters, as the digits 1 to 26 of a number in base 32. A run next to
    a dollar sign or to anything but ASCII is skipped.
    """
    for at in range(len(texts)):
        text: str = texts[at]
        prefix: cython.int = 0
        after_plain: cython.bint = True
        for place in range(len(text) + 1):
            code: cython.uint = ord(text[place]) if place < len(text) else 0
            if ord("a") <= code | 32 <= ord("z"):
                prefix = prefix if prefix >> 10 else prefix << 5 | code & 31
                continue
            plain: cython.bint = code < 128 and code != ord("$")
            if prefix and after_plain and plain and not prefixes[prefix]:
                is_word[at] = True
                break
            prefix, after_plain = 0, plain
