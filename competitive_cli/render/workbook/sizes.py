"""The room that text takes on a sheet, in digits. It errs on the wide side, as fonts differ."""

from __future__ import annotations

from unicodedata import east_asian_width

PADDING = 2


def text_width(text: str) -> float:
    return sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if not letter.isascii():
        return 2.2 if east_asian_width(letter) in "WF" else 1.3
    return 1.6 if letter in "MWmw@%" else 1.25 if letter.isupper() else 1


def line_count(text: str, width: float) -> int:
    """Of `text`, when it is wrapped in a cell of this width."""
    room, lines, used = max(1, width - 1), 1, 0.0
    for word in map(text_width, text.split(" ")):
        if used and used + word > room:
            lines, used = lines + 1, 0
        more, used = divmod(used + word, room) if word > room else (0, used + word)
        lines, used = lines + int(more), used + 0.6
    return lines
