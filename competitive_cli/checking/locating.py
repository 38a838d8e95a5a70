"""Finding the files that a saved report was made from, and no others.

A report may come from anyone, as in a pull request, and its verdict quotes the data. So a path
that leads out of the folders that the user chose is followed only to the very file that was saved.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from competitive_cli.checking.saved import USE_AGAINST
from competitive_cli.reading.inputs import folder_sha256
from competitive_cli.support.errors import InputError
from competitive_cli.support.folders import files_in, is_folder, walk


class Location(NamedTuple):
    folder: str  # that the paths start from
    changed: list[str]  # the files there that are not as they were saved
    ambiguity: str | None = None  # why another folder may be the one


def locate(hashes: Mapping[str, str | None], saved: str, named: Sequence[str]) -> Location:
    """Of the folders that the user `named`, the current one and the saved file's, the one whose
    files are most like those saved. `hashes` has each path as typed, and its SHA-256 if known."""
    paths = list(hashes)
    _require_files(paths, saved)
    chosen = [*named, "", os.path.dirname(saved)]
    cached_sha256 = cache(_sha256_of)

    def sha256(folder: str, path: str) -> str:
        return cached_sha256(os.path.realpath(os.path.join(folder, path)))

    def forbidden(folder: str, path: str) -> bool:
        try:
            if _is_within(os.path.join(folder, path), chosen):
                return False
            return hashes[path] is None or hashes[path] != sha256(folder, path)
        except InputError:
            # The error would name a file that may be private.
            return True

    locations, refused = [], []
    for folder in _folders_holding(paths, chosen, saved):
        if outside := [os.path.join(folder, path) for path in paths if forbidden(folder, path)]:
            refused += outside
            continue
        changed = [path for path in paths if hashes[path] not in (None, sha256(folder, path))]
        locations.append(Location(folder, [os.path.join(folder, path) for path in changed]))
        if not changed and None not in hashes.values():
            break
    if not locations:
        raise InputError(
            f"{refused[0]} lies outside the current folder and the saved file's, and the report "
            "does not hold its SHA-256; if it is the data, name its folder with --data",
            saved,
        )

    best = min(locations, key=lambda location: len(location.changed))
    if best.folder in named:
        return best
    for other in locations:
        unlike = [path for path in paths if sha256(best.folder, path) != sha256(other.folder, path)]
        if unlike and len(other.changed) == len(best.changed):
            either = " or ".join(os.path.join(each.folder, unlike[0]) for each in (best, other))
            ambiguity = f"its data may be {either}; name the right folder with --data"
            return best._replace(ambiguity=ambiguity)
    return best


def _require_files(paths: list[str], saved: str) -> None:
    if not paths or "-" in paths:
        origin = "standard input" if paths else "Python"
        raise InputError(f"its data came from {origin}; {USE_AGAINST}", saved)
    # On Windows, only to look for \\host\share would contact that host.
    if any(len(os.path.splitdrive(path)[0]) > 2 for path in paths):
        raise InputError(f"its data is on another computer; {USE_AGAINST}", saved)


def _folders_holding(paths: list[str], folders: list[str], saved: str) -> list[str]:
    absent = {folder: [path for path in paths if not _is_data(path, folder)] for folder in folders}
    if fewest := min(absent.values(), key=len):
        raise InputError(
            f"there is no file {fewest[0]} from the current folder or from the saved file's; "
            "run check where the report was made, or name that folder with --data",
            saved,
        )
    return [folder for folder in absent if not absent[folder]]


def _is_data(path: str, folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, path)) or is_folder(path, folder)


def _is_within(path: str, folders: list[str]) -> bool:
    """With all that it holds, once links are followed: one can be committed beside the report."""
    roots = [Path(folder).resolve() for folder in folders]
    return all(
        any(map(Path(os.path.realpath(each)).is_relative_to, roots)) for each in _contents(path)
    )


def _contents(path: str) -> Iterator[str]:
    yield path
    for parent, names in walk(path) if is_folder(path) else ():
        yield parent
        yield from (os.path.join(parent, name) for name in names)


def _sha256_of(path: str) -> str:
    if is_folder(path):
        names = files_in(path)
        return folder_sha256(names, (_sha256_of(os.path.join(path, name)) for name in names))
    digest = hashlib.sha256()
    try:
        with open(path, "rb") as file:
            while block := file.read(2**20):
                digest.update(block)
    except OSError as error:
        raise InputError(f"it cannot be read ({error.strerror})", path) from None
    return digest.hexdigest()
