"""A difference between two outputs, and when two numbers count as the same."""

from __future__ import annotations

import json
import math
from typing import Any, NamedTuple

from competitive_cli.support.json_fields import is_number

_MOST_LETTERS = 100


class Absent:
    """Stands for a value that one of the two outputs does not have."""


class Difference(NamedTuple):
    place: str
    saved: Any
    new: Any

    def describe(self) -> str:
        if self.saved is Absent:
            return f"{self.place}: {_quoted(self.new)} is new"
        if self.new is Absent:
            return f"{self.place}: {_quoted(self.saved)} is gone"
        line = f"{self.place}: {_quoted(self.saved)} -> {_quoted(self.new)}"
        if not (is_number(self.saved) and is_number(self.new)):
            return line
        change = float(self.new) - self.saved
        share = f", {100 * change / abs(self.saved):+.3g}%" if self.saved else ""
        return f"{line} ({change:+.6g}{share})"

    def as_dict(self) -> dict[str, Any]:
        return {key: value for key, value in self._asdict().items() if value is not Absent}


def agree(saved: Any, new: Any, tolerance: float) -> bool:
    if is_number(saved) and is_number(new):
        return math.isclose(saved, new, rel_tol=tolerance)
    return bool(saved == new)


def _quoted(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _MOST_LETTERS else f"{text[:_MOST_LETTERS]}..."
