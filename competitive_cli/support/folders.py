"""Which files of a folder are its data, and in what order."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NoReturn

from competitive_cli.support.errors import InputError


def is_folder(path: str, start: str = "") -> bool:
    return path not in ("", "-") and os.path.isdir(os.path.join(start, path))


def is_hidden(name: str) -> bool:
    """Markers, checksums and lock files. A partition's column may begin with an underscore."""
    return name.startswith((".", "~$")) or (name.startswith("_") and "=" not in name)


def walk(folder: str) -> Iterator[tuple[str, list[str]]]:
    """The folder and those within it, each with its files. Links are followed."""
    seen = set()
    for parent, folders, files in os.walk(folder, onerror=_refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = _shown(folders)
        yield parent, [name for name in _shown(files) if _is_file(os.path.join(parent, name))]


def files_in(folder: str) -> list[str]:
    """Their paths from the folder, with / between the names on every system."""
    paths = (os.path.join(parent, name) for parent, names in walk(folder) for name in names)
    return [path[len(os.path.join(folder, "")) :].replace(os.sep, "/") for path in paths]


def _shown(names: list[str]) -> list[str]:
    """In natural order, so that part-2 comes before part-10."""

    def key(name: str) -> tuple[list[int | str], str]:
        pieces = re.split(r"([0-9]+)", name)
        return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)], name

    return sorted((name for name in names if not is_hidden(name)), key=key)


def _is_file(path: str) -> bool:
    """A pipe could wait for ever. A broken link is a lost part, which the reader will name."""
    return os.path.isfile(path) or not os.path.exists(path)


def _refuse(error: OSError) -> NoReturn:
    raise InputError(f"it cannot be read ({error.strerror})", error.filename)
