"""What moved between two JSON documents."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from competitive_cli.checking.differences import Absent, Difference, agree, is_number
from competitive_cli.checking.saved import is_report
from competitive_cli.support.json_fields import member

KeyPath = tuple[str | int, ...]  # from the top of a document to one of its values

# What a report holds besides results, with ... for any position: how it was asked for, which
# `options` repeats, and remarks on figures that are compared themselves. Spellings are among
# those: a saved report may list those of people's names, which no verdict may quote.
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
    """Keys that `saved` lacks are passed over, so that reports can gain figures. So are the
    options that were `left_out` of the new run."""
    report = is_report(saved)
    zeros = {name: size * tolerance * _ZERO for name, size in _sizes(new).items()} if report else {}
    return [
        Difference(_place(path, saved), before, after)
        for path, before, after in _unequal(saved, new, (), report)
        if not agree(before, after, tolerance)
        and not _both_zero(path, before, after, zeros)
        and not (path[-2:-1] in (("given",), ("options",)) and path[-1] in left_out)
    ]


def _unequal(
    saved: Any, new: Any, path: KeyPath, report: bool
) -> Iterator[tuple[KeyPath, Any, Any]]:
    if saved == new:
        return
    if report and tuple(... if isinstance(step, int) else step for step in path) in _NOT_RESULTS:
        return
    if isinstance(saved, dict) and isinstance(new, dict):
        # Inputs are told apart from results, and have a comparison of their own.
        names_input = report and isinstance(new.get("sha256"), str)
        for key, value in saved.items():
            if not (names_input and key in _INPUT_KEYS):
                yield from _unequal(value, new.get(key, Absent), (*path, key), report)
    elif isinstance(saved, list) and isinstance(new, list):
        if len(saved) != len(new):
            yield (*path, "count"), len(saved), len(new)
        for at, members in enumerate(zip(saved, new, strict=False)):
            yield from _unequal(*members, (*path, at), report)
    else:
        yield path, saved, new


def _sizes(report: Any) -> dict[str, float]:
    """How large each attribute gets in any cluster."""
    sizes: dict[str, float] = {}
    for cluster in member(report, "clusters", list):
        attributes = member(cluster, "attributes", dict)
        for name in attributes:
            figures = filter(is_number, member(attributes, name, dict).values())
            sizes[name] = max([sizes.get(name, 0), *map(abs, figures)])
    return sizes


def _both_zero(path: KeyPath, saved: Any, new: Any, zeros: Mapping[Any, float]) -> bool:
    """Between 0 and 1e-17 no relative tolerance would do."""
    match path:
        case ("clusters", _, "attributes", name, _) if name in zeros:
            return all(is_number(figure) and abs(figure) < zeros[name] for figure in (saved, new))
    return False


def _place(path: KeyPath, document: Any) -> str:
    """Such as `cluster 2, sepallength, mean`, or `classes, counts[0][1]`."""
    words: list[str] = []
    for step in path:
        if isinstance(step, str):
            words.append(step)
            # The last step may be a list's count.
            document = document[step] if isinstance(document, dict) else None
            continue
        document = document[step]
        if words and words[-1].endswith("s") and isinstance(document, dict):
            words[-1] = f"{words[-1][:-1]} {document.get('name', step)}"
        else:
            words.append(f"{words.pop() if words else ''}[{step}]")
    if len(words) > 2 and words[1] == "attributes":
        del words[1]
    return ", ".join(words) or "the whole output"
