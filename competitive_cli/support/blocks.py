"""Rows in blocks of a fixed size, and passes over them on every core.

A part is a run of up to 16 blocks of one file. The blocks' results are added in a fixed tree: those
of a part in order, then the parts in pairs, pairs of pairs and so on. So a total has the same bits
wherever the blocks were worked on, and a machine that holds a long run of parts has only a few
subtotals to send.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import partial, reduce
from itertools import accumulate, islice, pairwise
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from competitive_cli.support.arrays import Array
from competitive_cli.support.limits import require_memory
from competitive_cli.support.threads import JobMap, in_order, map_jobs

Block = TypeVar("Block")
Result = TypeVar("Result")
# For each part, the number of rows in each of its blocks.
Parts = Sequence[Sequence[int]]

BLOCKS_PER_PART = 16
_MOST_BLOCK_ROWS = 16384


def block_rows(columns: int, sparse: bool) -> int:
    """The rows in a block: enough to outweigh its result, and few enough to stay in cache."""
    if sparse:
        return _MOST_BLOCK_ROWS
    return min(_MOST_BLOCK_ROWS, 2 ** int(15.5 - math.log2(max(columns, 1)) / 2))


def layout(file_rows: Iterable[int], rows_per_block: int) -> Parts:
    """The parts of files that have these many rows."""
    parts = []
    for rows in file_rows:
        sizes = [min(rows_per_block, rows - start) for start in range(0, rows, rows_per_block)]
        parts += [sizes[at : at + BLOCKS_PER_PART] for at in range(0, len(sizes), BLOCKS_PER_PART)]
    return parts


class Blocks(Generic[Block]):
    """Blocks of rows, which `load` gives by number. A subclass may keep them somewhere else.

    Work on a block is a picklable `work(block, first_row)`, so it can run on another machine.
    """

    def __init__(self, parts: Parts, load: Callable[[int], Block], threads: int = 1) -> None:
        self.parts = parts
        self.load = load
        self.threads = threads
        self.starts = [0, *accumulate(size for part in parts for size in part)]
        self.numbers = range(len(self.starts) - 1)

    @staticmethod
    def cut(
        whole: Any, file_rows: Iterable[int], rows_per_block: int, threads: int = 1
    ) -> Blocks[Any]:
        """The blocks of something in memory that can be indexed by rows."""
        return _Slices(whole, layout(file_rows, rows_per_block), threads)

    @property
    def rows(self) -> int:
        return self.starts[-1]

    def with_threads(self, threads: int) -> Blocks[Block]:
        blocks = copy(self)
        blocks.threads = threads
        return blocks

    def each(
        self, work: Callable[[Block, int], Result], only: Sequence[int] | None = None
    ) -> Iterator[Result]:
        """The result for each block, or for the block numbers in `only`, in order."""
        numbers = self.numbers if only is None else only
        return in_order(
            lambda number: work(self.load(number), self.starts[number]), numbers, self.threads
        )

    def collect(
        self, work: Callable[[Block, int], Result], only: Sequence[int] | None = None
    ) -> list[Result]:
        """`each`, for results that are all to be held at once."""
        return list(self.each(work, only))

    def total(
        self, work: Callable[[Block, int], Result], on_rows: Callable[[int], None] | None = None
    ) -> Result:
        """The sum of the blocks' results, which may be added to in place.

        `on_rows` is told from time to time how many rows are done.
        """

        def reported() -> Iterator[Result]:
            for result, rows in zip(self.each(work), self.starts[1:], strict=True):
                if on_rows:
                    on_rows(rows)
                yield result

        results = reported()
        return grand_total(
            Subtotal(at, 1, add_up(islice(results, len(part))))
            for at, part in enumerate(self.parts)
        )

    def derive(self, change: Callable[[Block], Result], keep: bool = False) -> Blocks[Result]:
        """These blocks, each changed: anew on every pass, or once if `keep` says it is costly."""
        if keep:
            kept = self.collect(lambda block, _: change(block))
            return Blocks(self.parts, kept.__getitem__, self.threads)
        return _Derived(self, change)

    def take(self, rows: Array, trim: Callable[[Block], Block] | None = None) -> list[Block]:
        """The given rows, which are in rising order, in one or more pieces.

        `trim` rids a piece of whatever else it would keep of its block.
        """
        return self.collect(partial(_rows_within, rows, trim), self._numbers_for(rows))

    def _numbers_for(self, rows: Array) -> list[int]:
        """The numbers of the blocks that have any of these rows."""
        return np.flatnonzero(np.diff(np.searchsorted(rows, self.starts))).tolist()

    def suits_jobs(self, count: int) -> bool:
        """Whether so many jobs are quicker side by side than in turn, each by parallel passes."""
        return count >= min(self.threads, len(self.starts))

    def share(self, prepare: Callable[[Blocks[Block]], Any]) -> JobMap:
        """A way to run jobs on what `prepare` makes of all the blocks. Both are picklable."""
        return partial(map_jobs, prepare(self), self.threads)

    def require_whole(self, size: float, job: str, remedy: str, file: str | None = None) -> None:
        """Refuse a job that gathers every row here, in `size` bytes, if there is no room for it."""
        require_memory(size, job, remedy, file)


class _Slices(Blocks[Any]):
    """Blocks that are slices of one whole, so that rows are taken without joining pieces."""

    def __init__(self, whole: Any, parts: Parts, threads: int) -> None:
        slices: list[Any] = []
        super().__init__(parts, slices.__getitem__, threads)
        slices += (whole[start:end] for start, end in pairwise(self.starts))
        self._whole = whole

    def take(self, rows: Array, trim: Callable[[Any], Any] | None = None) -> list[Any]:
        if not len(rows):
            return []
        if rows[-1] - rows[0] == len(rows) - 1:
            piece = self._whole[rows[0] : rows[-1] + 1]
        else:
            piece = self._whole[rows]
        return [trim(piece) if trim else piece]


class _Derived(Blocks[Any]):
    """Blocks that are changed, row by row, as they are loaded."""

    def __init__(self, source: Blocks[Any], change: Callable[[Any], Any]) -> None:
        super().__init__(source.parts, lambda number: change(source.load(number)), source.threads)
        self._source, self._change = source, change

    def derive(self, change: Callable[[Any], Result], keep: bool = False) -> Blocks[Result]:
        """Both changes as one, so that `take` makes neither to rows that are not wanted."""
        source = self._source.with_threads(self.threads)
        return source.derive(lambda block: change(self._change(block)), keep)

    def take(self, rows: Array, trim: Callable[[Any], Any] | None = None) -> list[Any]:
        """Only the rows that are wanted are changed."""

        def piece(block: Any, first_row: int) -> Any:
            changed = self._change(_rows_within(rows, None, block, first_row))
            return trim(changed) if trim else changed

        return self._source.with_threads(self.threads).collect(piece, self._numbers_for(rows))


def _rows_within(rows: Array, trim: Any, block: Any, first_row: int) -> Any:
    low, high = np.searchsorted(rows, [first_row, first_row + len(block)])
    if high - low == len(block):
        return block
    piece = block[rows[low:high] - first_row]
    return trim(piece) if trim else piece


class Subtotal(NamedTuple):
    """The sum of the results of a run of parts."""

    first_part: int
    part_count: int
    value: Any


def add_pairs(subtotals: Iterable[Subtotal]) -> list[Subtotal]:
    """Subtotals in rising order, with every two that are a pair in the tree added up."""
    found: list[Subtotal] = []
    for right in subtotals:
        while right.first_part // right.part_count % 2 and found:
            first, count, value = found[-1]
            if (first + count, count) != (right.first_part, right.part_count):
                break
            found.pop()
            right = Subtotal(first, 2 * count, add_up([value, right.value]))
        found.append(right)
    return found


def grand_total(subtotals: Iterable[Subtotal]) -> Any:
    return add_up(subtotal.value for subtotal in add_pairs(subtotals))


def add_up(results: Iterable[Result]) -> Result:
    return reduce(operator.iadd, results)
