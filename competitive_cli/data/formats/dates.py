"""Dates and times as people and spreadsheets write them."""

from __future__ import annotations

import re
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

_MONTH_NAMES = "january february march april may june july august september october november"
MONTHS = {
    name[:length]: number
    for number, name in enumerate([*_MONTH_NAMES.split(), "december"], 1)
    for length in (3, 4, 9)
}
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


def full_year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) != 2 else year + (2000 if year < 50 else 1900)


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    whole = rf"{_DAY}(?:(?:t|,? ){_TIME})?"
    return re.compile(whole, re.ASCII), re.compile(_PART_OF_A_DATE, re.ASCII)


def read_date(text: str) -> Date | None:
    """None if `text` is no date. A time of day or a month alone is one that cannot be read."""
    if len(text) > 50:
        return None
    whole, part = _patterns()
    if not (match := whole.fullmatch(text.lower())):
        return Date(None, None) if part.fullmatch(text.lower()) else None
    first, mark, second, other_mark, third = match.groups()[:5]
    if first.isdigit() and second.isdigit() and (mark == " " or mark != other_mark):
        return None
    hour = int(match["hour"] or 0)
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"] == "pm")
    time = hour, int(match["minute"] or 0), float((match["second"] or "0").replace(",", "."))

    def on(year: str, month: str, day: str) -> float | None:
        # With dots, a short year would take in version numbers such as 1.2.10.
        if not (day.isdigit() and len(year) in (2, 4)) or (mark == "." and len(text) < 8):
            return None
        number = int(month) if month.isdigit() else MONTHS.get(month, 0)
        return seconds(full_year(year), number, int(day), *time, match["zone"] or "")

    if len(first) == 4 and first.isdigit():
        readings = [on(first, second, third)]
    elif first.isdigit() and second.isdigit():
        readings = [on(third, second, first), on(third, first, second)]
    else:
        readings = [on(third, second, first) if first.isdigit() else on(third, first, second)]
    if all(reading is None for reading in readings):
        return None
    return Date(readings[0], readings[-1], len(readings) == 1)
