"""Where the blocks of a table live and their passes run: memory, disk or Dask."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial

from competitive_cli.data.dataset import Dataset, concatenate
from competitive_cli.data.labels import with_merged_spellings
from competitive_cli.data.table import Table
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.reading.files import Chunks, read_chunks
from competitive_cli.reading.hints import Hints
from competitive_cli.support.progress import Progress, no_progress
from competitive_cli.support.threads import all_cores

# A table this small is simply one matrix, which spares it the cost of asking the system for room.
_SMALL_BYTES = 2**25


@contextmanager
def open_table(
    paths: Sequence[str],
    options: ColumnOptions,
    running: RunOptions,
    hints: Hints | None = None,
    bar: Callable[[str], AbstractContextManager[Progress]] = lambda _: nullcontext(no_progress),
) -> Iterator[Table]:
    """The files' rows, which give the same results wherever `running` puts them."""
    with ExitStack() as opened:
        with bar("Reading") as progress:
            if running.scheduler:
                from competitive_cli.backends.connecting import require_dask

                require_dask()
                from competitive_cli.backends.shared import shared_table

                table = opened.enter_context(shared_table(paths, options, running, hints, progress))
            else:
                consume = partial(_own_table, running, opened, progress)
                table = read_chunks(paths, options, consume, hints, threads=running.threads)
        # The labels of a model's data were matched to its own as they were read.
        yield table if hints else with_merged_spellings(table, options)


def _own_table(running: RunOptions, opened: ExitStack, progress: Progress, chunks: Chunks) -> Table:
    """The size is learnt by reading, since a pipe or a packed file does not tell it."""
    threads = running.threads or all_cores()
    first: deque[Dataset] = deque()
    room = min(_SMALL_BYTES, (running.memory_bytes or _SMALL_BYTES * 4) // 4)
    for chunk in chunks:
        first.append(chunk)
        if (room := room - chunk.memory_size) < 0:
            break
    else:
        return Table.of(concatenate(first), threads)
    del chunk

    from competitive_cli.backends.block_store import BlockStore
    from competitive_cli.backends.disk import held_table
    from competitive_cli.backends.store import Budget
    from competitive_cli.data.schema import Schema

    def every_chunk() -> Iterator[Dataset]:
        while first:
            yield first.popleft()
        for chunk in chunks:
            progress(chunks.share_read)
            yield chunk

    budget = Budget(running.memory_bytes)
    threads = budget.allow_threads(threads, Schema.of(first[0]).block_bytes)
    holding = BlockStore(every_chunk(), budget, chunks.arrays)
    opened.callback(holding.close)
    return held_table(holding, budget, threads)
