"""Files shared out among the workers of a Dask cluster."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

from competitive_cli.backends.cluster import Cluster, Resident
from competitive_cli.backends.connecting import connection, quietly
from competitive_cli.backends.dealing import Share, deal_blocks, deal_files
from competitive_cli.backends.remote import Job, RemoteBlocks
from competitive_cli.backends.shelf import (
    Found,
    Group,
    Plan,
    Request,
    Shelf,
    ShelvedBlocks,
)
from competitive_cli.backends.spreading import DaskWorkers
from competitive_cli.data.schema import joined
from competitive_cli.data.table import Table
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.reading.agreement import agreed_schemas
from competitive_cli.reading.hints import Hints
from competitive_cli.reading.stream import require_plain_file
from competitive_cli.support.blocks import Block, Blocks
from competitive_cli.support.errors import InputError
from competitive_cli.support.progress import Progress
from competitive_cli.support.threads import all_cores

Result = TypeVar("Result")
Findings = dict[Group, dict[str, Found]]  # by the workers that read each group


@contextmanager
def shared_table(
    paths: Sequence[str],
    options: ColumnOptions,
    running: RunOptions,
    hints: Hints | None,
    progress: Progress,
) -> Iterator[Table]:
    for path in paths:
        require_plain_file(path, path)
    with quietly(), connection(running) as client:
        request = Request(paths, os.getcwd(), options, hints, running)
        yield _table(Resident(Cluster(client), partial(Shelf, request)), request, progress)


def _table(shelves: Resident, request: Request, progress: Progress) -> Table:
    cluster, files = shelves.cluster, range(len(request.paths))
    sizes, budget = _survey(shelves, request.paths)
    # Each file is read alone, so that all the workers read at once, unless that changes how.
    forms = None
    if len(files) > 1 and len(cluster.workers) > 1:
        # A cell may be bad in one file, and yet in order among them all.
        with suppress(InputError):
            found = _read(shelves, [files[at : at + 1] for at in files], sizes, progress)
            firsts = [next(iter(own.values())) for own in found.values()]
            forms = agreed_schemas([own.form for own in firsts], [own.guesses for own in firsts])
    if forms is None:
        found = _read(shelves, [files], [sum(sizes)], progress)
        forms = [next(iter(found[files].values())).form]

    starts = [0, *accumulate(sum(map(len, form.parts)) for form in forms)]
    plan = Plan(joined(forms), list(found), starts[:-1])
    holders: list[list[str]] = [[] for _ in range(starts[-1])]
    for start, by_worker in zip(starts, found.values(), strict=False):
        for worker, own in by_worker.items():
            for number in own.blocks:
                holders[start + number].append(worker)
    shelved = Resident(cluster, partial(ShelvedBlocks, plan), shelves)
    owners = _Owners(cluster, plan.form.parts, holders)
    blocks: Blocks[Any] = _SharedBlocks(
        Resident(cluster, _unchanged, shelved), owners, request.running.threads or all_cores()
    )
    cells = 0 if plan.form.sparse else blocks.rows * len(plan.form.attributes)
    fits = max(sum(sizes), cells * plan.form.dtype.itemsize) <= budget
    return plan.form.table(blocks, DaskWorkers(shelved, starts[-1], fits, request.running.threads))


def _survey(shelves: Resident, paths: Sequence[str]) -> tuple[list[int], int]:
    """The sizes of the files, which every worker must see, and the least of their budgets."""
    cluster = shelves.cluster
    answers: dict[str, tuple[list[int], int]] = {}
    while not answers:
        answers = cluster.run(shelves, dict.fromkeys(cluster.workers, Shelf.survey))
    by_file = list(zip(*(sizes for sizes, _ in answers.values()), strict=True))
    for path, sizes in zip(paths, by_file, strict=True):
        if len(set(sizes)) > 1:
            raise _unlike_copies(path)
    return [sizes[0] for sizes in by_file], min(budget for _, budget in answers.values())


def _read(
    shelves: Resident, groups: list[Group], sizes: Sequence[int], progress: Progress
) -> Findings:
    cluster = shelves.cluster
    found: Findings = {group: {} for group in groups}
    while unread := [at for at, group in enumerate(groups) if not found[group]]:
        tasks = {
            worker: partial(_read_each, {groups[unread[at]]: share for at, share in own.items()})
            for worker, own in deal_files([sizes[at] for at in unread], cluster.workers).items()
        }
        for worker, by_group in cluster.run(shelves, tasks, progress).items():
            for group, own in by_group.items():
                found[group][worker] = own
    for by_worker in found.values():
        for sources in zip(*(own.form.sources for own in by_worker.values()), strict=True):
            if len({source.sha256 for source in sources}) > 1:
                raise _unlike_copies(sources[0].path)
    return found


def _read_each(shares: Mapping[Group, Share], shelf: Shelf, progress: Progress) -> Any:
    return shelf.read_each(shares, progress)


def _unlike_copies(path: str) -> InputError:
    return InputError("the workers see different contents; is it still being written?", path)


class _Owners:
    """The worker for each block. It is chosen anew whenever the workers change."""

    def __init__(
        self, cluster: Cluster, parts: Sequence[Sequence[int]], holders: list[list[str]]
    ) -> None:
        self.parts = parts
        self._cluster = cluster
        self._holders = holders
        self._workers: dict[str, int] = {}
        self._owners: list[str] = []

    def lots(self, numbers: Sequence[int]) -> dict[str, list[int]]:
        if self._workers != self._cluster.workers:
            self._workers = self._cluster.workers
            self._owners = deal_blocks(self.parts, self._holders, self._workers)
            for holders, owner in zip(self._holders, self._owners, strict=True):
                holders += [] if owner in holders else [owner]
        lots: dict[str, list[int]] = {}
        for number in numbers:
            lots.setdefault(self._owners[number], []).append(number)
        return lots


class _Derived(NamedTuple):
    """On a worker: blocks, and the table's own, from which they come."""

    blocks: Blocks[Any]
    shelved: ShelvedBlocks


def _unchanged(shelved: ShelvedBlocks, progress: Progress) -> _Derived:
    return _Derived(shelved, shelved)


def _derive(
    change: Callable[[Any], Any], keep: bool, parent: _Derived, progress: Progress
) -> _Derived:
    return parent._replace(blocks=parent.blocks.derive(change, keep))


def _run(job: Job, numbers: Sequence[int], derived: _Derived, progress: Progress) -> Any:
    derived.shelved.fetch(numbers, progress)
    return job(derived.blocks, numbers, progress)


class _SharedBlocks(RemoteBlocks[Block]):
    def __init__(self, derived: Resident, owners: _Owners, threads: int) -> None:
        super().__init__(owners.parts, threads)
        self._derived = derived
        self._owners = owners

    def run(self, job: Job, numbers: Sequence[int], progress: Progress) -> list[Any]:
        results: list[Any] = []
        while numbers:
            lots = self._owners.lots(numbers)
            tasks = {worker: partial(_run, job, own) for worker, own in lots.items()}
            done = self._derived.cluster.run(self._derived, tasks, progress)
            results += done.values()
            numbers = sorted(at for worker in lots.keys() - done.keys() for at in lots[worker])
        return results

    def derive(self, change: Callable[[Block], Result], keep: bool = False) -> Blocks[Result]:
        derived = Resident(self._derived.cluster, partial(_derive, change, keep), self._derived)
        return _SharedBlocks(derived, self._owners, self.threads)
