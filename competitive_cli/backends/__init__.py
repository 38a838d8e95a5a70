"""Where the blocks of a table live and their passes run: memory, disk or Dask."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from competitive_cli.blocks import all_cores
from competitive_cli.data.dataset import Kind
from competitive_cli.data.files import read
from competitive_cli.data.table import Table
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.options.running import RunOptions


@contextmanager
def open_table(
    paths: Sequence[str],
    options: ColumnOptions,
    running: RunOptions,
    kinds: Mapping[str, Kind] | None = None,
) -> Iterator[Table]:
    yield Table.of(read(paths, options, kinds, running.threads), running.threads or all_cores())
