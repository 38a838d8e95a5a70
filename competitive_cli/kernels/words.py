"""A first look at cells, which finds most of those that can only be words."""

import cython

from .declarations import Index
from .digits import Bytes


def mark_words(texts: list, starts: Bytes, is_word: cython.uchar[::1]) -> None:
    """Mark each text with a run of ASCII letters whose start is not among `starts`.

    A start is up to three letters, as the digits 1 to 26 of a number in base 32. A run next to
    a dollar sign or to anything but ASCII is not judged.
    """
    at: Index
    place: Index
    text: str
    for at in range(len(texts)):
        text = texts[at]
        start: cython.int = 0
        judged: cython.bint = True
        for place in range(len(text) + 1):
            code: cython.uint = ord(text[place]) if place < len(text) else 0
            if ord("a") <= code | 32 <= ord("z"):
                start = start if start >> 10 else start << 5 | code & 31
                continue
            plain: cython.bint = code < 128 and code != ord("$")
            if start and judged and plain and not starts[start]:
                is_word[at] = True
                break
            start, judged = 0, plain
