"""The cells of a table that declares no kinds, from a CSV file or a workbook, as datasets."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from competitive_cli.data.dataset import TRUTHS, Attribute, Dataset, numbered
from competitive_cli.data.labels import matched_names
from competitive_cli.data.packed_texts import PackedTexts
from competitive_cli.kernels.constants import PLAIN_TYPES
from competitive_cli.reading import cell_types
from competitive_cli.reading.bulk_cell_types import cell_types_of, cleaned
from competitive_cli.reading.cells import Cells
from competitive_cli.reading.column_rules import (
    BARE,
    COUNTS_PER_COLUMN,
    NOT_NUMBERS,
    QUOTED,
    CellCounts,
    ColumnRule,
)
from competitive_cli.reading.context import ReadContext
from competitive_cli.reading.lines import excerpt
from competitive_cli.reading.notations import summary
from competitive_cli.reading.noted_cells import NOTHING_NOTED, NotationReader, Noted
from competitive_cli.reading.totals import ColumnSums, Total
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError

_TWO_WAY = [cell_types.TWO_WAY, cell_types.GROUPED_TWO_WAY]


class RawTable(NamedTuple):
    """A table's rows in batches, and the functions that split a batch into cells."""

    names: Sequence[str]
    batches: Iterator[Any]  # at least one
    exact: Callable[[Any, bytes], Cells]  # given a flag for each verbatim column
    fast: Callable[[Any, bytes, str], Cells | None]  # given the decimal mark too
    quote: str = cell_types.NO_QUOTE
    # Whether the file's style is that of places where a point may stand between thousands.
    continental: bool = False
    likely_mark: str = "."  # which to try first
    totals: Sequence[Total] = ()  # the rows that were set aside, once the batches are used up
    may_list: bool = False  # whether 1,4 is as likely to be a multiple choice as a number


class _TypedCells(NamedTuple):
    """Cells, with the text, type and value of each token."""

    cells: Cells
    texts: PackedTexts
    types: Array
    numbers: Array
    noted: Noted = NOTHING_NOTED


def table_chunks(table: RawTable, context: ReadContext) -> Iterator[Dataset]:
    table = table._replace(names=matched_names(table.names, context.model_labels))
    context.set_columns(table.names)
    reader = _TableReader(table, context)
    first = next(table.batches)
    first_counts = reader.guess_mark(first)
    context.file.found["decimal"] = reader.mark
    if context.cell_counts is None:
        rules = context.plan.rules or first_counts.best_rules()
        context.cell_counts = reader.no_cells()._replace(rules=rules)

    by_column = enumerate(map(context.cell_counts.rules.__getitem__, table.names))
    non_numeric = {at: rule for at, rule in by_column if rule.kind != "numeric"}
    verbatim = bytes(at in non_numeric or at == reader.ambiguous for at in range(len(table.names)))
    month_first = [at for at, rule in non_numeric.items() if rule.month_first]
    counts, sums = reader.no_cells(), ColumnSums(len(table.names))

    def fast(batch: Any) -> _TypedCells | None:
        cells = table.fast(batch, verbatim, reader.mark)
        return reader.typed(cells, month_first) if cells else None

    def exact(batch: Any) -> _TypedCells:
        return reader.typed(table.exact(batch, verbatim), month_first)

    for found in map(reader.noted, context.parse(chain([first], table.batches), fast, exact)):
        counts = reader.counted(found, counts)
        reader.refuse_bad_cells(found)
        dataset = reader.dataset(found, non_numeric)
        sums.add(dataset.values)
        yield dataset

    context.cell_counts = context.cell_counts.plus(counts)
    if noted := counts.by_column():
        numbers = counts.counts[:, cell_types.NUMBERS].sum(axis=1).tolist()
        plain = dict(zip(table.names, map(bool, numbers), strict=True))
        numeric = [
            name for name in sorted(noted) if context.cell_counts.rules[name].kind == "numeric"
        ]
        context.file.found["notations"] = {
            name: summary(noted[name], plain[name]) for name in numeric
        }
    if not context.options.decimal:
        reader.confirm_mark(counts)
    if data := {total.line for total in table.totals if not sums.confirm(total)}:
        context.require_file_plan(not_totals=context.file_plan.not_totals | data)


def _with_booleans_as_numbers(
    cells: Cells, texts: PackedTexts, columns: Array
) -> tuple[Cells, PackedTexts]:
    """In these columns, True and False become 1 and 0. Other columns may share their tokens."""
    among = columns[cells.positions % len(columns)]
    tokens = np.flatnonzero(np.bincount(cells.token_ids[among]))
    tokens = tokens[np.isin(texts.first_bytes[tokens], list(b"tTfF"))]
    if not len(tokens):
        return cells, texts
    moved = np.arange(len(cells.tokens))
    for token, text in zip(tokens, texts.take(tokens), strict=True):
        if number := TRUTHS.get(text.lower()):
            moved[token] = len(cells.tokens) + int(number)
    cells = cells._replace(
        token_ids=np.where(among, moved[cells.token_ids], cells.token_ids),
        tokens=PackedTexts.joined([cells.tokens, "01"]),
        token_columns=np.append(cells.token_columns, [-1, -1]),
    )
    return cells, PackedTexts.joined([texts, "01"])


class _TableReader:
    """Gives the tokens of one file their types and values."""

    def __init__(self, table: RawTable, context: ReadContext) -> None:
        rules, kinds = context.plan.rules, context.columns.kinds
        self.table = table
        self.names = table.names
        self.context = context
        self.notations = NotationReader(table.names, table.may_list)
        self.columns = context.columns._replace(names=table.names)
        self.fixed_mark = context.options.decimal or context.file_plan.decimal_mark
        self.mark = self.fixed_mark or ("." if table.may_list else table.likely_mark)
        self.ambiguous = context.file_plan.ambiguous_column
        self.missing = frozenset(cell_types.clean(list(context.options.missing)))
        self.numeric_attributes = tuple(Attribute(name, "numeric") for name in table.names)
        self.fixed_numeric = np.array([kinds.get(name) == "numeric" for name in table.names])
        # Columns that are numeric for certain, so that a bad cell is refused at once.
        planned = [rules.get(name, ColumnRule("text")) for name in self.names] if rules else []
        self.strict = self.fixed_numeric | ([rule.kind == "numeric" for rule in planned] or False)
        self.plain_only = self.strict & ([rule.plain_only for rule in planned] or False)

    def no_cells(self) -> CellCounts:
        # Each type's counts lie together, since a wide table has cells of few types.
        counts = np.zeros((len(self.names), COUNTS_PER_COLUMN), np.int64, "F")
        return CellCounts(self.columns, counts, Counter())

    def guess_mark(self, first: Any) -> CellCounts:
        """Take the decimal mark that the first batch needs, and count its cells under that."""
        counts = self._count(first)
        needed = counts.decimal_evidence(self.mark).needed
        mark = self.fixed_mark or needed or self.context.decimal_mark or "."
        if mark == self.mark:
            return counts
        self.mark = mark
        return self._count(first)

    def _count(self, batch: Any) -> CellCounts:
        verbatim = bytes(len(self.names))
        cells = self.table.fast(batch, verbatim, self.mark) or self.table.exact(batch, verbatim)
        return self.counted(self.noted(self.typed(cells)), self.no_cells())

    def confirm_mark(self, cells: CellCounts) -> None:
        """Start again if the whole file needs the other decimal mark, or leaves it in doubt."""
        context = self.context
        needed, numeric, pairs, counts = cells.decimal_evidence(self.mark)
        context.decimal_mark = needed or context.decimal_mark
        mark = self.fixed_mark or context.decimal_mark or "."
        two_way = _TWO_WAY if self.table.continental else [cell_types.GROUPED_TWO_WAY]
        doubtful = np.flatnonzero((numeric & counts[:, two_way].any(axis=1)) | pairs).tolist()
        doubtful = [at for at in doubtful if self.names[at] not in context.columns.ignored]
        if doubtful and mark == self.mark and not context.decimal_mark:
            if context.training_options.decimal:
                mark = context.training_options.decimal
            elif self.ambiguous is None:
                context.require_file_plan(ambiguous_column=doubtful[0])
        if mark != self.mark:
            context.require_file_plan(decimal_mark=mark)

    def typed(self, cells: Cells, month_first: Sequence[int] = ()) -> _TypedCells:
        texts = cleaned(cells.tokens, self.table.quote)
        if texts and self.fixed_numeric.any():
            cells, texts = _with_booleans_as_numbers(cells, texts, self.fixed_numeric)
        by_month = np.isin(cells.token_columns, month_first)
        token_types, numbers = cell_types_of(texts, self.mark, self.missing, by_month)
        return _TypedCells(cells, texts, token_types, numbers)

    def noted(self, found: _TypedCells) -> _TypedCells:
        """With their notations. Unlike `typed`, this must have the batches in order."""
        noted = self.notations.read(found.cells, found.texts, found.types, self.mark)
        found.numbers[noted.tokens] = noted.values
        return found._replace(noted=noted)

    def counted(self, found: _TypedCells, so_far: CellCounts) -> CellCounts:
        """With these cells added: in place, since the counts of a wide table are large."""
        cells, noted, width = found.cells, found.noted, len(self.names)
        so_far.counts[:, :PLAIN_TYPES] += cells.number_counts
        flat, tokens = so_far.counts.T.reshape(-1), cells.token_ids.astype(np.intp)
        # NumPy divides by one number several times faster than it takes a remainder.
        columns = cells.positions - cells.positions // width * width
        np.add.at(flat, (found.types * width).take(tokens) + columns, 1)
        # Words are counted a second time, by their quotes.
        wordy = (found.types >= cell_types.MISSING_WORD).astype(np.int64)
        wordy[cells.tokens.places_of("NA")] = 0
        styles = np.where(cells.tokens.first_bytes == ord(self.table.quote), QUOTED, BARE)
        np.add.at(flat, (styles * width).take(tokens) + columns, wordy.take(tokens))
        return so_far.with_notations(noted.counts, noted.suffixed) if noted.counts else so_far

    def refuse_bad_cells(self, found: _TypedCells) -> None:
        if self.ambiguous is not None:
            among = np.arange(len(self.names)) == self.ambiguous
            if first := self._first(found, among, [*_TWO_WAY, cell_types.WRONG_MARK]):
                name, text, cell_type, line = first
                ways = "can be read two ways; pass --decimal . or --decimal ,"
                if cell_type == cell_types.WRONG_MARK:
                    ways = "may be a number or a multiple choice; "
                    ways += f"pass --decimal , or --nominal {excerpt(name)}"
                raise InputError(f"column {excerpt(name)}: {excerpt(text)} {ways}", line=line)
        # Numbers with the other mark may yet turn out to be the many.
        sure = self.fixed_mark or self.context.plan.rules
        bad = [cell_type for cell_type in NOT_NUMBERS if sure or cell_type != cell_types.WRONG_MARK]
        if not (self.strict.any() and (first := self._first(found, self.strict, bad))):
            return
        name, text, cell_type, line = first
        cause = "is infinite" if cell_type == cell_types.INFINITE else "is not a number"
        if unit := self.columns.units.get(name):
            cause += f" in {unit}, as in training"
        remedies = [f"--missing {excerpt(text)}"]
        if cell_type == cell_types.WRONG_MARK:
            cause += f" where the decimal mark is {self.mark!r}"
            remedies = ["--decimal"]
        if name not in self.context.columns.kinds and cell_type != cell_types.INFINITE:
            remedies.append(f"--nominal {excerpt(name)}")
        message = f"column {excerpt(name)}: {excerpt(text)} {cause}; correct it, or pass "
        raise InputError(message + " or ".join(remedies), line=line)

    def _first(
        self, found: _TypedCells, among: Array, wanted: list[int]
    ) -> tuple[str, str, int, int] | None:
        """The column, text, type and line of the first cell of these types."""
        cells = found.cells
        rows, columns = np.divmod(cells.positions, len(self.names))
        places = np.flatnonzero(among[columns])
        rows, columns, tokens = rows[places], columns[places], cells.token_ids[places]
        types, as_number = found.types[tokens], found.noted.types[tokens]
        types = np.where((as_number < 0) | self.plain_only[columns], types, as_number)
        if not (matching := np.isin(types, wanted)).any():
            return None
        at = matching.argmax()
        text, line = found.texts[tokens[at]], int(cells.lines[rows[at]])
        return self.names[columns[at]], text, types[at], line

    def dataset(self, found: _TypedCells, non_numeric: dict[int, ColumnRule]) -> Dataset:
        """Words are of kind text, with the labels that this chunk has."""
        cells, values = found.cells, found.numbers
        attributes, width = self.numeric_attributes, len(self.names)
        # NumPy sorts small whole numbers by their digits, which is several times quicker.
        columns = cells.token_columns.astype(np.min_scalar_type(-width))
        by_column = np.argsort(columns, kind="stable")
        # Where the tokens of each such column begin and end.
        bounds = np.searchsorted(columns[by_column], np.add.outer([*non_numeric], (0, 1)))
        changed = list(attributes) if non_numeric else []
        for (at, rule), (start, end) in zip(non_numeric.items(), bounds.tolist(), strict=True):
            tokens = by_column[start:end]
            labels: Sequence[str] = []
            if rule.kind == "text":
                values[tokens] = np.nan
                tokens = self._labels_among(tokens, rule, found)
                labels, values[tokens] = numbered(found.texts.take(tokens))
            else:
                values[tokens[found.noted.types[tokens] >= 0]] = np.nan
            changed[at] = Attribute(self.names[at], rule.kind, labels)
        cells.values[cells.positions.astype(np.intp)] = values.take(cells.token_ids)
        if len(in_hours := found.noted.in_hours):
            cells.values[in_hours[~np.isin(in_hours % width, list(non_numeric))]] *= 60
        return Dataset(tuple(changed) or attributes, cells.values.reshape(-1, width))

    def _labels_among(self, tokens: Array, rule: ColumnRule, found: _TypedCells) -> Array:
        token_types = found.types[tokens]
        missing = token_types == cell_types.MISSING_WORD
        if rule.missing_words != "all" and missing.any():
            bare = [token == "NA" for token in found.cells.tokens.take(tokens[missing])]
            missing[missing] = bare if rule.missing_words == "bare NA" else False
        return tokens[~missing & (token_types != cell_types.BLANK)]
