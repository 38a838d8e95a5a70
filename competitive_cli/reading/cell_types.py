"""What a cell of a table is, taken by itself: a number, a missing value, a date or a word.

A new type needs a number and a place in the groups below, a branch in `cell_type`, and its letters
in `LETTERS` and `may_be_typed`, which let plain words skip that function.
"""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Collection
from functools import cache

from competitive_cli.data.dataset import LONGEST_WHOLE
from competitive_cli.data.dates import read_date
from competitive_cli.kernels.constants import MARKED, MEASURE, PLAIN_TYPES, TWO_WAY, WHOLE

(
    GROUPED_TWO_WAY,  # 1,234 where the decimal mark is a point
    CODE,  # 007, or a whole number too long for a double
    INFINITE,
    WRONG_MARK,  # a number under the other decimal mark only
    BLANK,  # missing in any column
    MISSING_WORD,  # NA, .. or a dash: missing among numbers, a label among words
    PLACEHOLDER,  # any other without a letter or digit, such as *
    DATE,  # whose spelling gives the order of day and month
    DAY_FIRST,
    MONTH_FIRST,
    VAGUE_DATE,  # either order of day and month, or only part of a date
    WORD,
    TYPE_COUNT,
) = range(PLAIN_TYPES, PLAIN_TYPES + 13)

FRACTIONS = [MEASURE, MARKED, TWO_WAY]
NUMBERS = [WHOLE, *FRACTIONS, GROUPED_TWO_WAY, CODE, INFINITE]
DATES = [DATE, DAY_FIRST, MONTH_FIRST, VAGUE_DATE]
WORDS = [WRONG_MARK, PLACEHOLDER, *DATES, WORD]
OTHER_MARK = {".": ",", ",": "."}
NO_QUOTE = "\r"  # no cell begins with it

_MISSING_WORDS = frozenset(
    {"na", "n/a", "#n/a", "nan", "-nan", "null", "none", "<na>", "nat", "\\n"}
    | {"#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
)
_DOTS_AND_DASHES = ".:-‐‑‒—―…·"
_INFINITIES = frozenset(sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "∞"))
_PADDING = " \t\n\0\x0b\x0c\xa0\u2009\u202f\u3000\u200b\ufeff"
_SPACES = str.maketrans("\xa0\u2009\u202f", "   ")
_LOOKALIKES = {0xFF01 + at: 0x21 + at for at in range(94)} | str.maketrans("−–’", "--'")
_CURRENCY = r"(?:[A-Z]{1,2}\$|[$¢-¥฿₠-₿]|(?:EUR|USD|GBP|CHF|JPY|zł|Kč|kr\.?)(?!\d))"
# All the letters that a number or a missing value can hold.
LETTERS = [*_MISSING_WORDS, *_INFINITIES, _CURRENCY, "e"]


def clean(tokens: list[str], quote: str = NO_QUOTE) -> list[str]:
    """Cells without their quotes and padding, and with one spelling for each accent and space."""
    joined, texts = "".join(tokens), tokens
    if quote in joined:
        texts = [_unquote(token, quote) if token[:1] == quote else token for token in tokens]
    if any(odd in joined for odd in _PADDING):
        texts = [text.strip(_PADDING) for text in texts]
    if joined.isascii():
        return texts
    return [
        text if text.isascii() else unicodedata.normalize("NFC", text).translate(_SPACES)
        for text in texts
    ]


def _unquote(token: str, quote: str) -> str:
    inner = token[1:-1]
    if len(token) < 2 or token[-1] != quote:
        return token
    if quote not in inner:
        return inner
    # Quotes inside are doubled, or else escaped as R and WEKA do it.
    for escaped in (quote * 2, "\\" + quote):
        if quote not in inner.replace(escaped, ""):
            return inner.replace(escaped, quote)
    return token


def may_be_typed(text: str) -> bool:
    """Whether a text starts like anything but a word."""
    return bool(_unlike_words().match(text))


@cache
def _unlike_words() -> re.Pattern[str]:
    lettered = r"[A-Z]{1,2}\$|[a-zA-Zčł]{2,9}\.?[- /]+[-\d]|[nNiI][/a-zA-Z]{1,7}\Z"
    return re.compile(rf"[^a-zA-Z]|\Z|{lettered}", re.ASCII)


def cell_type(
    text: str, mark: str, missing: Collection[str] = (), month_first: bool = False
) -> tuple[int, float]:
    """A cleaned cell's type, and its value if it is a number or a date."""
    listed = text in missing
    if not may_be_typed(text):
        return BLANK if listed else WORD, math.nan
    if not text.isascii():
        text = text.translate(_LOOKALIKES)
    if found := _number(text, mark):
        return found
    if listed or text in ("", "?"):
        return BLANK, math.nan
    if len(text) < 10:
        if (lower := text.lower()) in _MISSING_WORDS or not text.strip(_DOTS_AND_DASHES):
            return MISSING_WORD, math.nan
        if lower in _INFINITIES:
            return INFINITE, math.inf
        if not any(map(str.isalnum, text)):
            return PLACEHOLDER, math.nan
    return _date(text, month_first)


def _date(text: str, month_first: bool) -> tuple[int, float]:
    if text.isalpha() or (date := read_date(text)) is None:
        return WORD, math.nan
    if date.day_first is None:
        found_type = VAGUE_DATE if date.month_first is None else MONTH_FIRST
    else:
        found_type = DATE if date.certain else DAY_FIRST if date.month_first is None else VAGUE_DATE
    value = date.month_first if month_first else date.day_first
    return found_type, math.nan if value is None else value


@cache
def _decorated_number() -> re.Pattern[str]:
    """A number among its signs, brackets and units."""
    before = rf"(\()?([-+])? ?(?:{_CURRENCY} ?)?(\()?([-+])?"
    number = r"([0-9.,][0-9.,' ]*?)(?:[eE]([-+]?[0-9]{1,4}))?"
    return re.compile(rf"{before}{number}(?: ?(?:{_CURRENCY}|(%)))?([-)])?")


@cache
def _digits(mark: str) -> re.Pattern[str]:
    """Digits in groups of three, or of two and then three as in India, and their decimals."""
    group = f"[{OTHER_MARK[mark]}' ]"
    whole = rf"\d*|[1-9]\d{{0,2}}({group})(?:\d{{3}}\2)*\d{{3}}|[1-9]\d?,(?:\d\d,)+\d{{3}}"
    decimals = r"\.(\d*)" if mark == "." else r",(\d+)"
    return re.compile(rf"({whole})(?:{decimals})?")


def _number(text: str, mark: str) -> tuple[int, float] | None:
    if text.isdigit() and text.isascii():
        return _whole_type(text), float(text)
    plain = text.removeprefix("-").partition(mark)
    if text.isascii() and plain[0].isdigit() and plain[2].isdigit():
        return _fraction_type(plain[0], plain[2]), float(text.replace(",", "."))
    if len(text) > 400 or not (match := _decorated_number().fullmatch(text)):
        return None
    outer, early, inner, late, digits, exponent, percent, end = match.groups("")
    signs = outer + early + inner + late + end
    if signs not in ("", "+", "-", "()") or not digits.strip(".,' "):
        return None
    if not (parts := _digits(mark).fullmatch(digits)):
        return (WRONG_MARK, math.nan) if _digits(OTHER_MARK[mark]).fullmatch(digits) else None
    written, group, decimals = parts.groups()
    whole = written if written.isdigit() else re.sub(r"\D", "", written)
    power = int(exponent or 0) - 2 * bool(percent)
    value = float(f"{'-' if signs in ('-', '()') else ''}{whole}.{decimals or 0}e{power}")
    if decimals is not None:
        found_type = MARKED if exponent else _fraction_type(written, decimals)
    elif OTHER_MARK[mark] in written:
        found_type = GROUPED_TWO_WAY if group and written.count(group) == 1 else MARKED
    else:
        found_type = MEASURE if exponent or percent else _whole_type(whole)
    return INFINITE if math.isinf(value) else found_type, value


def _whole_type(digits: str) -> int:
    too_long = len(digits) > 15 and float(digits) >= LONGEST_WHOLE
    return CODE if too_long or (digits[0] == "0" and len(digits) > 1) else WHOLE


def _fraction_type(whole: str, decimals: str) -> int:
    if len(whole) > 300 and math.isinf(float(whole)):
        return INFINITE
    return TWO_WAY if len(decimals) == 3 and 1 <= len(whole) <= 3 and whole[0] != "0" else MARKED
