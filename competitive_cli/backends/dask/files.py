"""Files as a table on a Dask cluster, whose workers read them.

A file can only be read from its start, so a shard's task reads its files through and keeps its
portion of their blocks. To bound the reading, there are as many shards as workers or, on a cluster
that has none yet, as the files could keep busy. A folder counts as one file.
"""

from __future__ import annotations

import os
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

from competitive_cli.backends.dask.blocks import Change, RemoteBlocks, WholeTable
from competitive_cli.backends.dask.cluster import Cluster, ClusterError, Task
from competitive_cli.backends.dask.connecting import connection, quietly
from competitive_cli.backends.dask.sharding import Portion, cut_files, share_out
from competitive_cli.backends.dask.worker import OncePerWorker, Resources, task_progress
from competitive_cli.backends.disk import BlockStore, DiskBlocks
from competitive_cli.backends.store import Store
from competitive_cli.data.dataset import Dataset
from competitive_cli.data.schema import Conformer, Schema, joined
from competitive_cli.data.table import Table
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.reading.agreement import agreed_schemas
from competitive_cli.reading.files import Chunks, read_chunks
from competitive_cli.reading.hints import Hints
from competitive_cli.reading.inputs import Input
from competitive_cli.reading.plan import Evidence
from competitive_cli.reading.stream import InputFile, changed_meanwhile, require_plain_file
from competitive_cli.support.blocks import Blocks
from competitive_cli.support.errors import InputError
from competitive_cli.support.progress import Progress, part_of
from competitive_cli.support.threads import in_order

_BYTES_PER_NEW_WORKER = 2**26
# The paths of files that are read together: one of the table's, or all.
Group = tuple[str, ...]


class _Request(NamedTuple):
    """All that a worker needs to read the files."""

    folder: str
    options: ColumnOptions
    hints: Hints | None
    resources: OncePerWorker[Resources]
    sizes: Mapping[str, int]  # by path, as one of the workers first saw them
    groups: Sequence[Group]


class _Found(NamedTuple):
    """What a shard learnt from a group, and which of the group's blocks it kept."""

    schema: Schema
    evidence: Evidence
    numbers: list[int]


class _Assembly(NamedTuple):
    """How the groups make up the table."""

    schema: Schema
    first_blocks: list[int]  # for each group, the number of its first block in the table
    hashes: list[list[str]]  # for each group, the SHA-256 of each file


@contextmanager
def remote_table(
    paths: Sequence[str],
    options: ColumnOptions,
    running: RunOptions,
    hints: Hints | None,
    progress: Progress,
) -> Iterator[Table]:
    for path in paths:
        require_plain_file(path, path)
    with quietly(), connection(running) as client:
        cluster = Cluster(client, running)
        # An adaptive cluster gets its first worker for the survey, and more for more tasks.
        may_grow = not cluster.worker_threads()
        survey = partial(_survey, paths, os.getcwd(), cluster.resources)
        [(sizes, budget)] = cluster.run("survey", [Task(survey)])
        wanted = min(len(paths), sum(sizes.values()) // _BYTES_PER_NEW_WORKER) if may_grow else 1
        shard_count = max(1, wanted, len(cluster.worker_threads()))
        read = partial(_read_table, cluster, shard_count, budget, progress)

        request = _Request(os.getcwd(), options, hints, cluster.resources, sizes, [tuple(paths)])
        table = None
        if len(paths) > 1 and shard_count > 1:
            # Each file is read alone, so that the workers share the reading, unless that changes
            # how. A cell may be bad in one file, and yet in order among them all.
            try:
                table = read(request._replace(groups=[(path,) for path in paths]))
            except ClusterError:
                raise
            except InputError:
                pass
        yield read(request) if table is None else table


def _read_table(
    cluster: Cluster, shard_count: int, budget: int, progress: Progress, request: _Request
) -> Table:
    sizes = [sum(request.sizes[path] for path in group) for group in request.groups]
    tasks = [
        Task(partial(_FileShard, request, partial(_read_groups, request, portions)))
        for portions in cut_files(sizes, shard_count)
    ]
    shards = cluster.submit("read", tasks)
    asked = cluster.start("describe", [Task(_describe, [shard]) for shard in shards])
    findings: list[dict[int, _Found]] = [{} for _ in sizes]  # for each group, by shard
    for shard, pickled in enumerate(cluster.gather(asked, progress, watch=shards)):
        for group, found in pickle.loads(pickled).items():
            findings[group][shard] = found

    schemas = _agreed_schemas(findings)
    schema = joined(schemas)
    starts = [0, *accumulate(sum(map(len, each.parts)) for each in schemas)]
    holders: list[list[int]] = [[] for _ in range(starts[-1])]
    for start, by_shard in zip(starts, findings, strict=False):
        for shard, found in by_shard.items():
            for number in found.numbers:
                holders[start + number].append(shard)

    assembly = _Assembly(schema, starts, list(map(_hashes, schemas)))
    conform = partial(_conform, request, assembly)
    shards = cluster.submit("conform", [Task(conform, [shard]) for shard in shards])
    numbers = share_out(schema.parts, holders, shard_count)
    cells = 0 if schema.sparse else sum(schema.file_rows) * len(schema.attributes)
    fits = max(sum(sizes), cells * schema.dtype.itemsize) <= budget
    whole = WholeTable(partial(_read_whole, request, assembly), fits)
    blocks: Blocks[Dataset] = RemoteBlocks(
        cluster, schema.parts, list(zip(shards, numbers, strict=True)), whole
    )
    return Table(schema, blocks, request.folder)


def _agreed_schemas(findings: Sequence[Mapping[int, _Found]]) -> list[Schema]:
    """Each group's schema, if all who read it saw the same, and the groups fit together."""
    for by_shard in findings:
        for copies in zip(*(found.schema.sources for found in by_shard.values()), strict=True):
            if len({source.sha256 for source in copies}) > 1:
                raise _unlike_copies(copies[0].path)
    schemas, evidence, _ = zip(*(next(iter(each.values())) for each in findings), strict=True)
    agreed = agreed_schemas(schemas, evidence) if len(schemas) > 1 else list(schemas)
    if agreed is None:
        raise InputError("the files are understood differently alone than together")
    return agreed


def _hashes(schema: Schema) -> list[str]:
    return [source.sha256 for source in schema.sources]


def _unlike_copies(path: str) -> InputError:
    return ClusterError("the workers see different contents; is it still being written?", path)


# The rest runs on the workers.


class _FileShard:
    """Blocks that `build` makes from the files, within the worker's memory budget.

    Dask pickles a shard to spill or move it. One that is partly on disk is too large for that,
    so it is pickled without its blocks, and is built again when it is next used.
    """

    def __init__(self, request: _Request, build: Callable[[], Any]) -> None:
        self._request = request
        self._build = build
        self._contents = build()
        self._size: int = self._contents.memory_size

    def __sizeof__(self) -> int:
        return self._size

    def __getstate__(self) -> dict[str, Any]:
        complete = self._contents is not None and self._contents.all_in_memory
        return vars(self) | {"_build" if complete else "_contents": None}

    def contents(self) -> Any:
        if self._contents is None:
            self._contents = self._build()
        return self._contents

    def loader(self) -> Callable[[int], Any]:
        return self.contents().__getitem__

    def changed(self, change: Change, numbers: Sequence[int]) -> _FileShard:
        return _FileShard(self._request, partial(self._store_changed, change, numbers))

    def _store_changed(self, change: Change, numbers: Sequence[int]) -> Store:
        resources, load, progress = self._request.resources.get(), self.loader(), task_progress()
        store = Store(resources.budget)
        changed = in_order(lambda number: change(load(number)), numbers, resources.threads)
        for done, (number, block) in enumerate(zip(numbers, changed, strict=True), 1):
            store.put(number, block)
            progress(done / len(numbers))
        return store


class _GroupStore(BlockStore):
    """A portion of the blocks of a group, and what the reader learnt about the columns."""

    def __init__(
        self, resources: Resources, portion: Portion, progress: Progress, chunks: Chunks
    ) -> None:
        def reported() -> Iterator[Dataset]:
            for chunk in chunks:
                progress(chunks.share_read)
                yield chunk

        super().__init__(reported(), resources.budget, chunks.arrays, portion.covers)
        self.evidence = chunks.evidence()


class _Stores:
    """A shard's stores, by the number of their group."""

    def __init__(self, by_group: dict[int, _GroupStore]) -> None:
        self.by_group = by_group
        self.memory_size = sum(store.memory_size for store in by_group.values())
        self.all_in_memory = all(store.all_in_memory for store in by_group.values())


class _TableStores(_Stores):
    """Stores that give their blocks with the table's numbers and schema."""

    def __init__(self, assembly: _Assembly, read: Callable[[], _Stores]) -> None:
        super().__init__(read().by_group)
        self._places: dict[int, tuple[BlockStore, int, Conformer]] = {}
        for group, store in self.by_group.items():
            # Dask may have read the files again since the table was assembled.
            for source, sha256 in zip(store.schema.sources, assembly.hashes[group], strict=True):
                if source.sha256 != sha256:
                    raise changed_meanwhile(source.path)
            conform = Conformer(store.schema.attributes, assembly.schema)
            for number in store.numbers:
                self._places[assembly.first_blocks[group] + number] = (store, number, conform)

    def __getitem__(self, number: int) -> Dataset:
        store, number_in_group, conform = self._places[number]
        return conform(store[number_in_group])


def _survey(
    paths: Sequence[str], folder: str, resources: OncePerWorker[Resources]
) -> tuple[dict[str, int], int]:
    """The sizes of the files, and a worker's memory budget."""
    return {path: _size(path, folder) for path in paths}, resources.get().budget.size


def _size(path: str, folder: str) -> int:
    with closing(Input(path, folder)) as data:
        return sum(map(_file_size, data.files))


def _file_size(file: InputFile) -> int:
    from distributed import get_worker

    try:
        with file.opened():
            return file.size()
    except InputError as error:
        if file.stamp:
            raise
        worker = f"the worker {get_worker().address} cannot read it"
        message = f"{worker} ({error.message}); every worker must see {file.place}"
        raise ClusterError(message, file.path) from None


def _read_groups(request: _Request, portions: Mapping[int, Portion]) -> _Stores:
    progress, stores = task_progress(), {}
    for at, (group, portion) in enumerate(portions.items()):
        group_progress = part_of(progress, at / len(portions), (at + 1) / len(portions))
        stores[group] = _read_group(request, request.groups[group], portion, group_progress)
    return _Stores(stores)


def _read_group(
    request: _Request, paths: Group, portion: Portion, progress: Progress
) -> _GroupStore:
    resources, folder = request.resources.get(), request.folder
    if store := resources.whole_files.get(paths):
        return store
    for path in paths:
        if _size(path, folder) != request.sizes[path]:
            raise _unlike_copies(path)
    consume = partial(_GroupStore, resources, portion, progress)
    options, hints, among = request.options, request.hints, list(request.sizes)
    store = read_chunks(paths, options, consume, hints, None, resources.threads, folder, among)
    if len(store.numbers) == store.block_count:
        resources.whole_files[paths] = store
    return store


def _describe(shard: _FileShard) -> dict[int, _Found]:
    stores = shard.contents().by_group.items()
    return {group: _Found(store.schema, store.evidence, store.numbers) for group, store in stores}


def _conform(request: _Request, assembly: _Assembly, shard: _FileShard) -> _FileShard:
    return _FileShard(request, partial(_TableStores, assembly, shard.contents))


def _read_whole(request: _Request, assembly: _Assembly) -> Blocks[Dataset]:
    portions = dict.fromkeys(range(len(request.groups)), Portion())
    load = _TableStores(assembly, partial(_read_groups, request, portions)).__getitem__
    resources = request.resources.get()
    return DiskBlocks(assembly.schema.parts, load, resources.threads, resources.budget)
