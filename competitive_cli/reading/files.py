"""Files in, a `Dataset` out: all at once, or in chunks of bounded size."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import cache, partial
from operator import attrgetter
from typing import Any, TypeVar

from competitive_cli.data.columns import MOST_LABELS, positional_name, word_kind
from competitive_cli.data.dataset import (
    Attribute,
    Dataset,
    Kind,
    Source,
    concatenate,
    with_constants,
)
from competitive_cli.data.labels import is_hand_typed, known_spellings, respell
from competitive_cli.data.selection import FILE_COLUMN
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.reading.context import ReadContext, Restart
from competitive_cli.reading.detect import Format, open_format, refuse_unused_options
from competitive_cli.reading.hints import Hints, usable_kinds
from competitive_cli.reading.inputs import Input, short_name
from competitive_cli.reading.plan import Evidence, Outline, ReadPlan, revise
from competitive_cli.reading.recast import WORD_KINDS, recast, without_missing
from competitive_cli.reading.stream import ArrayFile, InputFile, is_blank
from competitive_cli.support.arrays import is_sparse
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import require_memory

Result = TypeVar("Result")

_FIRST_MEMORY_CHECK = 2**25


def read(
    paths: Sequence[str],
    options: ColumnOptions,
    hints: Hints | None = None,
    threads: int | None = None,
    folder: str = "",
) -> Dataset:
    """The rows of all the files and folders."""
    return read_chunks(paths, options, _gather, hints, threads=threads, folder=folder)


def read_chunks(
    paths: Sequence[str],
    options: ColumnOptions,
    consume: Callable[[Chunks], Result],
    hints: Hints | None = None,
    chunk_bytes: int | None = None,
    threads: int | None = None,
    folder: str = "",
    among: Sequence[str] = (),
) -> Result:
    """What `consume` makes of the files' chunks, each from about `chunk_bytes` of a file.

    Kinds, the decimal mark and the encoding are guessed from the first rows. If later rows
    overturn a guess, the iterator raises `Restart` through `consume`, which is then called again
    from the start; so it must keep nothing from one call to the next. A bad cell may likewise
    show only at the end, but always before the last chunk.

    `among` has all the table's paths, if `paths` are only some of them.
    """
    if not paths:
        raise InputError("no data file is named")
    if list(paths).count("-") > 1:
        raise InputError("standard input can be read only once")
    plan = ReadPlan()
    with ExitStack() as stack:
        inputs = [stack.enter_context(closing(Input(path, folder))) for path in paths]

        def new_pass(plan: ReadPlan) -> Chunks:
            several = len(among or paths) > 1 or len(inputs[0].files) > 1
            context = ReadContext(plan, options, hints, chunk_bytes, threads, several)
            return Chunks(inputs, context, among or paths)

        while True:
            try:
                with closing(new_pass(plan)) as chunks:
                    return consume(chunks)
            except Restart as restart:
                planned, [plan] = len(plan.files), restart.args
            # To start again for each of many files, as for their encoding, would be quadratic.
            if len(plan.files) > planned > 1:
                plan = new_pass(plan).plan_each_file()


class Chunks(Iterator[Dataset]):
    """One pass over the files.

    The chunks agree on names, their order and kinds, and on being sparse; each has its own labels.
    None spans two files. The last of each input, which may have no rows, carries its `Source`.
    """

    def __init__(self, inputs: list[Input], context: ReadContext, paths: Sequence[str]) -> None:
        self._inputs = inputs
        self._paths = paths
        self._context = context
        self._rows = 0
        self._found: list[Mapping[str, Any]] = []  # of each file so far
        # Settled by the first chunk.
        self._sparse = any(file.sparse for file in context.plan.files.values())
        self._kinds: dict[str, Kind] = {}  # of every column
        self._guessed: set[str] = set()  # columns whose kind neither an option nor the model gives
        # By position, the first labels of each column of undeclared words.
        self._labels: dict[int, dict[str, None]] = {}
        self._chunks = self._all_inputs()
        # Roughly, the share of the files that has been read.
        self.share_read = 0.0
        # By their number, the files so far whose rows are stored just as their chunks have them.
        self.arrays: dict[int, ArrayFile] = {}

    def __next__(self) -> Dataset:
        return next(self._chunks)

    def close(self) -> None:
        self._chunks.close()

    def evidence(self) -> Evidence:
        """What the rows so far say about the kinds of the columns."""
        context, kinds = self._context, list(self._kinds.items())
        words = [Attribute(*kinds[at], list(labels)) for at, labels in self._labels.items()]
        return Evidence(context.plan.verbatim, context.cell_counts, Outline(self._rows, words))

    def plan_each_file(self) -> ReadPlan:
        """Spend the pass on the files' own plans. A file that overturns one is reread alone."""
        context = self._context
        # The next pass meets any error again, if it is still one.
        with suppress(InputError):
            for file in (file for data in self._inputs for file in data.files):
                while True:
                    try:
                        deque(self._file_chunks(file, [], {}), 0)
                        break
                    except Restart as restart:
                        [context.plan] = restart.args
        return context.plan

    def _all_inputs(self) -> Generator[Dataset, None, None]:
        context = self._context
        for number, data in enumerate(self._inputs):
            sources: list[Source] = []
            respellings: dict[str, dict[str, str]] = {}
            # One chunk is held back, so that a small file is read through before any is used.
            held = None
            for at, file in enumerate(data.files):
                with closing(self._file_chunks(file, sources, respellings)) as chunks:
                    for chunk in chunks:
                        if held is not None:
                            share = (at + file.share_read()) / len(data.files)
                            self.share_read = (number + share) / len(self._inputs)
                            yield held
                        elif file.array and not data.parts and self._is_as_stored(file.array):
                            self.arrays[number] = file.array
                        held = chunk
            if held is None:
                raise InputError("all the files in the folder are empty", data.path)
            if data is self._inputs[-1]:
                context.require_plan(revise(context.plan, self.evidence()))
            self.share_read = (number + 1) / len(self._inputs)
            source = data.source(sources)._replace(respelt=respellings or None)
            yield replace(held, sources=(source,))

    def _file_chunks(
        self, file: InputFile, sources: list[Source], respellings: dict[str, dict[str, str]]
    ) -> Generator[Dataset, None, None]:
        """Once they end, the file is added to `sources`."""
        context, rows_before = self._context, self._rows
        context.file = file
        if len(self._found) == 1 and context.cell_counts is None:
            # The first file declares its kinds, and any table that follows must have them.
            context.columns = context.columns.with_kinds(usable_kinds(self._kinds))
        with file.opened() as stream:
            chunks: Iterator[Dataset] = iter(())
            # Spark writes a part even for a task that had no rows.
            if file.partition is None or not is_blank(stream):
                format, chunks = open_format(stream, context)
                chunks = self._uniform(chunks, format, respellings)
                self._found.append(file.found)
            if self._found and file is self._inputs[-1].files[-1]:
                self._refuse_unused_options()
            yield from chunks
            found = file.found if "format" in file.found else {}
            sources.append(Source(file.path, file.sha256(), self._rows - rows_before, found))

    def _refuse_unused_options(self) -> None:
        options, hints = self._context.options, self._context.hints
        # They may be meant for the test file, so whoever reads that one refuses them.
        if "test" not in options.given and (hints is None or hints.training is not None):
            refuse_unused_options(self._found, options)

    def _is_as_stored(self, array: ArrayFile) -> bool:
        stored = [(positional_name(at), "numeric") for at in range(array.width)]
        altered = self._context.options.missing or self._sparse or self._context.file_column
        return not altered and list(self._kinds.items()) == stored

    def _uniform(
        self, chunks: Iterator[Dataset], format: Format, respellings: dict[str, dict[str, str]]
    ) -> Iterator[Dataset]:
        """A file's chunks, each like the first of all. Work by column is slow in wide tables."""
        context, file = self._context, self._context.file
        last_attributes, last_kinds = None, None
        file_name = cache(partial(short_name, file.path, self._paths))
        for chunk in chunks:
            chunk = self._with_same_sparsity(chunk)
            if len(self._found) > 1:
                chunk = _reordered(chunk, context.columns.names)
            if file.partition and (names := context.partition_names):
                chunk = file.partition.added_to(chunk, names, context.columns.verbatim)
            chunk = without_missing(chunk, context.options.missing, file.found.get("decimal", "."))
            if not self._kinds:
                self._choose_kinds(chunk, format)
            if chunk.attributes is not last_attributes:
                last_attributes = chunk.attributes
                if (kinds := list(map(attrgetter("kind"), last_attributes))) != last_kinds:
                    last_kinds, casts = kinds, self._casts(kinds)
            chunk = recast(chunk, casts)
            if is_hand_typed(file.found):
                found = known_spellings(chunk.attributes, context.model_labels)
                chunk = respell(chunk, found)
                for name, meant in found.items():
                    respellings.setdefault(name, {}).update(meant)
            self._rows += len(chunk)
            for at, labels in self._labels.items():
                if len(labels) <= MOST_LABELS:
                    labels.update(dict.fromkeys(chunk.attributes[at].labels[: MOST_LABELS + 1]))
            if context.file_column:
                file.found["file_column"] = True
                column = Attribute(FILE_COLUMN, "nominal", [file_name()])
                chunk = with_constants(chunk, [column], 0)
                if context.several:
                    profiled = chunk.metadata._replace(profiled=(FILE_COLUMN,))
                    chunk = replace(chunk, metadata=profiled)
            yield chunk

    def _with_same_sparsity(self, chunk: Dataset) -> Dataset:
        if is_sparse(chunk.values) and not self._sparse:
            if self._kinds:
                self._context.require_file_plan(sparse=True)
            self._sparse = True
        elif self._sparse and not is_sparse(chunk.values):
            from scipy.sparse import csr_array

            return replace(chunk, values=csr_array(chunk.values, dtype=float))
        return chunk

    def _choose_kinds(self, first: Dataset, format: Format) -> None:
        plan, fixed = self._context.plan, self._context.columns.kinds
        profiled = self._context.columns.profiled
        self._guessed = set(first.names) - fixed.keys()
        first = recast(first, dict.fromkeys(plan.verbatim, "text"))
        for at, (name, kind, labels) in enumerate(first.attributes):
            if name in fixed:
                kind = fixed[name]
            elif kind == "text" and (not format.declares_text or name in profiled):
                self._labels[at] = {}
                kind = plan.word_kinds.get(name) or word_kind(labels, len(first))
            self._kinds[name] = kind

    def _casts(self, kinds: list[Kind]) -> dict[str, Kind]:
        """The changes that a chunk of these kinds needs."""
        pairs = zip(self._kinds.items(), kinds, strict=True)
        casts = {name: wanted for (name, wanted), found in pairs if wanted != found}
        # A column can turn out to be words, as when a whole number is too long for a double.
        misjudged = (name for name in self._guessed & casts.keys() if casts[name] not in WORD_KINDS)
        self._context.require_verbatim(misjudged)
        return casts


def _reordered(chunk: Dataset, names: Sequence[str]) -> Dataset:
    if chunk.names == names:
        return chunk
    places = {name: at for at, name in enumerate(chunk.names)}
    order = [places[name] for name in names]
    values = chunk.values
    values = values[:, order].sorted_indices() if is_sparse(values) else values.take(order, axis=1)
    return replace(chunk, attributes=tuple(chunk.attributes[at] for at in order), values=values)


def _gather(chunks: Chunks) -> Dataset:
    return concatenate(_while_they_fit(chunks))


def _while_they_fit(chunks: Chunks) -> Iterator[Dataset]:
    size, next_check = 0, _FIRST_MEMORY_CHECK
    last_attributes, each = None, 0
    for chunk in chunks:
        # Measuring takes a look at every column, and a file's chunks of numbers are of one size.
        if chunk.attributes is not last_attributes:
            last_attributes, each = chunk.attributes, chunk.memory_size
        size += each
        if size >= next_check:
            # The chunks still to come, and then the one matrix that they are all copied to.
            needed = 2 * size / chunks.share_read - size
            require_memory(needed, "reading the data", "read fewer rows at a time")
            next_check = size * 5 // 4
        yield chunk
