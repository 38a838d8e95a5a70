"""What a path names: one file, or a folder whose files count as one."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Sequence
from itertools import takewhile

from competitive_cli.data.dataset import Source
from competitive_cli.reading.notations import joint_summary
from competitive_cli.reading.partitions import partitions_of
from competitive_cli.reading.stream import InputFile
from competitive_cli.support.errors import InputError
from competitive_cli.support.folders import files_in, is_folder


class Input:
    """`start` is where a relative path starts, if not in the current folder."""

    def __init__(self, path: str, start: str = "") -> None:
        self.path = path
        # The paths of a folder's files within it; a lone file has none.
        self.parts = _parts(path, os.path.join(start, path)) if is_folder(path, start) else []
        self.files = [
            InputFile(os.path.join(path, part), start, partition)
            for part, partition in zip(self.parts, partitions_of(self.parts), strict=True)
        ] or [InputFile(path, start)]

    def close(self) -> None:
        for file in self.files:
            file.close()

    def source(self, sources: Sequence[Source]) -> Source:
        """Given that of each file. What was found is the first file's, where they differ."""
        if not self.parts:
            return sources[0]
        found = {key: value for each in reversed(sources) for key, value in each.found.items()}
        if notations := joint_summary(each.found.get("notations", {}) for each in sources):
            found["notations"] = notations
        found["file_rows"] = rows = [source.rows for source in sources]
        sha256 = folder_sha256(self.parts, (source.sha256 for source in sources))
        return Source(self.path, sha256, sum(rows), found)


def short_name(path: str, inputs: Sequence[str]) -> str:
    """A file's path from the folder that holds all the inputs, which a move leaves as it is."""
    levels = zip(*(os.path.abspath(each).split(os.sep) for each in inputs), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    names = os.path.abspath(path).split(os.sep)
    return "/".join(names[shared:] or names[-1:])


def folder_sha256(names: Iterable[str], hashes: Iterable[str]) -> str:
    """Of a line for each file, as sha256sum prints it. The names count, since they hold cells."""
    lines = (f"{sha256}  {name}\n" for name, sha256 in zip(names, hashes, strict=True))
    return hashlib.sha256(os.fsencode("".join(lines))).hexdigest()


def _parts(path: str, place: str) -> list[str]:
    # Its files also hold the rows that were since changed or deleted.
    if os.path.isdir(os.path.join(place, "_delta_log")):
        raise InputError("this is a Delta Lake table; export it as plain Parquet", path)
    if not (parts := files_in(place)):
        raise InputError("the folder has no files, other than names that start with _ or .", path)
    return parts
