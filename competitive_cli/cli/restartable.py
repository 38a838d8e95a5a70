"""An output that `predict` can write again from its start, when reading restarts."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any, BinaryIO

from competitive_cli.support.errors import InputError
from competitive_cli.support.outputs import is_stream, writing
from competitive_cli.support.temporary import Spool

_COPY_BYTES = 2**20
# The answers for files wait until all the rows are known to be good, unless there are this many.
_MOST_HELD_BYTES = 2**28
_MISREAD = (
    "later rows show that the first were misread, so the answers already written are void; "
    "write to -o FILE, or give --decimal, --encoding or --id"
)


@contextmanager
def restartable_output(
    output: str, hold_back: bool
) -> Iterator[Callable[[], AbstractContextManager[Any]]]:
    """Gives a function that opens the output anew for each attempt at writing it."""
    if not is_stream(output):
        yield partial(writing, output)
        return
    with writing(output) as stream, Spool() as held:
        yield _RepeatableStream(stream, held, _MOST_HELD_BYTES if hold_back else 0).attempt


class _RepeatableStream:
    """A stream that cannot take back what it has sent. A new attempt must repeat that exactly."""

    def __init__(self, stream: BinaryIO, held: Spool, most_held: int) -> None:
        self._stream = stream
        self._held = held
        self._most_held = most_held
        self._sent = 0
        self._sent_hash = hashlib.sha256()

    @contextmanager
    def attempt(self) -> Iterator[_RepeatableStream]:
        self._held.seek(0)
        self._to_repeat, self._repeated_hash = self._sent, hashlib.sha256()
        yield self
        if self._to_repeat:
            raise InputError(_MISREAD)
        self._send()

    def write(self, data: bytes) -> None:
        if self._to_repeat:
            repeated, data = data[: self._to_repeat], data[self._to_repeat :]
            self._repeated_hash.update(repeated)
            self._to_repeat -= len(repeated)
            if not self._to_repeat and self._repeated_hash.digest() != self._sent_hash.digest():
                raise InputError(_MISREAD)
        self._held.write(data)
        if self._sent + self._held.tell() > self._most_held:
            self._send()

    def writelines(self, pieces: Iterable[bytes]) -> None:
        for piece in pieces:
            self.write(piece)

    def _send(self) -> None:
        self._held.truncate()
        self._held.seek(0)
        while data := self._held.read(_COPY_BYTES):
            self._stream.write(data)
            self._sent += len(data)
            self._sent_hash.update(data)
        self._held.seek(0)
        self._stream.flush()
