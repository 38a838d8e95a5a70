"""The differences between two JSON documents."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any

from competitive_cli.checking.differences import Absent, Difference, agree
from competitive_cli.checking.saved import is_report
from competitive_cli.support.json_fields import is_number, member

# The keys from the top of a document to one of its values, with ... for a position in a list.
KeyPath = tuple[Any, ...]

# What a report holds besides results: how it was asked for, which `options` repeats, and remarks
# on figures that are compared themselves. Label spellings are among those: a saved report may
# list those of people's names, which no verdict may quote.
_NOT_RESULTS = {
    ("given",),
    ("options", "test"),
    ("best_command",),
    ("clusters", ..., "description"),
    ("data", "attributes", ..., "reason"),
    ("data", "attributes", ..., "respelt"),
    ("skipped", ..., "reason"),
}
_INPUT_KEYS = ("path", "sha256")
# Beside the size of its attribute, a figure this many tolerances small is a rounded zero.
_ZERO = 1e-6


def compare_documents(
    saved: Any, new: Any, tolerance: float, left_out: Collection[str] = ()
) -> list[Difference]:
    """Keys that `saved` lacks are ignored, so that reports can gain figures. So are the
    options that were `left_out` of the new run."""
    report = is_report(saved)
    zeros = {name: size * tolerance * _ZERO for name, size in _sizes(new).items()} if report else {}

    def walk(saved: Any, new: Any, path: KeyPath, place: list[str]) -> Iterator[Difference]:
        # A model's checksum only restates its other values.
        if saved == new or path == ("checksum",) or (report and path in _NOT_RESULTS):
            return
        if isinstance(saved, dict) and isinstance(new, dict):
            # Input files are not results, and have a comparison of their own.
            is_input = report and isinstance(new.get("sha256"), str)
            for key, value in saved.items():
                if not (is_input and key in _INPUT_KEYS):
                    yield from walk(value, new.get(key, Absent), (*path, key), [*place, key])
        elif isinstance(saved, list) and isinstance(new, list):
            if len(saved) != len(new):
                yield Difference(_place_name([*place, "count"]), len(saved), len(new))
            for at, (before, after) in enumerate(zip(saved, new, strict=False)):
                if before != after:
                    yield from walk(before, after, (*path, ...), _item_place(place, at, before))
        elif not (agree(saved, new, tolerance) or is_excused(saved, new, path)):
            yield Difference(_place_name(place), saved, new)

    def is_excused(saved: Any, new: Any, path: KeyPath) -> bool:
        match path:
            case (*_, "given" | "options", key) if key in left_out:
                return True
            # Between 0 and 1e-17 no relative tolerance would do.
            case ("clusters", _, "attributes", name, _) if name in zeros:
                return all(is_number(each) and abs(each) < zeros[name] for each in (saved, new))
        return False

    return list(walk(saved, new, (), []))


def _item_place(place: list[str], at: int, item: Any) -> list[str]:
    """The place of a list's item: `clusters` becomes `cluster 2`, and `counts` `counts[2]`."""
    name = place[-1] if place else ""
    if name.endswith("s") and isinstance(item, dict):
        return [*place[:-1], f"{name[:-1]} {item.get('name', at)}"]
    return [*place[:-1], f"{name}[{at}]"]


def _place_name(place: list[str]) -> str:
    """Such as `cluster 2, sepallength, mean`, or `classes, counts[0][1]`."""
    if len(place) > 2 and place[1] == "attributes":
        place = [place[0], *place[2:]]
    return ", ".join(place) or "the whole output"


def _sizes(report: Any) -> dict[str, float]:
    """How large each attribute gets in any cluster."""
    sizes: dict[str, float] = {}
    for cluster in member(report, "clusters", list):
        attributes = member(cluster, "attributes", dict)
        for name in attributes:
            figures = filter(is_number, member(attributes, name, dict).values())
            sizes[name] = max([sizes.get(name, 0), *map(abs, figures)])
    return sizes
