"""A small table as one matrix in memory. A larger one is handed on to `disk`."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack

from competitive_cli.data.dataset import Dataset, concatenate
from competitive_cli.data.schema import Schema
from competitive_cli.data.table import Table
from competitive_cli.options.running import RunOptions
from competitive_cli.reading.files import Chunks
from competitive_cli.support.progress import Progress
from competitive_cli.support.threads import all_cores

# A table this small is spared the cost of asking the system how much memory is free.
_SMALL_BYTES = 2**25


def local_table(
    running: RunOptions, opened: ExitStack, progress: Progress, chunks: Chunks
) -> Table:
    """The table of the chunks, in this process. It can be used until `opened` is closed."""
    threads = running.threads or all_cores()
    # The size is learnt by reading, since a pipe or a packed file does not tell it.
    first: deque[Dataset] = deque()
    room = min(_SMALL_BYTES, (running.memory_bytes or _SMALL_BYTES * 4) // 4)
    for chunk in chunks:
        first.append(chunk)
        if (room := room - chunk.memory_size) < 0:
            break
    else:
        return Table.of(concatenate(first), threads)
    del chunk

    from competitive_cli.backends.disk import BlockStore, Budget, stored_table

    def every_chunk() -> Iterator[Dataset]:
        while first:
            yield first.popleft()
        for chunk in chunks:
            progress(chunks.share_read)
            yield chunk

    budget = Budget(running.memory_bytes)
    threads = budget.allow_threads(threads, Schema.of(first[0]).block_bytes)
    store = BlockStore(every_chunk(), budget, chunks.arrays)
    opened.callback(store.close)
    return stored_table(store, budget, threads)
