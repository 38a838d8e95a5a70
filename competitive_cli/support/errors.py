"""The exceptions that blame the input rather than the program."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any


class InputError(ValueError):
    """A file, an option or their combination is wrong; the message is one line."""

    def __init__(self, message: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(message, file, line)
        self.message = message
        self.file = file
        self.line = line

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.file, f"line {self.line}" if self.line else None]))
        return f"{place}: {self.message}" if place else self.message


class MachineError(InputError):
    """A cluster, a disk or a file's writer is at fault, so other options would fare no better."""


class NoEffectError(InputError):
    """An option was given that would change nothing; `key` is its key in `given`.

    Older releases ignored such options, so `check` drops one that a saved report holds.
    """

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key
        # Pickle calls the constructor with these, to bring the error back from a worker.
        self.args = (key, message)


class DriftError(ValueError):
    """Rows differ from those of training. `drift` says how, as in a report."""

    def __init__(self, message: str, drift: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.drift = drift


class ReadingWarning(UserWarning):
    """A file was read in a way that its user may not have meant; the message is one line."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A clause offering the known word nearest to a misspelt one, or nothing."""
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in known}
    nearest = get_close_matches(word.casefold(), by_folded, n=1)
    return f"; did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
