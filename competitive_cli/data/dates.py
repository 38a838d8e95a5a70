"""Dates and times as people and spreadsheets write them."""

from __future__ import annotations

import re
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

import numpy as np

from competitive_cli.support.arrays import Array

_MONTH_NAMES = "january february march april may june july august september october november"
MONTHS = {
    name[:length]: number
    for number, name in enumerate([*_MONTH_NAMES.split(), "december"], 1)
    for length in (3, 4, 9)
}
SECONDS = "seconds"  # the unit of durations
SECONDS_PER_DAY = 86_400
_LONGEST = 50
_EPOCH = datetime(1970, 1, 1)
_LAST_SECOND = (datetime(9999, 12, 31, 23, 59, 59) - _EPOCH).total_seconds()
_FIRST_SECOND = (datetime.min - _EPOCH).total_seconds()

_TIME = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d{1,9})?))?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|gmt)?(?P<zone>[+-]\d\d(?::?\d\d)?)?"
)
_DAY = r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?([-/. ]) ?(\d\d?|[a-z]{3,9})(?:st|nd|rd|th|\.)?"
_DAY += r"(,? |\2)(\d{1,4})"
_PART_OF_A_DATE = rf"{_TIME}|(?:19|20)\d\d-(?:0[1-9]|1[0-2])"
# How the letters in a date can begin.
LETTERS = [*MONTHS, "st nd rd th t z utc gmt", *(f"{x}m{y}" for x in "ap" for y in " zug")]


class Date(NamedTuple):
    """Seconds since 1970 under each order of day and month; None where that order fails."""

    day_first: float | None
    month_first: float | None
    certain: bool = False  # the spelling itself gives the order


def seconds(
    year: int,
    month: int,
    day: int,
    hour: int = 0,
    minute: int = 0,
    second: float = 0,
    zone: str = "",
) -> float | None:
    """Since 1970 in UTC, which a time without a zone is taken to be; None if there is no such."""
    try:
        moment = datetime(year, month, day, hour, minute, int(second))
    except (ValueError, OverflowError):
        return None
    total = (moment - _EPOCH) / timedelta(seconds=1) + second % 1
    if zone:
        digits = zone[1:].replace(":", "")
        total -= int(zone[0] + "60") * (60 * int(digits[:2]) + int(digits[2:] or 0))
    return total if _FIRST_SECOND <= total <= _LAST_SECOND else None


def date_text(seconds: float) -> str:
    """Seconds since 1970 in ISO 8601."""
    # Typed files can hold years that Python's dates cannot.
    if not _FIRST_SECOND <= seconds < _LAST_SECOND:
        return str(np.datetime64(int(max(-1e17, min(seconds, 1e17))), "s"))
    return (_EPOCH + timedelta(milliseconds=round(seconds * 1000))).isoformat()


def full_year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) != 2 else year + (2000 if year < 50 else 1900)


@cache
def _compiled() -> tuple[re.Pattern[str], re.Pattern[str]]:
    whole = rf"{_DAY}(?:(?:t|,? ){_TIME})?"
    return re.compile(whole, re.ASCII), re.compile(_PART_OF_A_DATE, re.ASCII)


def read_date(text: str) -> Date | None:
    """None if `text` is no date. A time of day or a month alone is one that cannot be read."""
    if not (match := _match(text)):
        part = len(text) <= _LONGEST and _compiled()[1].fullmatch(text.lower())
        return Date(None, None) if part else None
    hour = int(match["hour"] or 0)
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"] == "pm")
    time = hour, int(match["minute"] or 0), float((match["second"] or "0").replace(",", "."))

    def on(year: str, month: str, day: str) -> float | None:
        number = int(month) if month.isdigit() else MONTHS.get(month, 0)
        return seconds(full_year(year), number, int(day), *time, match["zone"] or "")

    moments = [on(*match.group(*order)) for order in _orders(match)]
    if all(moment is None for moment in moments):
        return None
    return Date(moments[0], moments[-1], len(moments) == 1)


def read_dates(characters: Array) -> tuple[Array, Array, bool] | None:
    """`read_date` of ASCII texts that differ only in their digits, as [text][byte].

    It gives NaN where an order fails, and None if no text of this shape is a whole date.
    """
    match = _match(characters[0].tobytes().decode())
    if not match or not (orders := _orders(match)):
        return None

    def number(group: int | str, digits: slice = slice(None)) -> Array:
        places = [at for at in range(*match.span(group)) if match.string[at].isdigit()]
        return whole_numbers(characters[:, places[digits]])

    hour, minute, second = number("hour"), number("minute"), number("second", slice(2))
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"] == "pm")
    valid_time = (hour < 24) & (minute < 60) & (second < 60)
    fraction = number("second") / 10 ** len((match["second"] or "")[3:]) % 1
    zone = 3600 * number("zone", slice(2)) + 60 * number("zone", slice(2, None))
    zone *= -1 if "-" in (match["zone"] or "") else 1

    def on(*groups: int) -> Array:
        year, month, day = map(number, groups)
        if len(match[groups[0]]) == 2:
            year += np.where(year < 50, 2000, 1900)
        month += MONTHS.get(match[groups[1]], 0)
        months = 12 * (year - 1970) + month - 1
        start, end = _first_days(months), _first_days(months + 1)
        total = 86400 * (start + day - 1) + 3600 * hour + 60 * minute + second + fraction - zone
        valid_day = (year > 0) & (month > 0) & (month <= 12) & (day > 0) & (day <= end - start)
        in_range = (total >= _FIRST_SECOND) & (total <= _LAST_SECOND)
        return np.where(valid_time & valid_day & in_range, total, np.nan)

    moments = [on(*order) for order in orders]
    return moments[0], moments[-1], len(moments) == 1


def _first_days(months: Array) -> Array:
    """Months since 1970 as days. NumPy's calendar is slow, and most months come many times."""
    first, last = months.min(), months.max()
    if last - first + 1 < len(months):
        return _first_days(np.arange(first, last + 1)).take(months - first)
    return months.astype("M8[M]").astype("M8[D]").astype(int)


def whole_numbers(digits: Array) -> Array:
    """The number that each row of ASCII digits spells."""
    numbers = np.zeros(len(digits), np.int64)
    for column in (digits - ord("0")).T:
        numbers *= 10
        numbers += column
    return numbers


def _match(text: str) -> re.Match[str] | None:
    return _compiled()[0].fullmatch(text.lower()) if len(text) <= _LONGEST else None


def _orders(match: re.Match[str]) -> list[tuple[int, int, int]]:
    """The groups that could be the year, the month and the day; of two, day-first comes first."""
    first, mark, second, other_mark = match.group(1, 2, 3, 4)
    numeric = first.isdigit() and second.isdigit()
    # With dots, a short year would take in version numbers such as 1.2.10.
    if (numeric and (mark == " " or mark != other_mark)) or (mark == "." and len(match[0]) < 8):
        return []
    if len(first) == 4 and first.isdigit():
        return [(1, 3, 5)]
    if len(match[5]) not in (2, 4) or not (first.isdigit() or second.isdigit()):
        return []
    return [(5, 3, 1)] * first.isdigit() + [(5, 1, 3)] * second.isdigit()
