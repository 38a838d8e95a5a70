"""Passes over blocks that lie on the workers of a Dask cluster."""

from __future__ import annotations

import pickle
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, chain, groupby, islice
from typing import Any, TypeVar

from competitive_cli.support.blocks import Block, Blocks, Span, add_up, grand_total, paired
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import ALWAYS_FITS, describe_size
from competitive_cli.support.progress import Progress, no_progress

Result = TypeVar("Result")
# What is done to some of the blocks, by their numbers, where they lie.
Job = Callable[[Blocks[Any], Sequence[int], Progress], Any]

# `each` asks for more blocks at a time until their results come to this.
_ROUND_BYTES = 2**25
_FIRST_ROUND_BLOCKS = 8


class RemoteBlocks(Blocks[Block], ABC):
    """`threads` are this process's own, for work on samples."""

    def __init__(self, parts: Sequence[Sequence[int]], threads: int) -> None:
        super().__init__(parts, out_of_reach, threads)

    @abstractmethod
    def run(self, job: Job, numbers: Sequence[int], progress: Progress) -> list[Any]:
        """The results of `job` for lots of blocks that make up `numbers`, in any order."""

    def collect(
        self, work: Callable[[Block, int], Result], only: Sequence[int] | None = None
    ) -> list[Result]:
        return [pickle.loads(result) for result in self._pickled(work, only)]

    def each(
        self, work: Callable[[Block, int], Result], only: Sequence[int] | None = None
    ) -> Iterator[Result]:
        numbers = iter(range(len(self.starts) - 1) if only is None else only)
        count = _FIRST_ROUND_BLOCKS
        while some := list(islice(numbers, count)):
            results = self._pickled(work, some)
            count = max(1, min(8 * count, count * _ROUND_BYTES // sum(map(len, results))))
            yield from map(pickle.loads, results)

    def _pickled(
        self, work: Callable[[Block, int], Any], only: Sequence[int] | None
    ) -> list[bytes]:
        numbers = range(len(self.starts) - 1) if only is None else only
        found = dict(chain(*self.run(partial(_results, work), numbers, no_progress)))
        return [found[number] for number in numbers]

    def total(
        self, work: Callable[[Block, int], Result], on_rows: Callable[[int], None] | None = None
    ) -> Result:
        def progress(done: float) -> None:
            if on_rows:
                on_rows(round(done * self.rows))

        sums = self.run(partial(_sums, work), range(len(self.starts) - 1), progress)
        spans = [span for whole, _ in sums for span in whole]
        loose = {number: tally for _, own in sums for number, tally in own.items()}
        for part, numbers in by_part(self, sorted(loose)):
            spans.append(Span(part, 1, add_up(loose[number] for number in numbers)))
        return grand_total(sorted(spans, key=lambda span: span.first))

    def require_whole(self, size: float, job: str, remedy: str, file: str | None = None) -> None:
        if size > ALWAYS_FITS:
            raise InputError(
                f"{job} needs every row on one machine, {describe_size(size)} in all; "
                f"work without Dask, or {remedy}",
                file,
            )


def out_of_reach(number: int) -> Any:
    raise LookupError(f"block {number} is on a worker")


def _watched(
    work: Callable[[Any, int], Result],
    blocks: Blocks[Any],
    numbers: Sequence[int],
    progress: Progress,
) -> Iterator[Result]:
    for done, result in enumerate(blocks.each(work, numbers), 1):
        progress(done / len(numbers))
        yield result


def _results(
    work: Callable[[Any, int], Any], blocks: Blocks[Any], numbers: Sequence[int], progress: Progress
) -> list[tuple[int, bytes]]:
    results = _watched(work, blocks, numbers, progress)
    return [(at, pickle.dumps(result, 5)) for at, result in zip(numbers, results, strict=True)]


def _sums(
    work: Callable[[Any, int], Any], blocks: Blocks[Any], numbers: Sequence[int], progress: Progress
) -> tuple[list[Span], dict[int, Any]]:
    """The tallies, added as far as the fixed tree allows: in spans, or for split parts by block."""
    tallies = _watched(work, blocks, numbers, progress)
    loose: dict[int, Any] = {}

    def whole_parts() -> Iterator[Span]:
        for part, own in by_part(blocks, numbers):
            if len(own) == len(blocks.parts[part]):
                yield Span(part, 1, add_up(islice(tallies, len(own))))
            else:
                loose.update(zip(own, tallies, strict=False))

    return paired(whole_parts()), loose


def by_part(blocks: Blocks[Any], numbers: Sequence[int]) -> Iterator[tuple[int, list[int]]]:
    ends = list(accumulate(map(len, blocks.parts)))
    return ((part, list(own)) for part, own in groupby(numbers, partial(bisect_right, ends)))
