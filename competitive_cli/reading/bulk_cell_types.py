"""`cell_type` for cells that come by the million.

Most words are known at a glance. Numbers and dates are grouped by their shape, which is their
text but for its digits; one of each shape is read, and the others differ only by arithmetic.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import cache, partial, reduce
from typing import Any

import numpy as np

from competitive_cli import kernels
from competitive_cli.data import dates
from competitive_cli.data.packed_texts import PackedTexts
from competitive_cli.reading import cell_types
from competitive_cli.support.arrays import Array

_FEWEST_IN_BULK = 50
# Up to here whole numbers and powers of ten are exact, so that their quotient is rounded once.
_MOST_DIGITS = 15


def cleaned(tokens: PackedTexts, quote: str) -> PackedTexts:
    """`clean` of each."""
    texts = PackedTexts(tokens.pool, tokens.starts.copy(), tokens.ends.copy())
    is_odd = np.empty(len(tokens), bool)
    kernels.unquote_plain(*texts.arrays, ord(quote), is_odd.view(np.uint8))
    return texts.changed(np.flatnonzero(is_odd), partial(cell_types.clean, quote=quote))


def cell_types_of(
    texts: PackedTexts, mark: str, missing: Collection[str], month_first: Array
) -> tuple[Array, Array]:
    """`cell_type` of each. `month_first` has a flag for each."""
    found, values = np.full(len(texts), cell_types.WORD), np.full(len(texts), np.nan)
    done = np.zeros(len(texts), bool)
    if len(texts) >= _FEWEST_IN_BULK:
        kernels.mark_words(*texts.arrays, _meaningful_starts(), done.view(np.uint8))
    for places, characters in by_shape(texts, np.flatnonzero(~done)):
        if read := _read_same_shape(characters, mark, month_first[places]):
            found[places], values[places] = read
            done[places] = True
    for text in missing:
        done[texts.places_of(text)] = False
    if len(others := np.flatnonzero(~done)):
        pairs = zip(texts.take(others), month_first[others].tolist(), strict=True)
        each = [cell_types.cell_type(text, mark, missing, order) for text, order in pairs]
        found[others], values[others] = zip(*each, strict=True)
    return found, values


@cache
def _meaningful_starts() -> Array:
    """For `kernels.mark_words`: how the letters in a number, missing value or date can begin."""
    starts = np.zeros(32**3, np.uint8)
    letters = " ".join([*cell_types.LETTERS, *dates.LETTERS]).encode().lower()
    for run in re.findall(b"[a-z]+", letters):
        starts[reduce(lambda start, letter: 32 * start + letter % 32, run[:3], 0)] = True
    return starts


def by_shape(texts: PackedTexts, among: Array) -> Iterator[tuple[Array, Array]]:
    """The places of each large group, and its UTF-8 as [text][byte].

    A first digit of 0 changes a number's type, so such texts are a separate group.
    """
    if len(among) < _FEWEST_IN_BULK:
        return
    data, starts, ends = PackedTexts.joined([texts.take(among)]).arrays
    digits = data - ord("0")
    zeroed = data - digits * (digits < 10)
    groups = PackedTexts(zeroed, starts, ends).firsts()
    for first in np.flatnonzero(np.bincount(groups) >= _FEWEST_IN_BULK).tolist():
        shape = zeroed[starts[first] : ends[first]].tobytes()
        if (digit := shape.find(b"0")) < 0:
            continue
        members = np.flatnonzero(groups == first)
        # A whole text is copied at once, which is several times quicker than byte by byte.
        windows = np.ndarray(len(data) - len(shape), f"V{len(shape)}", data, strides=(1,))
        padded = data[starts[members] + digit] == ord("0")
        for part in filter(len, (members[padded], members[~padded])):
            yield among[part], windows[starts[part]].view(np.uint8).reshape(len(part), -1)


def _read_same_shape(characters: Array, mark: str, month_first: Array) -> tuple[Any, Any] | None:
    """The types and values of texts of one shape, or None if each needs reading alone."""
    text = characters[0].tobytes().decode()
    found_type = cell_types.cell_type(text, mark)[0]
    if found_type not in (cell_types.WORD, *cell_types.DATES):
        return _numbers(characters, text, found_type, mark)
    if not text.isascii() or re.fullmatch(r"\d{4}-\d\d", text):
        return None
    if not (read := cell_types.may_be_typed(text) and dates.read_dates(characters)):
        return found_type, np.nan
    day, month, certain = read
    by_day = np.where(month == month, cell_types.VAGUE_DATE, cell_types.DAY_FIRST)
    by_month = np.where(month == month, cell_types.MONTH_FIRST, cell_types.WORD)
    found = np.where(day == day, cell_types.DATE if certain else by_day, by_month)
    return found, np.where(month_first, month, day)


def _numbers(characters: Array, text: str, found_type: int, mark: str) -> tuple[int, Array] | None:
    is_digit = (characters[0] >= ord("0")) & (characters[0] <= ord("9"))
    digits = int(is_digit.sum())
    odd = digits != sum(map(str.isdigit, text)) or re.search("[eｅEＥ](?!UR)", text)
    if odd or digits > _MOST_DIGITS or found_type not in cell_types.NUMBERS:
        return None
    # With 1 for every digit, a text shows its sign and where its point lies.
    ones = cell_types.cell_type(re.sub(r"\d", "1", text), mark)[1]
    scale = np.copysign(float(10 ** round(np.log10(int("1" * digits) / abs(ones)))), ones)
    return found_type, dates.whole_numbers(characters[:, is_digit]) / scale
