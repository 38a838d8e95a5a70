"""A file's bytes, unpacked, from wherever they come and as often as they are needed."""

from __future__ import annotations

import hashlib
import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from typing import IO, Any, NamedTuple

import numpy as np

from competitive_cli.reading.partitions import Partition
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError, MachineError, NoEffectError, suggestion
from competitive_cli.support.outputs import is_stream

# Text could begin with BZh, so the level and the mark of a block, or of the end, must follow.
_BZIP2 = tuple(b"BZh%d%b" % (n, end) for n in range(1, 10) for end in (b"1AY&SY", b"\x17rE8P\x90"))
_PACKERS = {
    (b"\x1f\x8b",): ("gzip", "gzip"),
    _BZIP2: ("bzip2", "bz2"),
    (b"\xfd7zXZ\0",): ("xz", "lzma"),
}
_ZIP = b"PK\x03\x04"
_BLOCK = 2**20
_STAMP = ("st_ino", "st_size", "st_mtime_ns", "st_ctime_ns")


class ArrayFile(NamedTuple):
    """A plain file of numbers, whose rows can be read again and so need no copy on disk."""

    path: str
    place: str
    stamp: tuple[int, ...]
    start: int
    width: int
    dtype: np.dtype

    def rows(self, first: int, count: int) -> Array:
        cells = np.empty((count, self.width), self.dtype)
        with suppress(FileNotFoundError), open(self.place, "rb") as file:
            file.seek(self.start + first * cells.strides[0])
            file.readinto(cells.view(np.uint8).data)
            if _stamp(file) == self.stamp:
                return cells
        raise changed_meanwhile(self.path)


class InputFile:
    """One file. A pipe is copied to a nameless temporary file as it is read."""

    def __init__(self, path: str, folder: str = "", partition: Partition | None = None) -> None:
        self.path = path
        self.partition = partition  # if it was found in a folder, rather than named
        self._on_worker = bool(folder)  # whether another process was given the path
        self.place = os.path.join(folder, path)
        self.found: dict[str, Any] = {}  # in this pass: the format, the encoding and so on
        self.stamp: tuple[int, ...] | None = None  # of a regular file, when it was opened
        self.array: ArrayFile | None = None  # if its format's reader finds it to be one

        self._hash = hashlib.sha256()
        self._hashed = 0
        self._position = 0
        self._pipe: IO[bytes] | None = None
        self._store: IO[bytes] | None = None
        self._pipe_resources = ExitStack()
        self._watched: int | None = None  # the descriptor of a regular file
        self._first_status: os.stat_result | None = None

    def close(self) -> None:
        self._pipe_resources.close()

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        """The unpacked bytes. Errors raised while it is open get its path, so readers need not."""
        self.found = {}
        try:
            with ExitStack() as stack:
                if self._pipe is None:
                    self._open(stack)
                yield self._unpacked(io.BufferedReader(_Cursor(self)), stack)
        except InputError as error:
            if error.file or isinstance(error, NoEffectError):
                raise
            raise InputError(error.message, self.path, error.line) from None
        except FileNotFoundError:
            raise InputError(f"there is no such file{self._similar_name()}", self.path) from None
        except _read_errors() as error:
            cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
            packing = self.found.get("compression")
            what = f"the {packing} file is damaged or cut short" if packing else "it cannot be read"
            raise InputError(f"{what} ({cause})", self.path) from None

    def _open(self, stack: ExitStack) -> None:
        if self._on_worker:
            require_plain_file(self.path, self.place)
        if self.path == "-" and (sys.stdin is None or sys.stdin.isatty()):
            raise InputError("nothing is piped in; name a file, or pipe one to -")
        if self.path != "-" and stat.S_ISREG(os.stat(self.place).st_mode):
            self._store = stack.enter_context(open(self.place, "rb"))  # noqa: SIM115
            self._watch(self._store.fileno())
            self.stamp = _stamp(self._store)
            return
        from competitive_cli.support.temporary import Spool

        keep = self._pipe_resources.enter_context
        self._pipe = sys.stdin.buffer if self.path == "-" else keep(open(self.place, "rb"))  # noqa: SIM115
        self._store = keep(Spool())
        # Standard input may be a file, or in Python no descriptor at all.
        with suppress(io.UnsupportedOperation):
            self._watch(self._pipe.fileno())

    def _watch(self, descriptor: int) -> None:
        status = os.fstat(descriptor)
        self._watched = descriptor if stat.S_ISREG(status.st_mode) else None
        self._first_status = self._first_status or status

    def _require_unchanged(self) -> None:
        """Since the first pass began, or the rows and their hash would be of several versions."""
        if self._watched is None or (before := self._first_status) is None:
            return
        now = os.fstat(self._watched)
        # A file that has only lost its name to a new one is still whole, though its ctime moves.
        compared = _STAMP if now.st_nlink >= before.st_nlink else _STAMP[:-1]
        if any(getattr(now, field) != getattr(before, field) for field in compared):
            raise changed_meanwhile(self.path)

    def _similar_name(self) -> str:
        folder, name = os.path.split(self.place)
        return suggestion(name, os.listdir(folder or ".")) if os.path.isdir(folder or ".") else ""

    def _unpacked(self, stored: IO[bytes], stack: ExitStack) -> IO[bytes]:
        start = peek(stored, 10)
        for magic, (name, module) in _PACKERS.items():
            if start.startswith(magic):
                self.found["compression"] = name
                return stack.enter_context(import_module(module).open(stored, "rb"))
        if start.startswith(_ZIP):
            import zipfile

            self.found["compression"] = "zip"
            archive = stack.enter_context(zipfile.ZipFile(stored))
            members = [
                member
                for member in archive.infolist()
                if not member.is_dir() and not member.filename.startswith("__MACOSX/")
            ]
            if len(members) == 1 and members[0].flag_bits & 1:
                raise InputError("the archive has a password; unpack it first")
            if len(members) == 1:
                return stack.enter_context(archive.open(members[0]))
            del self.found["compression"]
            stored.seek(0)
        return stored

    def read_at(self, position: int, size: int) -> bytes:
        """Stored bytes, which are hashed the first time that they go by in order."""
        assert self._store is not None
        while self._pipe and self._hashed < position + size:
            if not (more := self._pipe.read1(_BLOCK)):  # type: ignore[attr-defined]
                break
            self._store.seek(self._hashed)
            self._store.write(more)
            self._add_to_hash(more)
        self._store.seek(position)
        data = self._store.read(size)
        self._require_unchanged()
        if position <= self._hashed < position + len(data):
            self._add_to_hash(memoryview(data)[self._hashed - position :])
        self._position = position + len(data)
        return data

    def _add_to_hash(self, data: bytes | memoryview) -> None:
        self._hash.update(data)
        self._hashed += len(data)

    def size(self) -> int:
        """As stored. A pipe is read to its end."""
        assert self._store is not None
        if self._pipe:
            self.sha256()
        return self._store.seek(0, os.SEEK_END)

    def share_read(self) -> float:
        """How far the reader has come; the length of a pipe is unknown."""
        return 1.0 if self._pipe else self._position / max(self.size(), 1)

    def sha256(self) -> str:
        while self.read_at(self._hashed, _BLOCK):
            pass
        return self._hash.hexdigest()


class _Cursor(io.RawIOBase):
    """One pass's seekable stream of the stored bytes."""

    def __init__(self, file: InputFile) -> None:
        self.file = file
        self.position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if whence != os.SEEK_SET:
            offset += self.position if whence == os.SEEK_CUR else self.file.size()
        if offset < 0:
            raise OSError("it ends too soon")
        self.position = offset
        return offset

    def readinto(self, buffer: Any) -> int:
        data = self.file.read_at(self.position, len(buffer))
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)


def require_plain_file(path: str, place: str) -> None:
    if path == "-" or is_stream(place):
        raise InputError(
            "Dask's workers cannot read standard input or a pipe; "
            "save it to a file that they all see, or leave out --scheduler",
            path,
        )


def _stamp(file: IO[bytes]) -> tuple[int, ...]:
    """What changes whenever a file is written to or replaced."""
    status = os.fstat(file.fileno())
    return tuple(getattr(status, field) for field in _STAMP)


def changed_meanwhile(path: str) -> InputError:
    return MachineError("the file changed while it was in use; run again once it is finished", path)


def peek(stream: IO[bytes], size: int) -> bytes:
    """The first bytes of a stream, which is left at its start."""
    start = stream.read(size)
    stream.seek(0)
    return start


def is_blank(stream: IO[bytes]) -> bool:
    """Whether a stream holds nothing, or no more than the end of a line."""
    return peek(stream, 3) in (b"", b"\n", b"\r\n")


def _read_errors() -> tuple[type[Exception], ...]:
    import lzma
    import zipfile
    import zlib

    return (OSError, EOFError, NotImplementedError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
