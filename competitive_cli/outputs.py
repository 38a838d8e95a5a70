"""Files written whole or not at all, and never over an input."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from competitive_cli.errors import InputError


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str]) -> None:
    """Refuse, before any work is done, outputs that could not be written or would lose data."""
    taken = dict.fromkeys(map(_identity, inputs), "an input")
    for path in outputs:
        if path is None or path == "-" or is_stream(path):
            continue
        folder = os.path.dirname(os.path.realpath(path))
        if os.path.isdir(path) or not os.path.basename(path):
            raise InputError("is a folder; name a file to write", path or "''")
        if not os.path.isdir(folder):
            raise InputError("cannot be written: its folder does not exist", path)
        if not os.access(folder, os.W_OK) or (
            os.path.exists(path) and not os.access(path, os.W_OK)
        ):
            raise InputError("cannot be written: permission denied", path)
        if owner := taken.get(_identity(path)):
            raise InputError(f"is also {owner}; write to another file", path)
        taken[_identity(path)] = "another output"


@contextmanager
def writing(path: str | os.PathLike[str] | None) -> Iterator[BinaryIO]:
    """A stream to standard output, or to a file that takes its name only once it is whole."""
    name = "-" if path is None else os.fspath(path)
    try:
        if name == "-":
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif is_stream(name):
            with open(name, "ab") as stream:
                yield stream
        else:
            with _replacing(os.path.realpath(name)) as stream:
                yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        place = "standard output" if name == "-" else name
        raise InputError(f"cannot be written: {error.strerror or error}", place) from None


def write_text(path: str | os.PathLike[str] | None, text: str) -> None:
    with writing(path) as stream:
        stream.write(text.encode("utf-8", "backslashreplace"))


@contextmanager
def _replacing(path: str) -> Iterator[BinaryIO]:
    partial = os.path.join(os.path.dirname(path), f".complearn-{os.urandom(6).hex()}.part")
    try:
        with open(partial, "xb") as stream:
            if os.path.exists(path):
                os.chmod(partial, stat.S_IMODE(os.stat(path).st_mode))
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(partial, path)
    finally:
        with suppress(FileNotFoundError):
            os.remove(partial)


def is_stream(path: str) -> bool:
    """A device, a pipe or an open descriptor, which must be written to and not replaced."""
    special = os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
    return special or path.startswith(("/dev/std", "/dev/fd/"))


def _identity(path: str) -> object:
    try:
        status = os.fstat(0) if path == "-" else os.stat(path)
    except (OSError, ValueError):
        return os.path.normcase(os.path.realpath(path))
    return status.st_dev, status.st_ino
