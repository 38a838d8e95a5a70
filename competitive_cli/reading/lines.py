"""A stream as text, in batches that end where a record does."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple

import numpy as np

from competitive_cli.data.columns import require_width
from competitive_cli.reading.context import ReadContext
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import MAX_CELL_BYTES

_BLOCK = 2**16
# The last batch holds at least this much, so that a table's footer is seen whole.
TAIL = 2**12


class Lines(NamedTuple):
    """A batch of whole records."""

    data: bytes
    line: int  # the number of the first
    line_count: int
    last: bool


class TextReader:
    """UTF-8 with every line ended by a line feed, whatever the file has."""

    def __init__(self, stream: IO[bytes], context: ReadContext) -> None:
        self.stream = stream
        self.context = context
        self.fixed_encoding = context.options.encoding or context.file_plan.encoding
        self.encoding = codecs.lookup(self.fixed_encoding or "utf-8").name
        self.decoder = codecs.getincrementaldecoder(self.encoding)()
        self.line = 1
        self.ended = False
        self.buffer = b""
        self.last_byte = b""
        self.end_line: int | None = None  # the first that is not wanted

    def peek(self, size: int) -> bytes:
        """All that is buffered: more than `size` bytes, unless the text has `ended`."""
        while len(self.buffer) <= size and not self.ended:
            self.buffer += self._read(max(size + 1 - len(self.buffer), _BLOCK))
        if self.end_line and self.buffer.count(b"\n") >= (wanted := self.end_line - self.line):
            rest = self.buffer.split(b"\n", wanted)[-1]
            self.buffer, self.ended = self.buffer[: len(self.buffer) - len(rest)], True
        return self.buffer

    def take(self, size: int) -> Lines:
        data, self.buffer = self.buffer[:size], self.buffer[size:]
        lines = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
        self.line += lines
        return Lines(data, self.line - lines, lines, self.ended and not self.buffer)

    def skip_to(self, line: int) -> None:
        """Drop the lines above this one, as far as there are any."""
        while self.line < line and (data := self.peek(0)):
            rest = data.split(b"\n", line - self.line)[-1]
            self.take(len(data) - len(rest))
            self.buffer = rest if self.line == line else b""

    def unread(self, data: bytes, line: int) -> None:
        self.buffer, self.line = data + self.buffer, line

    def batches(
        self,
        size: int,
        whole: Callable[[bytes, int], int],
        split: Callable[[str], Iterator[str]],
    ) -> Iterator[Lines]:
        """Batches of about `size` bytes, of which there is at least one.

        `whole` measures the complete records within a length. `split` gives the cells of an
        unfinished one, so that a record past the limits is refused before it is all in memory.
        """
        while True:
            reach = size
            while len(self.peek(reach + TAIL)) > reach + TAIL:
                if length := whole(self.buffer, reach):
                    break
                if reach > MAX_CELL_BYTES:
                    cells = split(self.buffer[:reach].decode(errors="ignore"))
                    for count, cell in enumerate(cells, 1):
                        require_width(count // 2, self.line)
                        require_cell_size(cell, self.line)
                reach *= 2
            else:
                yield self.take(len(self.buffer))
                return
            yield self.take(length)

    def _read(self, size: int) -> bytes:
        raw = self.stream.read(size)
        self.ended = not raw
        data = self._as_utf8(raw)
        if not self.last_byte:
            data = data.removeprefix(codecs.BOM_UTF8)
        if data:
            split_line_end = self.last_byte == b"\r" and data.startswith(b"\n")
            self.last_byte = data[-1:]
            data = data[split_line_end:]
        if b"\r" in data:
            data = _without_returns(data)
        return data + b"\n" if self.ended and self.last_byte not in b"\r\n" else data

    def _as_utf8(self, raw: bytes) -> bytes:
        if self.encoding == "utf-8" and raw.isascii() and not self.decoder.getstate()[0]:
            return raw
        try:
            return self._with_example(self.decoder.decode(raw, final=not raw)).encode()
        except UnicodeError as error:
            data, bad = getattr(error, "object", b""), getattr(error, "start", 0)
        if not self.fixed_encoding:
            encoding = _guess_encoding(data[: bad + 8], self.context.training_options.encoding)
            self.context.require_file_plan(encoding=encoding)
        line = self.line + self.buffer.count(b"\n") + data[:bad].count(b"\n")
        known = self.context.options.encoding or "UTF-8, UTF-16 or Windows-1252"
        raise InputError(f"the text is not {known}; name its encoding with --encoding", line=line)

    def _with_example(self, text: str) -> str:
        """Keep a word to show the user, if the encoding is only a guess: any bytes pass for it."""
        found, context = self.context.file.found, self.context
        named = context.options.encoding or context.training_options.encoding
        if self.encoding == "cp1252" and not (named or text.isascii() or "guessed_word" in found):
            words = re.findall(r"\w{0,20}[^\0-\x7f](?:\w|[^\0-\x7f]){0,20}", text)
            found["guessed_word"] = max(words, key=lambda word: any(map(str.isalpha, word)))
        return text


def _guess_encoding(data: bytes, in_training: str | None) -> str | None:
    """Unless the text is Unicode, it is taken to be in the encoding of the model's files."""
    from bs4.dammit import UnicodeDammit

    # Latin-1 takes any bytes: it is there to say that the others do not fit.
    found = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"]).original_encoding
    if in_training and not (found or "").startswith("utf"):
        return in_training
    return None if found == "latin-1" else found


def _without_returns(data: bytes) -> bytes:
    # Where each return has its line feed, deleting them is several times quicker than replacing.
    text = np.frombuffer(data, np.uint8)
    if data.endswith(b"\r") or ((text[:-1] == ord("\r")) & (text[1:] != ord("\n"))).any():
        return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.replace(b"\r", b"")


def require_cell_size(cell: str, line: int) -> None:
    if len(cell) > MAX_CELL_BYTES // 4 and len(cell.encode()) > MAX_CELL_BYTES + 2:
        limit = f"{MAX_CELL_BYTES >> 20} MB"
        message = f"a cell holds more than {limit}, which is the limit; is a quote left open?"
        raise InputError(message, line=line)


def excerpt(cell: str) -> str:
    """A cell as a message quotes it."""
    return repr(cell if len(cell) <= 40 else cell[:37] + "...")
