"""What a model tells the reader about new data."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from competitive_cli.data.dataset import Kind
from competitive_cli.options.reading import FileOptions


class Hints(NamedTuple):
    """With hints, a column that has no kind here is ignored, and its bad cells are no error."""

    kinds: Mapping[str, Kind]
    # Every column of training, with its labels. A hand-typed file's spellings are matched to them.
    labels: Mapping[str, Sequence[str]] = {}
    # How the training files were read, which settles what a new file leaves open.
    training: FileOptions | None = None
