"""Cells that are numbers only if their whole column agrees: `<0.01`, `89.4 p`, `12 kg`, `1:02:03`.

Taken by itself each could be a label, such as the age group `<18` or the time of day `14:30:00`.
"""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterable, Mapping
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np

from competitive_cli.data.columns import says_duration, says_time_of_day
from competitive_cli.data.dates import MONTHS, SECONDS, SECONDS_PER_DAY, whole_numbers
from competitive_cli.kernels.constants import MEASURE, WHOLE
from competitive_cli.reading.cell_types import (
    CODE,
    FRACTIONS,
    INFINITE,
    MISSING_WORD,
    NUMBERS,
    VAGUE_DATE,
    WORD,
    WRONG_MARK,
    cell_type,
)
from competitive_cli.support.arrays import Array

# The types that `cell_type` gives to such cells.
WRITTEN_TYPES = [WORD, VAGUE_DATE, WRONG_MARK]

_SYMBOLS = (
    "g kg mg µg μg ug ng t lb lbs oz m km cm mm µm μm nm mi ft in yd l ml cl dl cc gal ha "
    "s ms ns sec min h hr hrs yr yrs mph kph rpm hz khz mhz ghz kb mb gb tb w kw kwh wh mah mv "
    "hp bar psi pa kpa hpa cal kcal kj db ppm ppb px ° °c °f C F V W "
    "day days week weeks month months year years hours minutes seconds"
)
_UNITS = frozenset(_SYMBOLS.split())
# Beside plain numbers these may stand for thousands or millions.
_MULTIPLES = ("k", "K", "m", "M", "B", "T", "mn", "mio", "bn", "thousand", "million", "billion")
_NO_UNITS = frozenset([*MONTHS, "am", "pm"])
# Few things are timed by the clock before this hour, and few take longer.
_EARLY = 7 * 3600


# A short time and a clock time could each be a time of day, and two parts are minutes and seconds.
Form = Literal[
    "", "below", "above", "duration", "short time", "clock time", "two parts", "pair", "list"
]


class Notation(NamedTuple):
    """How a cell is written."""

    form: Form
    suffix: str = ""  # a unit or a footnote's flag, with any space before it
    number_type: int = MEASURE  # the cell's type if it is read as a number


_DURATION, _SHORT_TIME = Notation("duration"), Notation("short time")
_CLOCK_TIME = Notation("clock time")
# The second is too large for a time of day.
TWO_PARTS = (Notation("two parts"), Notation("two parts", "", WHOLE))
_TIMES = (_DURATION, _SHORT_TIME, _CLOCK_TIME, *TWO_PARTS)
# A multiple choice: `1,4` could be a number too, and `1,4,5` could not.
PAIR, LIST = Notation("pair", "", WRONG_MARK), Notation("list", "", WORD)


@cache
def _patterns() -> tuple[re.Pattern[str], ...]:
    clock = r"(?:(\d{1,6}):)?(\d{1,4}):([0-5]\d(?:[.,]\d{1,9})?)"
    time = rf"(?:(-?\d{{1,6}}) days?,? \+?|([-+−]))?{clock}"
    lettered = r"(?:(\d{1,6}) ?h ?)?(?:(\d{1,4}) ?m(?:in)? ?)?(?:(\d\d?) ?s)?"
    number = r"[-+−]?[$€£]?(?:\d{1,3}(?: \d{3})+)?[\d.,]*(?<=\d)(?:[eE][-+]?\d\d?)?%?|:|\.\."
    mark = r"[*†‡]{1,3}|\([a-zA-Z]{1,2}\)|\[\w{1,2}\]"
    unit = r"(?:°|[^\W\d_])[^\W\d_]{0,11}(?:[23]?/[^\W\d_]{1,6}){0,2}[23]?\.?"
    noted = rf"(?:([<>])=?|([≤≥]))? ?({number}|\d+:\d\d:\d\d)( ?(?:{mark}|{unit}))?"
    listed = r"(?:0|[1-9]\d?)(?:,(?:0|[1-9]\d?))+"
    return tuple(map(re.compile, (time, lettered, noted, listed)))


def read_notation(text: str, mark: str, choices: bool = False) -> tuple[Notation, float] | None:
    """The notation and value of a cell that is no plain number, if it has one."""
    times, lettered, noted, listed = _patterns()
    if ":" in text and (match := times.fullmatch(text)):
        return _time(*match.groups())
    if (
        text[-1:] in "msn"
        and (match := lettered.fullmatch(text))
        and match.groups().count(None) < 2
    ):
        hours, minutes, seconds = map(int, match.groups("0"))
        return _DURATION, 3600.0 * hours + 60 * minutes + seconds
    if choices and "," in text and listed.fullmatch(text):
        first, second, *more = text.split(",")
        if more or first != second:
            return LIST if more else PAIR, math.nan
    if not (match := noted.fullmatch(text)):
        return None
    limit, digits, suffix = match[1] or match[2], match[3], match[4] or ""
    if not (limit or suffix) or (suffix and not _is_suffix(suffix)):
        return None
    number_type, value = cell_type(digits, mark)
    if timed := times.fullmatch(digits):
        number_type, value = MEASURE, (_time(*timed.groups()) or (None, math.nan))[1]
    if number_type not in (*NUMBERS, WRONG_MARK, MISSING_WORD) or number_type in (CODE, INFINITE):
        return None
    if number_type == MISSING_WORD:
        # Whatever follows it is a flag.
        suffix = "*"
    if not limit:
        return Notation("", suffix, number_type), value
    if limit in ">≥":
        return Notation("above", suffix, number_type), value
    return Notation("below", suffix, number_type), min(value, value / 2)


def _time(
    days: str | None, sign: str | None, hours: str | None, minutes: str, seconds: str
) -> tuple[Notation, float] | None:
    if hours and (len(minutes) != 2 or int(minutes) >= 60):
        return None
    value = 3600 * int(hours or 0) + 60 * int(minutes) + float(seconds.replace(",", "."))
    value = -value if sign and sign != "+" else value + SECONDS_PER_DAY * int(days or 0)
    if not hours and len(seconds) == 2:
        return TWO_PARTS[60 * value > SECONDS_PER_DAY], value
    if days or sign or value > SECONDS_PER_DAY:
        return _DURATION, value
    return _SHORT_TIME if value < _EARLY else _CLOCK_TIME, value


def read_notations(
    characters: Array, mark: str, choices: bool = False
) -> list[tuple[Notation, Array, Array]] | None:
    """`read_notation` of texts that differ only in their digits, as [text][byte].

    Each notation comes with whether each text has it, and with the texts' values. None if each
    needs reading alone.
    """
    # No notation refuses a digit for being 1, except that a multiple choice lists none twice.
    ones = re.sub("[0-9]", "1", characters[0].tobytes().decode(errors="replace"))
    if not (read_notation(ones, mark) or (choices and "," in ones)):
        return []
    if not (match := re.fullmatch(r"(?:(1{1,6}):(11)|(1{1,4})):(11)(?:[.,](1{1,9}))?", ones)):
        return None
    hours, minutes, alone, whole, decimals = (
        whole_numbers(characters[:, slice(*match.span(group))]) for group in range(1, 6)
    )
    scale = 10 ** len(match[5] or "")
    values = 3600 * hours + 60 * (minutes + alone) + (whole * scale + decimals) / scale
    valid = (minutes < 60) & (whole < 60)
    if match[1] or match[5]:
        forms = (values >= _EARLY).astype(int) + (values > SECONDS_PER_DAY)
        notations = [_SHORT_TIME, _CLOCK_TIME, _DURATION]
    else:
        forms, notations = np.asarray(60 * values > SECONDS_PER_DAY), [*TWO_PARTS]
    return [(each, valid & (forms == at), values) for at, each in enumerate(notations)]


@lru_cache(1024)
def _is_suffix(suffix: str) -> bool:
    """Letters that touch the digits are a code or a typing mistake, unless they are a unit."""
    if suffix.startswith(" "):
        return suffix.strip(" .").lower() not in _NO_UNITS
    return _is_mark(suffix) or _is_unit(suffix)


def _is_unit(suffix: str) -> bool:
    return _is_among(suffix.partition("/")[0].rstrip("23²³"), _UNITS)


def _is_mark(suffix: str) -> bool:
    return suffix.lstrip()[0] in "*†‡(["


def _is_among(suffix: str, symbols: Collection[str]) -> bool:
    """A lone capital is not its small letter: 4G is not grams."""
    symbol = suffix.strip(" .")
    return symbol in symbols or (len(symbol) > 1 and symbol.lower() in symbols)


def _is_multiple(suffix: str) -> bool:
    return _is_among(suffix, _MULTIPLES)


def is_flag(suffix: str) -> bool:
    """Whether a suffix looks like a footnote's. Statistical offices list theirs in order."""
    lettered = re.fullmatch(r" (?:[a-z]{1,3}|[A-Z])", suffix) and sorted(suffix) == list(suffix)
    unit = suffix != " s" and (_is_among(suffix, _UNITS) or _is_multiple(suffix))
    return _is_mark(suffix) or bool(lettered and not unit)


def _unit(suffix: str) -> str:
    """What the spellings of one unit share: year and Years, but not mb and Mb."""
    word = suffix.strip(" .")
    return word.lower().removesuffix("s") if len(word) > 2 else word


def stand_for_numbers(
    found: Mapping[Notation, int], plain: bool, name: str, unit: str | None = None
) -> bool:
    """Whether a column's cells in these notations are numbers.

    `plain` says that it has plain numbers too. Where a model needs numbers, `unit` is the one that
    the column had in training, or is empty.
    """
    if PAIR in found or LIST in found:
        return False
    expected = unit is not None
    suffixes = {each.suffix for each in found if each.suffix and not _is_mark(each.suffix)}
    certain, short, clock, minutes, long_minutes = (found.get(time, 0) for time in _TIMES)
    if not found.keys().isdisjoint(_TIMES):
        likely = certain or long_minutes or (short > clock + minutes and not says_time_of_day(name))
        trained = unit == SECONDS or (expected and not (minutes or long_minutes))
        return not suffixes and bool(likely or trained or says_duration(name))
    # Limits alone are the names of groups, such as <=50 and >50.
    if not (plain or expected or any(not each.form for each in found)):
        return False
    units = set(map(_unit, suffixes))
    if unit and units:
        return units == {_unit(unit)}
    if all(map(is_flag, suffixes)) and (plain or expected or len(units) != 1):
        measured = any(each.number_type in FRACTIONS for each in found)
        small = all(re.fullmatch(" [a-z]", suffix) for suffix in suffixes)
        # Whole numbers under several capitals are sizes, such as 32 L and 34 S.
        sizes = sum(map(str.isupper, suffixes)) > 1 and not measured
        return ((plain or expected) and not sizes) or not suffixes or (measured and small)
    if expected or len(units) > 1:
        return False
    # Among plain numbers, 7l may be a slip for 71, and 5 m or 5 lakh many times 5.
    return not plain or all(
        _is_unit(each) and len(each) > 1 and not _is_multiple(each) for each in suffixes
    )


def summary(found: Mapping[Notation, int], plain: bool) -> dict[str, Any]:
    """For reports: how many of a column's numbers have each notation, and their unit."""
    counts: dict[str, Any] = {}
    several = len({_unit(each.suffix) for each in found if each.suffix}) > 1
    for notation, count in sorted(found.items()):
        form, suffix, _ = notation
        flagged = suffix and (_is_mark(suffix) or (is_flag(suffix) and (plain or several)))
        keys = ["duration" if notation in _TIMES else form, "flagged" if flagged else ""]
        for key in filter(None, [*keys, "two_parts" if notation in TWO_PARTS else ""]):
            counts[key] = counts.get(key, 0) + count
        if suffix and not flagged:
            counts.setdefault("unit", suffix.strip())
    return counts


def joint_summary(files: Iterable[Mapping[str, Mapping[str, Any]]]) -> dict[str, dict[str, Any]]:
    """Given each file's `summary` by column: the counts of them all, and the first unit."""
    found: dict[str, dict[str, Any]] = {}
    for name, counts in (pair for file in files for pair in file.items()):
        totals = found.setdefault(name, {})
        for key, value in counts.items():
            totals[key] = totals.get(key, value) if key == "unit" else totals.get(key, 0) + value
    return found
