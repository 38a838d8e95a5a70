"""What the readers are asked for, and what they have learnt from earlier passes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from competitive_cli.data.columns import find_column, require_same_columns
from competitive_cli.data.dataset import Kind
from competitive_cli.options.reading import ColumnOptions, FileOptions
from competitive_cli.reading.hints import Hints
from competitive_cli.support.threads import all_cores, in_order

if TYPE_CHECKING:
    from competitive_cli.reading.plans import Plan, Survey

Result = TypeVar("Result")

# Small enough to stay in cache, unless the rows are so wide that few would fit.
_CHUNK_BYTES = 2**20
_MOST_CHUNK_BYTES = 2**23
_CHUNK_BYTES_PER_COLUMN = 2**10
# One thread reads and hashes the file, and cannot feed more scanners than this.
_MOST_THREADS = 4


class Reread(Exception):
    """Later rows overturned a guess. The lesson is noted, and the files must be read again."""


class Reading:
    def __init__(
        self,
        options: ColumnOptions,
        hints: Hints | None,
        chunk_bytes: int | None,
        threads: int | None,
    ) -> None:
        self.options = options
        self.hints = hints or Hints({})
        self.trained = self.hints.training or FileOptions()
        self.expected = hints and hints.kinds
        self._chunk_bytes = chunk_bytes
        self.threads = min(threads or all_cores(), _MOST_THREADS)
        # Lessons, which outlast a pass.
        self.spelt: set[str] = set()  # columns that must keep their spelling, whatever it is
        self.plans: Mapping[str, Plan] = {}  # as all the rows of the tables decide them
        self.word_kinds: dict[str, Kind] = {}  # nominal or text, where no file declares it
        self.sparse = False  # whether any file is, so that all their rows must be
        self.begin()

    def begin(self) -> None:
        """Forget the last pass, but for its lessons."""
        self.names: Sequence[str] = ()  # of the first file, which positions refer to
        self.in_order = True  # whether the present file has them in that order
        self.kinds: dict[str, Kind] = {}  # that the options, the model or the first file fix
        self.ids: set[str] = set()
        self.spare: set[str] = set()  # columns too idle to refuse a file for
        self.survey: Survey | None = None
        self.decimal: str | None = None  # the mark that an earlier file settled

    def meet(self, names: Sequence[str], path: str) -> None:
        """Learn a file's columns; every reader calls this before it reads a row."""
        self.in_order = not self.names or names == self.names
        if self.names:
            require_same_columns(self.names, names, path)
            return
        self.names = names

        def named(key: str) -> set[str]:
            columns = getattr(self.options, key)
            if self.hints.training:
                # New data need not have a model's id columns.
                columns = [column for column in columns if column in names]
            return {names[find_column(names, column, f"--{key}", path)] for column in columns}

        expected = self.expected or {}
        self.kinds = {name: expected[name] for name in names if name in expected}
        self.kinds.update(dict.fromkeys(named("nominal"), "nominal"))
        self.kinds.update(dict.fromkeys(named("text"), "text"))
        self.ids = named("id")
        self.spare = named("ignore")
        if self.expected is not None:
            self.spare.update(name for name in names if name not in self.kinds)

    def keeps_spelling(self, name: str) -> bool:
        return name in self.spelt or self.kinds.get(name) in ("nominal", "text")

    def respell(self, names: Iterable[str]) -> None:
        """Start again with these columns as words, if there are any."""
        if names := set(names) - self.spelt:
            self.spelt |= names
            raise Reread

    def chunk_bytes(self, width: int) -> int:
        usual = min(max(_CHUNK_BYTES, width * _CHUNK_BYTES_PER_COLUMN), _MOST_CHUNK_BYTES)
        return self._chunk_bytes or usual

    def chunk_rows(self, width: int) -> int:
        """For formats that store numbers as numbers."""
        return max(1, (self._chunk_bytes or _MOST_CHUNK_BYTES) // (8 * max(width, 1)))

    def scanned(self, scan: Callable[[Any], Result], pieces: Iterator[Any]) -> Iterator[Result]:
        """`map`, on several cores if there is more than one piece."""
        first = list(islice(pieces, 2))
        threads = self.threads if len(first) > 1 else 1
        return in_order(scan, chain(first, pieces), threads)
