"""A model's answer for each row: of a table, or of files as they are read."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, starmap
from typing import TypeVar

from competitive_cli.analysis.assignments import Assigned, Assigner, Assignments
from competitive_cli.analysis.doubts import file_doubts
from competitive_cli.api.reading import read_for, warn
from competitive_cli.core.classifier.decision import Decision
from competitive_cli.core.rows import Rows
from competitive_cli.core.tally import errors_in
from competitive_cli.data.classes import label_settings
from competitive_cli.data.dataset import Attribute, Dataset
from competitive_cli.data.selection import ColumnFinder
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.model.classifier import Classifier
from competitive_cli.model.conform import reading_like
from competitive_cli.options.predicting import DecisionOptions
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.reading.files import Chunks, read_chunks
from competitive_cli.support.errors import InputError
from competitive_cli.support.outputs import is_stream
from competitive_cli.support.progress import Bar, Progress, no_bar
from competitive_cli.support.threads import all_cores, in_order

Answer = TypeVar("Answer")

_FILE_CHUNK_BYTES = 2**20
_PIPE_CHUNK_BYTES = 2**16
_CHUNK_BYTES_PER_COLUMN = 2**9
_MOST_CHUNK_BYTES = 2**24
# Threads read ahead, so the first chunks of a pipe go without them.
_PROMPT_CHUNKS = 16


def decision_for(model: Model, options: DecisionOptions) -> Decision | None:
    """None if the options leave the answers as they are."""
    if not isinstance(model, Classifier):
        options.refuse(options.given, "is for a classifier, and this model is a clustering")
    if not options.given:
        return None
    thresholds = label_settings(options.threshold, model.roles.class_labels, "--threshold")
    return Decision(thresholds, options.reject or 0.0, options.probabilities)


def assign(
    model: Model,
    table: Table,
    with_columns: bool = False,
    bar: Bar = no_bar,
    watch: bool = False,
    decision: Decision | None = None,
) -> Assignments:
    """The rows that `predict` writes, made as they are iterated."""
    return Assignments(
        _assign_blocks(Assigner(model, (), with_columns, watch, decision), table, bar)
    )


def map_encoded(model: Model, table: Table, answer: Callable[[Rows], Answer]) -> Iterator[Answer]:
    """A picklable `answer` for each encoded block; for an empty one if the table has no rows."""
    return _each_block(table, partial(_answer_encoded, model, answer))


def quantization_error(model: Model, table: Table) -> float:
    """The mean distance from a row to its winner."""
    table.require_usable_weights()
    blocks = table.blocks.derive(model.encoding.rows)
    errors = blocks.total(partial(errors_in, model.search)) if len(table) else None
    if errors is None or not errors.weight.any():
        raise InputError("no row has both a known value and a weight above 0")
    return errors.mean_distance


def predict_files(
    model: Model,
    paths: Sequence[str],
    typed: ColumnOptions,
    with_columns: bool,
    running: RunOptions,
    write: Callable[[Assignments], Answer],
    bar: Bar,
    decision: Decision | None = None,
) -> Answer:
    """A chunk at a time, so that memory is bounded and a pipe is answered as it flows.

    `write` is called again from the start whenever the files have to be read again.
    """

    def assigner_for(attributes: Sequence[Attribute]) -> Assigner:
        model.encoding.columns_in(attributes, paths[0])
        names = [attribute.name for attribute in attributes]
        ids = ColumnFinder(names, paths[0]).names_of(typed.id, "--id")
        return Assigner(model, ids, with_columns, watch=True, decision=decision)

    if running.scheduler:
        with read_for(model, paths, typed, running, bar, measuring=False) as table:
            return write(Assignments(_assign_blocks(assigner_for(table.attributes), table, bar)))

    options, hints = reading_like(model.options, model.roles, model.encoding.features, typed)
    live = any(map(is_stream, paths))
    least = _PIPE_CHUNK_BYTES if live else _FILE_CHUNK_BYTES
    size = min(max(least, _CHUNK_BYTES_PER_COLUMN * len(hints.kinds)), _MOST_CHUNK_BYTES)
    with bar("Assigning rows", may_wait=True) as progress:

        def answer(chunks: Chunks) -> Answer:
            first = next(chunks)
            assigner = assigner_for(first.attributes)
            numbered = _with_first_rows(first, chunks, progress)
            prompt = starmap(assigner, islice(numbered, _PROMPT_CHUNKS if live else 1))
            rest = in_order(lambda pair: assigner(*pair), numbered, running.threads or all_cores())
            return write(Assignments(chain(prompt, rest)))

        return read_chunks(paths, options, answer, hints, size, 1 if live else running.threads)


def _each_block(table: Table, work: Callable[[Dataset, int], Answer]) -> Iterator[Answer]:
    return table.blocks.each(work) if len(table) else iter([work(table.head, 0)])


def _answer_encoded(
    model: Model, answer: Callable[[Rows], Answer], block: Dataset, first_row: int
) -> Answer:
    return answer(model.encoding.rows(block))


def _assign_blocks(assigner: Assigner, table: Table, bar: Bar) -> Iterator[Assigned]:
    done = 0
    with bar("Assigning rows") as progress:
        for block in _each_block(table, assigner):
            yield block
            done += len(block.rows)
            progress(done / max(1, len(table)))


def _with_first_rows(
    first: Dataset, chunks: Chunks, progress: Progress
) -> Iterator[tuple[Dataset, int]]:
    rows = 0
    for chunk in chain([first], chunks):
        warn(file_doubts(chunk.sources))
        yield chunk, rows
        rows += len(chunk)
        progress(chunks.share_read)
