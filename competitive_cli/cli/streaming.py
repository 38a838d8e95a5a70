"""`predict` a chunk at a time, so that memory is bounded and a pipe is answered as it flows."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import chain, islice
from typing import Any, BinaryIO

from competitive_cli.analysis.assignments import Assigned, Assigner, Assignments
from competitive_cli.cli.progress import reading_bar
from competitive_cli.data.dataset import Attribute, Dataset
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.reading.files import Chunks, read_chunks
from competitive_cli.reading.hints import Hints
from competitive_cli.render.rows import write_rows
from competitive_cli.support.errors import InputError
from competitive_cli.support.outputs import is_stream, writing
from competitive_cli.support.progress import Progress
from competitive_cli.support.temporary import Spool
from competitive_cli.support.threads import all_cores, in_order

_FILE_CHUNK_BYTES = 2**20
_PIPE_CHUNK_BYTES = 2**16
_CHUNK_BYTES_PER_COLUMN = 2**9
_MOST_CHUNK_BYTES = 2**24
# Threads read ahead, so the first chunks of a pipe go without them.
_PROMPT_CHUNKS = 16
# The answers for files wait until all the rows are known to be good, unless there are this many.
_MOST_HELD_BYTES = 2**28


def stream_answers(
    paths: Sequence[str],
    options: ColumnOptions,
    running: RunOptions,
    hints: Hints,
    assigner_for: Callable[[Sequence[Attribute]], Assigner],
    output: str,
    form: str,
) -> list[str]:
    """Write the answers, and return the notes on them."""
    live = any(map(is_stream, paths))
    usual = _PIPE_CHUNK_BYTES if live else _FILE_CHUNK_BYTES
    size = min(max(usual, _CHUNK_BYTES_PER_COLUMN * len(hints.kinds)), _MOST_CHUNK_BYTES)

    with _attempts(output, live) as attempt, reading_bar("Assigning rows") as progress:

        def answer(chunks: Chunks) -> list[str]:
            first = next(chunks)
            numbered = _numbered(first, chunks, progress)
            work = partial(_assigned, assigner_for(first.attributes))
            prompt = map(work, islice(numbered, _PROMPT_CHUNKS if live else 1))
            rest = in_order(work, numbered, running.threads or all_cores())
            assignments = Assignments(chain(prompt, rest))
            with attempt() as stream:
                write_rows(assignments, form, stream)
            return assignments.notes()

        return read_chunks(paths, options, answer, hints, size, 1 if live else running.threads)
    return []  # the reader stopped early


def _numbered(first: Dataset, chunks: Chunks, progress: Progress) -> Iterator[tuple[Dataset, int]]:
    rows = 0
    for chunk in chain([first], chunks):
        yield chunk, rows
        rows += len(chunk)
        progress(chunks.share_read)


def _assigned(assigner: Assigner, numbered: tuple[Dataset, int]) -> Assigned:
    return assigner(*numbered)


@contextmanager
def _attempts(output: str, live: bool) -> Iterator[Callable[[], AbstractContextManager[Any]]]:
    """A way to write the output from its start, which is needed again whenever reading restarts."""
    if not is_stream(output):
        yield partial(writing, output)
        return
    with writing(output) as stream, Spool() as held:
        yield _Outlet(stream, held, 0 if live else _MOST_HELD_BYTES).attempt


class _Outlet:
    """A stream that cannot take back what it has sent. A new attempt must repeat that exactly."""

    def __init__(self, stream: BinaryIO, held: Spool, most_held: int) -> None:
        self._stream = stream
        self._held = held
        self._most_held = most_held
        self._sent = 0
        self._sent_hash = hashlib.sha256()

    @contextmanager
    def attempt(self) -> Iterator[_Outlet]:
        self._held.seek(0)
        self._to_repeat, self._repeated_hash = self._sent, hashlib.sha256()
        yield self
        if self._to_repeat:
            raise _overturned()
        self._send()

    def write(self, data: bytes) -> None:
        if self._to_repeat:
            repeated, data = data[: self._to_repeat], data[self._to_repeat :]
            self._repeated_hash.update(repeated)
            self._to_repeat -= len(repeated)
            if not self._to_repeat and self._repeated_hash.digest() != self._sent_hash.digest():
                raise _overturned()
        self._held.write(data)
        if self._sent + self._held.tell() > self._most_held:
            self._send()

    def writelines(self, pieces: Iterable[bytes]) -> None:
        for piece in pieces:
            self.write(piece)

    def _send(self) -> None:
        self._held.truncate()
        self._held.seek(0)
        while data := self._held.read(_FILE_CHUNK_BYTES):
            self._stream.write(data)
            self._sent += len(data)
            self._sent_hash.update(data)
        self._held.seek(0)
        self._stream.flush()


def _overturned() -> InputError:
    return InputError(
        "later rows show that the first were misread, so the answers already written are void; "
        "write to -o FILE, or give --decimal, --encoding or --id"
    )
