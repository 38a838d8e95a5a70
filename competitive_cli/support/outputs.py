"""Files written whole or not at all, and never over an input; and the standard streams."""

from __future__ import annotations

import errno
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from competitive_cli.support.errors import InputError
from competitive_cli.support.folders import is_folder, is_hidden, walk

_WINDOWS = sys.platform == "win32"
_STDIN, _STDOUT, _STDERR = range(3)
_MOST_LINKS = 40


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str]) -> None:
    """Refuse, before any work is done, outputs that could not be written or would lose data.

    Standard output counts as whatever the shell has pointed it at.
    """
    sources: set[str | int] = set()
    folders = {}  # each that holds data, and the input that it is part of
    for source in dict.fromkeys(inputs):
        sources.add(_STDIN if source == "-" else source)
        for parent, names in walk(source) if is_folder(source) else ():
            sources.update(os.path.join(parent, name) for name in names)
            folders[_identity(parent)] = source
    # A service has one socket for its input and its output alike, and loses nothing by that.
    taken = {_identity(each): "an input" for each in sources if not stat.S_ISSOCK(_mode(each))}
    for path in outputs:
        if path is None:
            continue
        if not is_stream(path):
            _require_writable(path)
        target = _STDOUT if path == "-" else path
        # A terminal or the null device can take any number of outputs.
        if stat.S_ISCHR(_mode(target)):
            continue
        if owner := taken.get(identity := _identity(target)):
            raise InputError(f"is also {owner}; write to another file", _display_name(path))
        parent, name = os.path.split(os.path.realpath(path))
        if path != "-" and not is_hidden(name) and (data := folders.get(_identity(parent))):
            remedy = "write it elsewhere, or start its name with _"
            raise InputError(f"would become part of the data in {data}; {remedy}", path)
        taken[identity] = "standard output" if path == "-" else "another output"


def _require_writable(path: str) -> None:
    folder = os.path.dirname(os.path.realpath(path))
    if os.path.isdir(path) or not os.path.basename(path):
        raise InputError("is a folder; name a file to write", path or "''")
    if not os.path.isdir(folder):
        raise InputError("cannot be written: its folder does not exist", path)
    if not os.access(folder, os.W_OK) or (os.path.exists(path) and not os.access(path, os.W_OK)):
        raise InputError("cannot be written: permission denied", path)


@contextmanager
def writing(path: str | os.PathLike[str] | None) -> Iterator[BinaryIO]:
    """A stream to standard output, or to a file that takes its name only once it is whole.

    A reader that stops early, as `head` does, ends this output and no other.
    """
    name = "-" if path is None else os.fspath(path)
    try:
        if name == "-":
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif (descriptor := _standard_descriptor(name)) or is_stream(name):
            # The descriptor itself shares its position with whoever writes to it next.
            with open(descriptor or name, "ab", closefd=not descriptor) as stream:
                yield stream
        else:
            with _replacing(os.path.realpath(name)) as stream:
                yield stream
    except OSError as error:
        if not (is_closed_pipe(error) and is_stream(name)):
            cause = error.strerror or error
            raise InputError(f"cannot be written: {cause}", _display_name(name)) from None


def write_text(path: str | os.PathLike[str] | None, text: str) -> None:
    with writing(path) as stream:
        stream.write(text.encode("utf-8", "backslashreplace"))


def print_notes(notes: Iterable[str]) -> None:
    """Print each note on a line of standard error, unless that cannot be written."""
    for note in notes:
        line = "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in note)
        with suppress(OSError):
            print(f"complearn: {line}", file=sys.stderr, flush=True)


def is_closed_pipe(error: OSError) -> bool:
    # Windows has one code for a closed pipe and for a bad name, and only the second has a name.
    invalid = error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (_WINDOWS and invalid)


@contextmanager
def _replacing(path: str) -> Iterator[BinaryIO]:
    partial = os.path.join(os.path.dirname(path), f".complearn-{os.urandom(6).hex()}.part")
    try:
        with open(partial, "xb") as stream:
            if os.path.exists(path):
                _copy_access(path, partial)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(partial, path)
    finally:
        with suppress(FileNotFoundError):
            os.remove(partial)


def _copy_access(old: str, new: str) -> None:
    """The mode and access list, and as much of the group and owner as this user may give."""
    from shutil import copystat

    copystat(old, new)
    if sys.platform != "win32":
        status = os.stat(old)
        for owners in (-1, status.st_gid), (status.st_uid, -1):
            with suppress(OSError):
                os.chown(new, *owners)


def is_stream(path: str) -> bool:
    """A device, a pipe or an open descriptor: its bytes pass once, and it cannot be replaced."""
    mode = _mode(path)
    special = bool(mode) and not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))
    return path == "-" or special or _leads_to_descriptor(path)


def is_terminal(path: str) -> bool:
    if path == "-":
        return sys.stdout.isatty()
    if not stat.S_ISCHR(_mode(path)):
        return False
    with suppress(OSError), open(path, "wb") as device:
        return device.isatty()
    return False


def is_same_output(one: str, other: str) -> bool:
    return one == other or ("-" not in (one, other) and _identity(one) == _identity(other))


def _leads_to_descriptor(path: str) -> bool:
    """Link by link, since the last one leads on to the file that the descriptor has open."""
    for _ in range(_MOST_LINKS):
        folder = os.path.realpath(os.path.dirname(path))
        if folder == "/dev/fd" or (folder.startswith("/proc/") and folder.endswith("/fd")):
            return True
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return False


def _standard_descriptor(path: str) -> int | None:
    """Standard output or error, if that is this very file."""
    candidates = (_STDOUT, _STDERR) if stat.S_ISREG(_mode(path)) else ()
    return next((each for each in candidates if _identity(each) == _identity(path)), None)


def _mode(target: str | int) -> int:
    try:
        return os.stat(target).st_mode
    except (OSError, ValueError):
        return 0


def _identity(target: str | int) -> object:
    """A key that is the same for every path or descriptor of one file."""
    with suppress(OSError, ValueError):
        status = os.stat(target)
        # Windows numbers no pipe.
        if status.st_ino:
            return status.st_dev, status.st_ino
    return target if isinstance(target, int) else os.path.normcase(os.path.realpath(target))


def _display_name(path: str) -> str:
    return "standard output" if path == "-" else path
