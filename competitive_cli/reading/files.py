"""Files in, a `Dataset` out: all at once, or in chunks of bounded size."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from competitive_cli.data.columns import MOST_LABELS, word_kind
from competitive_cli.data.dataset import Dataset, Kind, Source, concatenate
from competitive_cli.data.labels import is_hand_typed, known_spellings, respelt
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.reading.detect import ARFF, BINARY, CSV, Format, open_format
from competitive_cli.reading.hints import Hints
from competitive_cli.reading.recast import WORD_KINDS, recast, without_missing
from competitive_cli.reading.state import Reading, Reread
from competitive_cli.reading.stream import InputFile
from competitive_cli.support.arrays import is_sparse
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import require_memory

if TYPE_CHECKING:
    from competitive_cli.reading.npy import ArrayFile
    from competitive_cli.reading.plans import Survey

Result = TypeVar("Result")

_FIRST_MEMORY_CHECK = 2**25


def read(
    paths: Sequence[str],
    options: ColumnOptions,
    hints: Hints | None = None,
    threads: int | None = None,
    folder: str = "",
) -> Dataset:
    """The rows of all the files."""
    return read_chunks(paths, options, _gather, hints, threads=threads, folder=folder)


def read_chunks(
    paths: Sequence[str],
    options: ColumnOptions,
    consume: Callable[[Chunks], Result],
    hints: Hints | None = None,
    chunk_bytes: int | None = None,
    threads: int | None = None,
    folder: str = "",
) -> Result:
    """What `consume` makes of the files' chunks, each from about `chunk_bytes` of a file.

    Kinds, the decimal mark and the encoding are guessed from the first rows. If later rows
    overturn a guess, the iterator raises `Reread` through `consume`, which is then called again
    from the start; so it must keep nothing from one call to the next. A bad cell may likewise
    show only at the end, but always before the last chunk.
    """
    if not paths:
        raise InputError("no data file is named")
    if list(paths).count("-") > 1:
        raise InputError("standard input can be read only once")
    reading = Reading(
        options, hints and hints._replace(kinds=_usable(hints.kinds)), chunk_bytes, threads
    )
    with ExitStack() as stack:
        files = [stack.enter_context(closing(InputFile(path, folder))) for path in paths]
        while True:
            try:
                with closing(Chunks(files, reading)) as chunks:
                    return consume(chunks)
            except Reread:
                reading.begin()


class Guesses(NamedTuple):
    """What a pass decided from its cells, and might not have with those of other files too."""

    survey: Survey | None
    spelt: set[str]
    words: Mapping[int, Mapping[str, None]]  # the first labels of the columns of undeclared kind


class Chunks:
    """One pass over the files.

    The chunks agree on names, their order and kinds, and on being sparse; each has its own labels.
    None spans two files. The last of each file, which may have no rows, carries its `Source`.
    """

    def __init__(self, files: list[InputFile], reading: Reading) -> None:
        self._files = files
        self._reading = reading
        self._kinds: dict[str, Kind] = {}  # of every column, once the first chunk is read
        self._labels: dict[int, dict[str, None]] = {}  # of the words that no file declares
        self._told: set[str] = set()  # the columns whose kind the options or the model give
        self._last_kinds: list[Kind] = []  # of the last chunk, as its reader gave it
        self._casts: dict[str, Kind] = {}  # what such a chunk needs
        self._rows = 0
        self._respelt: dict[str, dict[str, str]] = {}  # in the present file, to a model's labels
        self._chunks = self._all()
        # Roughly, the share of the files that the chunks so far stand for.
        self.share_read = 0.0
        # By their number, the files so far whose rows are stored just as their chunks have them.
        self.arrays: dict[int, ArrayFile] = {}

    def __iter__(self) -> Chunks:
        return self

    def __next__(self) -> Dataset:
        return next(self._chunks)

    def close(self) -> None:
        self._chunks.close()

    def guesses(self) -> Guesses:
        return Guesses(self._reading.survey, self._reading.spelt, self._labels)

    def _all(self) -> Generator[Dataset, None, None]:
        for number, file in enumerate(self._files):
            rows_before, self._respelt = self._rows, {}
            if number == 1 and self._reading.survey is None:
                # The first file declares its kinds, and any table that follows is held to them.
                self._reading.kinds = _usable(self._kinds)
            with file.opened() as stream:
                format, chunks = open_format(stream, file, self._reading)
                if file is self._files[-1] and self._refuses_idle_options():
                    refuse_idle_options((own.found for own in self._files), self._reading.options)
                # One chunk is held back, so that a small file is read through before any is used.
                held = self._conformed(next(chunks), format, file)
                if file.array and self._leaves_numbers_alone():
                    self.arrays[number] = file.array
                for chunk in chunks:
                    self.share_read = (number + file.share_read()) / len(self._files)
                    yield held
                    held = self._conformed(chunk, format, file)
                source = Source(file.path, file.sha256(), self._rows - rows_before, file.found)
            if file is self._files[-1]:
                self._conclude()
            self.share_read = (number + 1) / len(self._files)
            yield replace(held, sources=(source._replace(respelt=self._respelt or None),))

    def _refuses_idle_options(self) -> bool:
        options = self._reading.options
        # They may be meant for the test file, so whoever reads that one refuses them.
        if "test" in options.given:
            return False
        return self._reading.expected is None or self._reading.hints.training is not None

    def _leaves_numbers_alone(self) -> bool:
        reading = self._reading
        moved = reading.options.missing or reading.sparse or not reading.in_order
        return not moved and set(self._kinds.values()) == {"numeric"}

    def _conformed(self, chunk: Dataset, format: Format, file: InputFile) -> Dataset:
        """A chunk as every chunk must be. The work by column is kept small, for wide tables."""
        reading = self._reading
        if is_sparse(chunk.values) and not reading.sparse:
            reading.sparse = True
            if self._kinds:
                raise Reread
        elif reading.sparse and not is_sparse(chunk.values):
            from scipy.sparse import csr_array

            chunk = replace(chunk, values=csr_array(chunk.values, dtype=float))
        self._rows += len(chunk)
        if not reading.in_order:
            chunk = _reordered(chunk, reading.names)
        chunk = without_missing(chunk, reading.options.missing, file.found.get("decimal", "."))
        if not self._kinds:
            self._choose_kinds(chunk, format)
        own = list(map(attrgetter("kind"), chunk.attributes))
        if own != self._last_kinds:
            self._last_kinds = own
            pairs = zip(self._kinds.items(), own, strict=True)
            self._casts = {name: kind for (name, kind), found in pairs if kind != found}
            # A column can turn out to be words, as when a whole number is too long for a double.
            untold = self._casts.keys() - self._told
            reading.respell(name for name in untold if self._casts[name] not in WORD_KINDS)
        chunk = recast(chunk, self._casts, file.path)
        if reading.hints.labels and is_hand_typed(file.found):
            respellings = known_spellings(chunk.attributes, reading.hints.labels)
            chunk = respelt(chunk, respellings)
            for name, meant in respellings.items():
                self._respelt.setdefault(name, {}).update(meant)
        for at, labels in self._labels.items():
            if len(labels) <= MOST_LABELS:
                labels.update(dict.fromkeys(chunk.attributes[at].labels[: MOST_LABELS + 1]))
        return chunk

    def _choose_kinds(self, first: Dataset, format: Format) -> None:
        reading = self._reading
        self._told = set(reading.kinds)
        first = recast(first, dict.fromkeys(reading.spelt, "text"))
        for at, (name, kind, labels) in enumerate(first.attributes):
            if name in reading.kinds:
                kind = reading.kinds[name]
            elif kind == "text" and format is not ARFF:
                self._labels[at] = {}
                kind = reading.word_kinds.get(name) or word_kind(labels, len(first))
            self._kinds[name] = kind

    def _conclude(self) -> None:
        reading = self._reading
        if reading.survey:
            reading.survey.conclude()
        kinds = {
            reading.names[at]: word_kind(list(labels), self._rows)
            for at, labels in self._labels.items()
        }
        if any(kind != self._kinds[name] for name, kind in kinds.items()):
            reading.word_kinds = kinds
            raise Reread


def _usable(kinds: Mapping[str, Kind]) -> dict[str, Kind]:
    """Dates are never features, so no file is refused for lacking them."""
    return {name: kind for name, kind in kinds.items() if kind in ("numeric", *WORD_KINDS)}


def refuse_idle_options(found: Iterable[Mapping[str, Any]], options: ColumnOptions) -> None:
    """Refuse the options that apply to none of the files of which this was `found`."""
    used = {own["format"] for own in found}
    formats = [format for format in (ARFF, CSV, *BINARY) if format.name in used]
    taken = {key for format in formats for key in format.options}
    idle = [
        key for key in ("delimiter", "decimal", "header", "encoding", "sheet") if key not in taken
    ]
    names = " or ".join(sorted(format.name for format in formats))
    options.refuse(idle, f"does not apply to {names} files")


def _reordered(chunk: Dataset, names: Sequence[str]) -> Dataset:
    places = {name: at for at, name in enumerate(chunk.names)}
    order = [places[name] for name in names]
    values = chunk.values
    values = values[:, order].sorted_indices() if is_sparse(values) else values.take(order, axis=1)
    return replace(chunk, attributes=tuple(chunk.attributes[at] for at in order), values=values)


def _gather(chunks: Chunks) -> Dataset:
    return concatenate(_while_they_fit(chunks))


def _while_they_fit(chunks: Chunks) -> Iterator[Dataset]:
    size, next_check = 0, _FIRST_MEMORY_CHECK
    for chunk in chunks:
        size += chunk.memory_size
        if size >= next_check:
            # The chunks still to come, and then the one matrix that they are all copied to.
            needed = 2 * size / chunks.share_read - size
            require_memory(needed, "reading the data", "read fewer rows at a time")
            next_check = size * 5 // 4
        yield chunk
