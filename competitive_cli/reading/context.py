"""What the readers share during one pass over the files."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

from competitive_cli.data.columns import require_same_columns
from competitive_cli.data.dataset import Metadata
from competitive_cli.data.selection import FILE_COLUMN, asks_for_file
from competitive_cli.options.reading import ColumnOptions, FileOptions
from competitive_cli.reading.column_rules import CellCounts
from competitive_cli.reading.hints import Hints, KnownColumns, known_columns, usable_kinds
from competitive_cli.reading.plan import FilePlan, ReadPlan
from competitive_cli.reading.stream import InputFile
from competitive_cli.support.errors import InputError
from competitive_cli.support.threads import all_cores, in_order

Result = TypeVar("Result")

# Small enough to stay in cache, unless the rows are so wide that few would fit.
_CHUNK_BYTES = 2**20
_MOST_CHUNK_BYTES = 2**23
_CHUNK_BYTES_PER_COLUMN = 2**10
# One thread reads and hashes the file, and cannot feed more scanners than this.
_MOST_THREADS = 4


class Restart(Exception):
    """Ends a pass. Its argument is the plan for the next."""


class ReadContext:
    """Each pass has a new one, so that nothing but the plan goes from one pass to the next."""

    file: InputFile  # the one being read

    def __init__(
        self,
        plan: ReadPlan,
        options: ColumnOptions,
        hints: Hints | None,
        chunk_bytes: int | None,
        threads: int | None,
        several: bool = False,
    ) -> None:
        self.plan = plan
        self.options = options
        self.hints = hints
        self.model_kinds = usable_kinds(hints.kinds) if hints else {}
        self.model_labels = hints.labels if hints else {}
        self.model_field = hints.metadata.field if hints else None
        self.training_options = (hints and hints.training) or FileOptions()
        self.several = several  # whether the table has more than one file
        self._chunk_bytes = chunk_bytes
        self._threads = min(threads or all_cores(), _MOST_THREADS)
        # What the files so far have shown.
        self.columns = KnownColumns()
        self.partition_names: list[str] = []  # the columns that follow `columns.names`
        self.index_names: list[str] = []  # the first columns, if they were pandas' index
        self.file_column = False  # whether one more follows, which names each row's file
        self._first_path = ""
        self.cell_counts: CellCounts | None = None
        self.decimal_mark: str | None = None

    @property
    def file_plan(self) -> FilePlan:
        return self.plan.files.get(self.file.path, FilePlan())

    def require_plan(self, plan: ReadPlan) -> None:
        """Start again under this plan, unless it is the present one."""
        if plan != self.plan:
            raise Restart(plan)

    def require_file_plan(self, **fields: Any) -> None:
        if (revised := self.file_plan._replace(**fields)) != self.file_plan:
            raise Restart(self.plan._replace(files={**self.plan.files, self.file.path: revised}))

    def require_verbatim(self, names: Iterable[str]) -> None:
        self.require_plan(self.plan._replace(verbatim=self.plan.verbatim.union(names)))

    def file_option(self, name: str) -> Any:
        """As it was typed or, failing that, as it was in training."""
        typed = getattr(self.options, name)
        return getattr(self.training_options, name) if typed is None else typed

    def doubt(self, metadata: Metadata) -> None:
        """Note how the file differs from those of the model."""
        if self.hints and (doubts := metadata.doubts(self.hints.metadata)):
            self.file.found.setdefault("doubts", []).extend(doubts)

    def set_columns(self, names: Sequence[str], samples: bool = False) -> None:
        """Every reader gives its file's columns before it reads a row.

        Where files are `samples` to be compared, each row's file is named without being asked for.
        """
        partition = self.file.partition
        # Some programs write a partition's columns into its files as well.
        added = [name for name in partition.kinds if name not in names] if partition else []
        if not self.columns.names:
            wanted = self.hints.file_column if self.hints else asks_for_file(self.options)
            wanted |= samples and (
                self.several or bool(self.hints and FILE_COLUMN in self.options.id)
            )
            self.file_column = wanted and FILE_COLUMN not in (*names, *added)
            every = [*names, *added, *[FILE_COLUMN] * self.file_column]
            known = known_columns(every, self.options, self.hints, self.file_column)
            self.columns = known._replace(names=names, verbatim=known.verbatim | self.plan.verbatim)
            self.partition_names, self._first_path = added, self.file.path
        elif partition and {*names}.isdisjoint(self.columns.names):
            raise InputError(
                f"it has none of the columns of {self._first_path}, and a folder is read as one "
                "table; name the files to read"
            )
        else:
            require_same_columns(self.columns.names, names, self.file.path)
            require_same_columns(self.partition_names, added, self.file.path)

    def chunk_bytes(self, width: int) -> int:
        default = min(max(_CHUNK_BYTES, width * _CHUNK_BYTES_PER_COLUMN), _MOST_CHUNK_BYTES)
        return self._chunk_bytes or default

    def chunk_rows(self, width: int) -> int:
        """For formats that store numbers as numbers."""
        return max(1, (self._chunk_bytes or _MOST_CHUNK_BYTES) // (8 * max(width, 1)))

    def parse(
        self,
        batches: Iterator[Any],
        fast: Callable[[Any], Result | None],
        exact: Callable[[Any], Result],
    ) -> Iterator[Result]:
        """Each batch by the scanner, on several cores, or by the exact reader if that gives up."""
        first = list(islice(batches, 2))
        threads = self._threads if len(first) > 1 else 1
        scanned = in_order(lambda batch: (batch, fast(batch)), chain(first, batches), threads)
        return (found or exact(batch) for batch, found in scanned)
