"""Where the blocks of a table are kept and their passes run: in memory, on disk or on Dask."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial

from competitive_cli.backends.memory import local_table
from competitive_cli.data.labels import with_merged_spellings
from competitive_cli.data.table import Table
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.reading.files import read_chunks
from competitive_cli.reading.hints import Hints
from competitive_cli.support.progress import Progress, no_progress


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
                from competitive_cli.backends.dask.files import remote_table

                table = opened.enter_context(remote_table(paths, options, running, hints, progress))
            else:
                consume = partial(local_table, running, opened, progress)
                table = read_chunks(paths, options, consume, hints, threads=running.threads)
        # The labels of a model's data were matched to the model's as they were read.
        yield table if hints else with_merged_spellings(table, options)
