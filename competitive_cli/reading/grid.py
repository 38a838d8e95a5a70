"""The cells of a table that declares no kinds, from a CSV file or a workbook, as datasets."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, Literal, NamedTuple

import numpy as np

from competitive_cli.data.dataset import TRUTHS, Attribute, Dataset, numbered
from competitive_cli.data.labels import names_spelt_as
from competitive_cli.kernels.constants import PLAIN_SORTS
from competitive_cli.reading import cell_types
from competitive_cli.reading.bulk_cell_types import sort_cells
from competitive_cli.reading.cells import Cells
from competitive_cli.reading.lines import shown
from competitive_cli.reading.plans import (
    BARE,
    NOT_NUMBERS,
    NUMERIC,
    QUOTED,
    TALLY_WIDTH,
    Plan,
    Survey,
    decimal_mark,
    number_columns,
    plan_columns,
)
from competitive_cli.reading.state import Reading, Reread
from competitive_cli.reading.stream import InputFile
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError

_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")
_TWO_WAY = [cell_types.TWO_WAY, cell_types.GROUPED_TWO_WAY]


class Grid(NamedTuple):
    names: Sequence[str]
    pieces: Iterator[Any]  # at least one
    exact: Callable[[Any, bytes], Cells]  # of a piece, given the spelt columns
    fast: Callable[[Any, bytes, str], Cells | None]  # given the decimal mark too
    quote: str = "\r"  # no cell begins with the default
    # Whether the file's style is that of places where a point may stand between thousands.
    continental: bool = False
    likely_mark: str = "."  # which to try first


class _Sorted(NamedTuple):
    """Cells, with what each token is."""

    cells: Cells
    texts: list[str]
    sorts: Array
    numbers: Array
    tally: Array


def grid_chunks(grid: Grid, file: InputFile, reading: Reading) -> Iterator[Dataset]:
    grid = grid._replace(names=names_spelt_as(grid.names, reading.hints.labels))
    reading.meet(grid.names, file.path)
    reader = _Reader(grid, file, reading)
    first = next(grid.pieces)
    plans = reader.guess(first)
    worded = {at: plan for at, plan in enumerate(plans) if plan is not NUMERIC}
    spelt = bytes(at in worded or at == file.two_way for at in range(len(plans)))
    tally = np.zeros((len(plans), TALLY_WIDTH), np.int64)
    scanned = reading.scanned(
        lambda piece: (piece, grid.fast(piece, spelt, reader.mark)), chain([first], grid.pieces)
    )
    del first
    for piece, cells in scanned:
        found = reader.sort(cells or grid.exact(piece, spelt))
        tally += found.tally
        reader.refuse_bad_cells(found)
        yield reader.dataset(found, worded)
    reader.settle_mark(tally)
    assert reading.survey is not None
    reading.survey.add(grid.names, tally)


def _picked(texts: list[str], places: Array) -> list[str]:
    return list(map(texts.__getitem__, places.tolist()))


def _with_booleans_as_numbers(cells: Cells, columns: Array, quote: str) -> Cells:
    """In these columns, True and False become 1 and 0. Other columns may share their tokens."""
    among = columns[cells.spots % len(columns)]
    tokens = np.flatnonzero(np.bincount(cells.spot_tokens[among]))
    moved = np.arange(len(cells.tokens))
    for token, text in zip(
        tokens, cell_types.clean(_picked(cells.tokens, tokens), quote), strict=True
    ):
        if number := TRUTHS.get(text.lower()):
            moved[token] = len(cells.tokens) + int(number)
    return cells._replace(
        spot_tokens=np.where(among, moved[cells.spot_tokens], cells.spot_tokens),
        tokens=[*cells.tokens, "0", "1"],
        token_columns=np.append(cells.token_columns, [-1, -1]),
    )


class _Reader:
    def __init__(self, grid: Grid, file: InputFile, reading: Reading) -> None:
        self.grid = grid
        self.names = grid.names
        self.file = file
        self.reading = reading
        self.fixed_mark = reading.options.decimal or file.decimal
        self.mark = self.fixed_mark or grid.likely_mark
        self.missing = frozenset(cell_types.clean(list(reading.options.missing), "\r"))
        self.plain = [Attribute(name, "numeric") for name in grid.names]
        self.told_numeric = np.array([reading.kinds.get(name) == "numeric" for name in grid.names])
        # Columns that are numeric for certain, so that a bad cell is refused at once.
        self.strict = self.told_numeric | [
            reading.plans.get(name) == NUMERIC for name in grid.names
        ]

    def guess(self, piece: Any) -> list[Plan]:
        """Plans by column, and the decimal mark, from the first piece unless they are known."""
        reading = self.reading
        tally = self._trial(piece)
        if not self.fixed_mark:
            numeric = number_columns(tally, self.names, reading)
            mark = decimal_mark(tally[numeric], self.mark) or reading.decimal or "."
            if mark != self.mark:
                self.mark = mark
                tally = self._trial(piece)
        if reading.survey is None:
            reading.survey = Survey(self.names, plan_columns(tally, self.names, reading), reading)
        return [reading.survey.plans[name] for name in self.names]

    def _trial(self, piece: Any) -> Array:
        spelt = bytes(len(self.names))
        cells = self.grid.fast(piece, spelt, self.mark) or self.grid.exact(piece, spelt)
        return self.sort(cells).tally

    def sort(self, cells: Cells) -> _Sorted:
        width, quote = len(self.names), self.grid.quote
        if cells.tokens and self.told_numeric.any():
            cells = _with_booleans_as_numbers(cells, self.told_numeric, quote)
        texts = cell_types.clean(cells.tokens, quote)
        token_sorts, numbers = sort_cells(texts, self.mark, self.missing)
        tally = np.zeros((width, TALLY_WIDTH), np.int32)
        if texts:
            # Words are counted a second time by their quotes; other tokens go in a spare place.
            styles = np.where(np.array(cells.tokens, "U1") == quote, QUOTED, BARE)
            gaps = np.flatnonzero(token_sorts == cell_types.GAP).tolist()
            styles[[at for at in gaps if cells.tokens[at] == "NA"]] = TALLY_WIDTH
            wordy = token_sorts >= cell_types.GAP
            places = cells.spots % width * (TALLY_WIDTH + 1)
            for by_token in token_sorts, np.where(wordy, styles, TALLY_WIDTH):
                counts = np.bincount(places + by_token[cells.spot_tokens], None, tally.size + width)
                tally += counts.reshape(width, -1)[:, :-1]
        tally[:, :PLAIN_SORTS] += cells.sorts
        return _Sorted(cells, texts, token_sorts, numbers, tally)

    def refuse_bad_cells(self, found: _Sorted) -> None:
        if self.file.two_way is not None and found.tally[self.file.two_way, _TWO_WAY].any():
            doubted = np.arange(len(self.names)) == self.file.two_way
            name, text, _, line = self._first(found, doubted, _TWO_WAY)
            message = f"column {shown(name)}: {shown(text)} can be read two ways; "
            raise InputError(message + "pass --decimal . or --decimal ,", self.file.path, line)
        # Numbers with the other mark may yet turn out to be the many.
        sure = self.fixed_mark or self.reading.plans
        bad = [sort for sort in NOT_NUMBERS if sure or sort != cell_types.FOREIGN]
        if not found.tally[self.strict][:, bad].any():
            return
        name, text, sort, line = self._first(found, self.strict, bad)
        cause = "is infinite" if sort == cell_types.INFINITE else "is not a number"
        remedies = [f"--missing {shown(text)}"]
        if sort == cell_types.FOREIGN:
            cause += f" where the decimal mark is {self.mark!r}"
            remedies = ["--decimal"]
        if name not in self.reading.kinds and sort != cell_types.INFINITE:
            remedies.append(f"--nominal {shown(name)}")
        message = f"column {shown(name)}: {shown(text)} {cause}; correct it, or pass "
        raise InputError(message + " or ".join(remedies), self.file.path, line)

    def _first(self, found: _Sorted, among: Array, wanted: list[int]) -> tuple[str, str, int, int]:
        """The column, text, sort and line of the first cell of these sorts."""
        cells = found.cells
        rows, columns = np.divmod(cells.spots, len(self.names))
        at = np.argmax(among[columns] & np.isin(found.sorts, wanted)[cells.spot_tokens])
        token, line = cells.spot_tokens[at], int(cells.lines[rows[at]])
        return self.names[columns[at]], found.texts[token], found.sorts[token], line

    def dataset(self, found: _Sorted, worded: dict[int, Plan]) -> Dataset:
        """`worded` has the plans that are not numeric. Words are text, with the chunk's labels."""
        cells, meanings = found.cells, found.numbers
        attributes = self.plain.copy()
        by_column = np.argsort(cells.token_columns, kind="stable")
        columns = cells.token_columns[by_column]
        bounds = (np.searchsorted(columns, list(worded), side).tolist() for side in _SIDES)
        for (at, plan), start, end in zip(worded.items(), *bounds, strict=True):
            tokens = by_column[start:end]
            labels: list[str] = []
            if plan.kind == "text":
                meanings[tokens] = np.nan
                tokens = self._labels_among(tokens, plan, found)
                labels, meanings[tokens] = numbered(_picked(found.texts, tokens))
            elif plan.month_first:
                texts = _picked(found.texts, tokens)
                meanings[tokens] = sort_cells(texts, self.mark, self.missing, month_first=True)[1]
            attributes[at] = Attribute(self.names[at], plan.kind, labels)
        cells.values[cells.spots] = meanings[cells.spot_tokens]
        return Dataset(tuple(attributes), cells.values.reshape(-1, len(attributes)))

    def _labels_among(self, tokens: Array, plan: Plan, found: _Sorted) -> Array:
        token_sorts = found.sorts[tokens]
        gaps = token_sorts == cell_types.GAP
        if plan.gaps != "all" and gaps.any():
            bare = [found.cells.tokens[token] == "NA" for token in tokens[gaps]]
            gaps[gaps] = bare if plan.gaps == "bare NA" else False
        return tokens[~gaps & (token_sorts != cell_types.BLANK)]

    def settle_mark(self, tally: Array) -> None:
        """Start again if the whole file needs the other mark, or to find a two-way number."""
        reading, file = self.reading, self.file
        file.found["decimal"] = self.mark
        if reading.options.decimal:
            return
        numeric = number_columns(tally, self.names, reading)
        needed = decimal_mark(tally[numeric], self.mark) or reading.decimal
        if (needed or ".") != self.mark and not self.fixed_mark:
            file.decimal = needed or "."
            raise Reread
        if not needed:
            two_way = _TWO_WAY if self.grid.continental else [cell_types.GROUPED_TWO_WAY]
            used = [name not in reading.spare for name in self.names]
            doubts = np.flatnonzero(numeric & used & tally[:, two_way].any(axis=1))
            if len(doubts) and reading.trained.decimal:
                if self.mark != reading.trained.decimal:
                    file.decimal = reading.trained.decimal
                    raise Reread
            elif len(doubts) and file.two_way is None:
                file.two_way = int(doubts[0])
                raise Reread
        reading.decimal = needed
