"""Rows in blocks of a fixed size, and passes over them on every core.

Blocks never span files, and their tallies are added in a fixed tree: the blocks of a part in
order, then the parts in pairs, pairs of pairs and so on. So a total has the same bits wherever the
blocks were worked on, and whoever holds a long run of parts has only a few tallies to pass on.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from itertools import accumulate, islice
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from competitive_cli.support.arrays import Array
from competitive_cli.support.limits import require_memory
from competitive_cli.support.threads import in_order

Block = TypeVar("Block")
Result = TypeVar("Result")

BLOCKS_PER_PART = 16
MOST_BLOCK_ROWS = 16384


def block_rows(columns: int, sparse: bool) -> int:
    """The rows in a block: enough to outweigh its tally, and few enough to stay in cache."""
    if sparse:
        return MOST_BLOCK_ROWS
    return min(MOST_BLOCK_ROWS, 2 ** int(15.5 - math.log2(max(columns, 1)) / 2))


def layout(file_rows: Iterable[int], rows_per_block: int) -> list[list[int]]:
    """The sizes of the blocks of each part, for files of these many rows."""
    parts = []
    for rows in file_rows:
        sizes = [min(rows_per_block, rows - start) for start in range(0, rows, rows_per_block)]
        parts += [sizes[at : at + BLOCKS_PER_PART] for at in range(0, len(sizes), BLOCKS_PER_PART)]
    return parts


class Blocks(Generic[Block]):
    """Blocks that this process can load: from memory, or from a file.

    Work on a block is a picklable `work(block, first_row)`, so it can also run elsewhere.
    """

    def __init__(
        self, parts: Sequence[Sequence[int]], load: Callable[[int], Block], threads: int = 1
    ) -> None:
        self.parts = parts
        self.load = load
        self.threads = threads
        self.starts = [0, *accumulate(size for part in parts for size in part)]

    @classmethod
    def cut(
        cls, whole: Any, file_rows: Iterable[int], rows_per_block: int, threads: int = 1
    ) -> Blocks[Any]:
        """The blocks of something in memory that can be sliced by rows."""
        parts = layout(file_rows, rows_per_block)
        ends = list(accumulate(size for part in parts for size in part))
        pieces = [whole[start:end] for start, end in zip([0, *ends], ends, strict=False)]
        return Blocks(parts, pieces.__getitem__, threads)

    @property
    def rows(self) -> int:
        return self.starts[-1]

    def each(
        self, work: Callable[[Block, int], Result], only: Sequence[int] | None = None
    ) -> Iterator[Result]:
        """The result for each block, or for the block numbers in `only`, in order."""
        numbers = range(len(self.starts) - 1) if only is None else only
        return in_order(
            lambda number: work(self.load(number), self.starts[number]), numbers, self.threads
        )

    def total(
        self, work: Callable[[Block, int], Result], on_rows: Callable[[int], None] | None = None
    ) -> Result:
        """The sum of the blocks' tallies, which may be added to in place.

        `on_rows` is told from time to time how many rows are done.
        """

        def reported() -> Iterator[Result]:
            for tally, rows in zip(self.each(work), self.starts[1:], strict=True):
                if on_rows:
                    on_rows(rows)
                yield tally

        tallies = reported()
        return grand_total(
            Span(at, 1, add_up(islice(tallies, len(part)))) for at, part in enumerate(self.parts)
        )

    def derive(self, change: Callable[[Block], Result], keep: bool = False) -> Blocks[Result]:
        """These blocks, each changed: anew on every pass, or once if `keep` says it is costly."""
        derived: Blocks[Result] = _Derived(self, change)
        if keep:
            kept = list(derived.each(lambda block, _: block))
            return Blocks(self.parts, kept.__getitem__, self.threads)
        return derived

    def take(self, rows: Array, trim: Callable[[Block], Block] | None = None) -> list[Block]:
        """The given rows, which are in rising order, as a piece from each block that has any.

        `trim` rids a piece of whatever else it would keep of its block.
        """
        return self.collect(partial(_rows_within, rows, trim), self.holding(rows))

    def holding(self, rows: Array) -> list[int]:
        """The numbers of the blocks that have any of these rows."""
        return np.flatnonzero(np.diff(np.searchsorted(rows, self.starts))).tolist()

    def collect(
        self, work: Callable[[Block, int], Result], only: Sequence[int] | None = None
    ) -> list[Result]:
        """`each`, for results that are all to be held at once."""
        return list(self.each(work, only))

    def require_whole(self, size: float, job: str, remedy: str, file: str | None = None) -> None:
        """Refuse a job that gathers every row here, in `size` bytes, if it may not."""
        require_memory(size, job, remedy, file)


class _Derived(Blocks[Any]):
    """Blocks that are changed, row by row, as they are loaded."""

    def __init__(self, source: Blocks[Any], change: Callable[[Any], Any]) -> None:
        super().__init__(source.parts, lambda number: change(source.load(number)), source.threads)
        self._source, self._change = source, change

    def take(self, rows: Array, trim: Callable[[Any], Any] | None = None) -> list[Any]:
        """Only the rows that are wanted are changed."""

        def piece(block: Any, first_row: int) -> Any:
            changed = self._change(_rows_within(rows, None, block, first_row))
            return trim(changed) if trim else changed

        return self._source.collect(piece, self.holding(rows))


def _rows_within(rows: Array, trim: Any, block: Any, first_row: int) -> Any:
    low, high = np.searchsorted(rows, [first_row, first_row + len(block)])
    if high - low == len(block):
        return block
    piece = block[rows[low:high] - first_row]
    return trim(piece) if trim else piece


class Span(NamedTuple):
    """The tally of a run of parts."""

    first: int
    parts: int
    tally: Any


def paired(spans: Iterable[Span]) -> list[Span]:
    """Spans in rising order, with every two that are a pair in the tree added up."""
    found: list[Span] = []
    for span in spans:
        while span.first // span.parts % 2 and found:
            first, parts, tally = found[-1]
            if (first + parts, parts) != (span.first, span.parts):
                break
            found.pop()
            span = Span(first, 2 * parts, add_up([tally, span.tally]))
        found.append(span)
    return found


def grand_total(spans: Iterable[Span]) -> Any:
    return add_up(span.tally for span in paired(spans))


def add_up(tallies: Iterable[Result]) -> Result:
    return reduce(operator.iadd, tallies)
