"""A table: a schema and blocks of rows, with the statistics that take a pass to learn."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from competitive_cli.data.dataset import Attribute, Dataset, Source, concatenate, with_used_labels
from competitive_cli.data.schema import Schema
from competitive_cli.data.selection import FILE_COLUMN, Selection, select
from competitive_cli.data.statistics import LabelSlots, RunningSummary, Summary, summarise
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.support.arrays import Array
from competitive_cli.support.blocks import Blocks
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import MAX_WEIGHT
from competitive_cli.support.threads import JobMap

_HEAD_ROWS = 20_000
_HEAD_CELLS = 2**20
_SAMPLE_ROWS = (256, 8192)
_SAMPLE_CELLS = 2**19
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_GOLDEN_STEP = np.uint64(0x9E3779B97F4A7C15)  # its fraction, of 2**64


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """The nominal cells of every block index `attributes`; a block may have its own text labels."""

    schema: Schema
    blocks: Blocks[Dataset]
    folder: str = ""  # where the user's relative paths start, for a process in another folder

    @classmethod
    def of(cls, dataset: Dataset, threads: int = 1) -> Table:
        """The table of rows that are in memory. Its schema keeps their text labels."""
        schema = Schema.of(dataset)._replace(
            attributes=dataset.attributes,
            file_rows=tuple(source.rows for source in dataset.sources) or (len(dataset),),
            sources=dataset.sources,
        )
        return cls(schema, Blocks.cut(dataset, schema.file_rows, schema.block_rows, threads))

    def __len__(self) -> int:
        return self.blocks.rows

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        return self.schema.attributes

    @property
    def names(self) -> list[str]:
        return [attribute.name for attribute in self.attributes]

    @property
    def sources(self) -> tuple[Source, ...]:
        return self.schema.sources

    @property
    def weighted(self) -> bool:
        return self.schema.weighted

    @property
    def name(self) -> str | None:
        """The file to name in a message about the whole table."""
        return self.sources[0].path if len(self.sources) == 1 else None

    def share(self, prepare: Callable[[Table], Any]) -> JobMap:
        """A way to run jobs on what `prepare` makes of the whole table, here or on workers.

        `prepare` and the jobs are picklable.
        """
        return self.blocks.share(partial(_prepare_table, prepare, self.schema, self.folder))

    def with_threads(self, threads: int) -> Table:
        return replace(self, blocks=self.blocks.with_threads(threads))

    def take(self, rows: Array) -> Dataset:
        """The given rows, which are in rising order."""
        if not len(rows):
            return Dataset(self.attributes, np.empty((0, len(self.attributes))))
        labelled_by_block = [at for at in self.schema.texts if not self.attributes[at].labels]
        trim = partial(with_used_labels, columns=labelled_by_block) if labelled_by_block else None
        return concatenate(self.blocks.take(rows, trim))

    @cached_property
    def head(self) -> Dataset:
        """The first rows: all of a small table, and a bounded part of a large one."""
        most = min(_HEAD_ROWS, max(100, _HEAD_CELLS // max(1, len(self.attributes))))
        return self.take(np.arange(min(len(self), most)))

    @cached_property
    def sample(self) -> Dataset:
        """All of a small table, or rows from all over a large one, repeated by their weights."""
        most = int(np.clip(_SAMPLE_CELLS // len(self.attributes), *_SAMPLE_ROWS))
        count = min(len(self), most)
        bounds = np.arange(count + 1) * len(self) // max(1, count)
        # Equal steps could coincide with a pattern in the rows, such as the days of the week.
        within = np.arange(count) * _GOLDEN_RATIO % 1 * np.diff(bounds)
        rows = self.take(bounds[:-1] + within.astype(np.int64))
        if rows.weights is None or not rows.weights.any():
            return rows
        weights = rows.weights / rows.weights.max()
        total = np.clip(
            float(weights.sum()) * float(rows.weights.max()), np.count_nonzero(weights), most
        )
        repeats = np.rint(weights * (total / weights.sum())).clip(min=weights > 0).astype(np.intp)
        return Dataset(rows.attributes, rows.values[np.repeat(np.arange(count), repeats)])

    @cached_property
    def ranges(self) -> Summary:
        """The statistics of each column, without means and deviations."""
        return self._summarise(moments=False)

    @cached_property
    def moments(self) -> Summary:
        """The statistics of each column, with means and deviations."""
        return self._summarise(moments=True)

    @property
    def has_file_column(self) -> bool:
        """Whether the last column is not the files' own, but names each row's file."""
        added = any(source.found.get("file_column") for source in self.sources)
        added |= FILE_COLUMN in self.schema.metadata.profiled
        return added and self.attributes[-1].name == FILE_COLUMN

    def selection(self, options: ColumnOptions) -> Selection:
        return select(self.names, options, self.name, self.has_file_column)

    @cached_property
    def _first_bad_weight(self) -> tuple[int, float] | None:
        return next(filter(None, self.blocks.collect(_bad_weight)), None)

    def require_usable_weights(self) -> None:
        if self.weighted and self._first_bad_weight:
            (row, weight), file = self._first_bad_weight, None
            for source in self.sources:
                if row < source.rows:
                    file = source.path
                    break
                row -= source.rows
            problem = f"the weight {weight:g}" if weight == weight else "no weight"
            message = f"row {row + 1:,} has {problem} in the --row-weight column"
            raise InputError(f"{message}; give it a number from 0 up", file)
        if self.weighted and not self.ranges.weight.max() <= MAX_WEIGHT:
            message = f"the rows' weights add up to more than {MAX_WEIGHT:g}, which is the limit"
            raise InputError(f"{message}; divide them all by one number", self.name)

    def _summarise(self, moments: bool) -> Summary:
        if not len(self):
            return summarise(self.head, moments).pooled()
        return self.blocks.total(partial(_summarise_block, moments)).pooled()

    @cached_property
    def label_counts(self) -> dict[int, Array]:
        """For each nominal column, the rows that have each of its labels."""
        nominal = [at for at, column in enumerate(self.attributes) if column.kind == "nominal"]
        slots = LabelSlots(self.attributes, nominal)
        if not nominal or not len(self):
            return slots.split(np.zeros(slots.starts[-1]))
        return slots.split(self.blocks.total(partial(_count_labels, slots))[0])

    def distinct(self, column: int, most: int) -> Sequence[str] | None:
        """A column's labels, or its values as labels; None if it has more than `most`."""
        attribute = self.attributes[column]
        if attribute.kind == "nominal":
            return attribute.labels if len(attribute.labels) <= most else None
        found: dict[str, None] = {}
        for labels in self.blocks.each(partial(_labels_in_use, column, most)):
            found.update(dict.fromkeys(labels))
            if len(found) > most:
                return None
        return sorted(found, key=float) if attribute.kind == "numeric" else list(found)


def lots(first_row: int, count: int) -> Array:
    """A number from 0 to 1 for each row: those below any share are a sample of that share.

    Steps of the golden ratio spread it evenly, and fall in with no cycle in the data.
    """
    numbers = np.arange(first_row, first_row + count, dtype=np.uint64)
    return (numbers * _GOLDEN_STEP >> np.uint64(11)) / 2**53


def _prepare_table(
    prepare: Callable[[Table], Any], schema: Schema, folder: str, blocks: Blocks[Dataset]
) -> Any:
    return prepare(Table(schema, blocks, folder))


def _summarise_block(moments: bool, block: Dataset, first_row: int) -> RunningSummary:
    return summarise(block, moments)


def _bad_weight(block: Dataset, first_row: int) -> tuple[int, float] | None:
    if block.weights is None or not len(bad := np.flatnonzero(~(block.weights >= 0))):
        return None
    return first_row + int(bad[0]), float(block.weights[bad[0]])


def _count_labels(slots: LabelSlots, block: Dataset, first_row: int) -> Array:
    return slots.count(block)


def _labels_in_use(column: int, most: int, block: Dataset, first_row: int) -> list[str]:
    codes, labels = block.coded(column)
    # In order of appearance, which does not depend on how the block numbers them.
    used, firsts = np.unique(codes[codes >= 0], return_index=True)
    return [labels[code] for code in used[np.argsort(firsts)][: most + 1].tolist()]
