"""A worker's blocks of a table, which it reads from the files itself."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import groupby
from threading import Lock
from typing import NamedTuple

from distributed import get_worker

from competitive_cli.backends.block_store import BlockStore
from competitive_cli.backends.dealing import Share
from competitive_cli.backends.disk import BudgetedBlocks
from competitive_cli.backends.store import Budget
from competitive_cli.data.dataset import Dataset
from competitive_cli.data.schema import Conformer, Schema
from competitive_cli.data.table import Table
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.reading.files import Chunks, Guesses, read_chunks
from competitive_cli.reading.hints import Hints
from competitive_cli.reading.stream import InputFile, changed_meanwhile
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import available_memory
from competitive_cli.support.progress import Progress, part_of

# The numbers of files that are read together: one of them, or all.
Group = range


class Request(NamedTuple):
    paths: Sequence[str]
    folder: str
    options: ColumnOptions
    hints: Hints | None
    running: RunOptions


class Found(NamedTuple):
    """What a worker learnt from a group, and which of its blocks it kept."""

    form: Schema
    guesses: Guesses
    blocks: list[int]


def worker_budget(running: RunOptions) -> Budget:
    worker = get_worker()
    limit = worker.memory_manager.memory_limit
    room = limit and min(limit, available_memory())
    return Budget(running.memory_bytes, room, worker.local_directory)


def worker_threads(running: RunOptions) -> int:
    threads = get_worker().state.nthreads
    return min(threads, running.threads or threads)


class Shelf:
    def __init__(self, request: Request, nothing: None, progress: Progress) -> None:
        self.request = request
        self.budget = worker_budget(request.running)
        self.threads = worker_threads(request.running)
        self.holdings: dict[Group, list[BlockStore]] = {}

    def survey(self, progress: Progress) -> tuple[list[int], int]:
        """The sizes of the files, and the budget here."""
        return list(map(self._size, self.request.paths)), self.budget.size

    def _size(self, path: str) -> int:
        with closing(InputFile(path, self.request.folder)) as file:
            try:
                with file.opened():
                    return file.size()
            except InputError as error:
                if file.stamp:
                    raise
                message = f"the worker {get_worker().address} cannot read it: {error.message}"
                raise InputError(f"{message}; every worker must see {file.place}", path) from None

    def read_each(self, shares: Mapping[Group, Share], progress: Progress) -> dict[Group, Found]:
        if any(len(group) > 1 for group in shares):
            self.holdings.clear()  # of the files as each read alone
        found = {}
        for at, (group, share) in enumerate(shares.items()):
            own = part_of(progress, at / len(shares), (at + 1) / len(shares))
            found[group] = self.read(group, share.covers, own)
        return found

    def read(self, group: Group, wanted: Callable[[int], bool], progress: Progress) -> Found:
        paths, folder, options, hints, _ = self.request

        def hold(chunks: Chunks) -> Found:
            def watched() -> Iterator[Dataset]:
                for chunk in chunks:
                    progress(chunks.share_read)
                    yield chunk

            holding = BlockStore(watched(), self.budget, chunks.arrays, wanted)
            self.holdings.setdefault(group, []).append(holding)
            return Found(holding.form, chunks.guesses(), holding.numbers())

        own = [paths[number] for number in group]
        return read_chunks(own, options, hold, hints, threads=self.threads, folder=folder)


class Plan(NamedTuple):
    """How the groups make up the table."""

    form: Schema
    groups: list[Group]
    starts: list[int]  # the number of each one's first block


class ShelvedBlocks(BudgetedBlocks[Dataset]):
    """All the blocks of a table, of which those that were `fetch`ed can be loaded."""

    def __init__(self, plan: Plan, shelf: Shelf, progress: Progress) -> None:
        # Loading does not refer back to us, so that all is freed as soon as we are dropped.
        self._loaders: dict[int, tuple[BlockStore, int, Conformer]] = {}
        loaders = self._loaders

        def load(number: int) -> Dataset:
            holding, own_number, conformed = loaders[number]
            return conformed(holding.block(own_number))

        super().__init__(plan.form.parts, load, shelf.threads, shelf.budget)
        self._plan = plan
        self._shelf = shelf
        self._lock = Lock()
        for at, group in enumerate(plan.groups):
            for holding in shelf.holdings.get(group, ()):
                self._take_on(at, holding)

    def fetch(self, numbers: Sequence[int], progress: Progress) -> None:
        """Read the files again for any of these blocks that another worker had."""
        plan = self._plan
        with self._lock:
            lacking = [number for number in numbers if number not in self._loaders]
            for at, own in groupby(lacking, lambda number: bisect_right(plan.starts, number) - 1):
                wanted = {number - plan.starts[at] for number in own}
                self._shelf.read(plan.groups[at], wanted.__contains__, lambda _: progress(0))
                self._take_on(at, self._shelf.holdings[plan.groups[at]][-1])

    def whole(self, progress: Progress) -> Table:
        self.fetch(range(len(self.starts) - 1), progress)
        blocks = BudgetedBlocks(self.parts, self.load, self.threads, self.budget)
        return self._plan.form.table(blocks, folder=self._shelf.request.folder)

    def _take_on(self, at: int, holding: BlockStore) -> None:
        form, groups, starts = self._plan
        for number, source in zip(groups[at], holding.form.sources, strict=True):
            if source.sha256 != form.sources[number].sha256:
                raise changed_meanwhile(source.path)
        conformed = Conformer(holding.form.attributes, form)
        for number in holding.numbers():
            self._loaders[starts[at] + number] = (holding, number, conformed)
