"""What each column is for: a feature, the class, a row's name, or nothing."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

Role = Literal["feature", "class", "id", "unused"]


class Roles(NamedTuple):
    by_name: Mapping[str, Role]  # every column, in the file's order
    reasons: Mapping[str, str]  # why a column is not a feature, as a clause
    # The class's labels; empty if there is no class, or it is a measurement.
    class_labels: Sequence[str] = ()
    bag_of_words: bool = False

    def named(self, role: Role) -> list[str]:
        return [name for name, own in self.by_name.items() if own == role]

    @property
    def class_name(self) -> str | None:
        return next(iter(self.named("class")), None)
