"""Numbers as Java reads them, and dates in the patterns of its `SimpleDateFormat`."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, partial

from competitive_cli.data.dates import MONTHS, full_year, seconds

_NUMBERS = "yYMLdDHkKhmsSwWFu"
_ZONE = r"[a-z]*[+-]\d\d(?::?\d\d)?|[a-z]+"
_WORDS = {"a": "[ap]m", "E": "[a-z]+", "G": "ad", "z": _ZONE, "Z": _ZONE, "X": _ZONE}
_ZONE_NAMES = {"est": "-05", "edt": "-04", "cst": "-06", "cdt": "-05", "mst": "-07", "mdt": "-06"}
_ZONE_NAMES |= {"pst": "-08", "pdt": "-07", "bst": "+01", "cet": "+01", "cest": "+02", "jst": "+09"}


def java_number(text: str, lenient: bool = False) -> float | None:
    """The number that Java reads here, if any. It may end in the letter of its type: `0.5f`.

    With `lenient`, NaN and Infinity may also be written as in Python and C: `nan`, `inf`.
    """
    text = text.strip()
    if len(text) > 1 and text[-2] in "0123456789." and text[-1] in "dDfF":
        text = text[:-1]
    if not lenient and text[-1:].isalpha() and not text.endswith(("NaN", "Infinity")):
        return None
    try:
        return float(text) if text.isascii() and "_" not in text else None
    except ValueError:
        return None


@cache
def date_reader(pattern: str) -> Callable[[str], float | None]:
    """A function from text to seconds since 1970. A bad pattern raises ValueError."""
    if len(pattern) > 200:
        raise ValueError("is too long")
    parts = [match[0] for match in re.finditer(r"(?:'[^']*')+|([a-zA-Z])\1*|.", pattern, re.DOTALL)]
    fields, expression = [], ""
    for part, following in zip(parts, [*parts[1:], " "], strict=False):
        if part == "'":
            raise ValueError("has a quote that is not closed")
        if not (part.isascii() and part.isalpha()):
            literal = part[1:-1].replace("''", "'") or "'" if part[0] == "'" else part
            expression += re.escape(literal)
            continue
        if _is_number(part) and _is_number(following):
            # Only a field that runs into the next has a fixed width.
            expression += rf" *(\d{{{len(part)}}})"
        elif _is_number(part):
            expression += r" *(\d{1,9})(?!\d)"
        elif part[0] in "ML" or part[0] in _WORDS:
            expression += f"({_WORDS.get(part[0], '[a-z]{3,9}')})"
        else:
            raise ValueError(f"has the unknown letter {part[0]!r}")
        fields.append(part)
    return partial(_read, re.compile(expression, re.IGNORECASE | re.ASCII), fields)


def _is_number(part: str) -> bool:
    return part[0] in _NUMBERS and not (part[0] in "ML" and len(part) > 2)


def _read(expression: re.Pattern[str], fields: list[str], text: str) -> float | None:
    # As in Java, whatever follows the pattern is ignored.
    if not (match := expression.match(text)):
        return None
    found = {"y": 1970, "M": 1, "d": 1, "D": 1, "H": 0, "m": 0, "s": 0, "S": 0, "w": 0}
    afternoon, zone = False, ""
    for field, cell in zip(fields, map(str.lower, match.groups()), strict=True):
        letter = field[0]
        if letter in "yY":
            found["y"] = full_year(cell) if len(field) <= 2 else int(cell)
        elif letter in "ML":
            found["M"] = int(cell) if cell.isdigit() else MONTHS.get(cell, 0)
        elif letter in "hKk":
            found["H"] = 0 if int(cell) == (24 if letter == "k" else 12) else int(cell)
        elif letter == "a":
            afternoon = cell == "pm"
        elif letter in "zZX":
            zone = _ZONE_NAMES.get(cell) or re.sub("^[a-z]+", "", cell)
        elif letter in found:
            found[letter] = int(cell)
    hour = found["H"] + 12 * (afternoon and found["H"] < 12)
    second = found["s"] + found["S"] / 1000
    total = seconds(found["y"], found["M"], found["d"], hour, found["m"], second, zone)
    if total is None or found["S"] > 999 or not 1 <= found["D"] <= 366:
        return None
    days = found["D"] - 1
    if found["w"] and not any(field[0] in "dD" for field in fields):
        # Weeks begin on Sunday, and the first day of 1970 was a Thursday.
        days = 7 * (found["w"] - 1) - int(total // 86400 + 4) % 7
    return total + 86400 * days
