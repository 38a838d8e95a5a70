"""The clusters side by side with all rows, in the figures that a manager reads."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from competitive_cli.analysis.classes import telling_label
from competitive_cli.analysis.report import Report
from competitive_cli.data.dataset import number_text
from competitive_cli.model.clusterer import cluster_title
from competitive_cli.render.layouts.shared import has_attribute_table, is_trained
from competitive_cli.render.sections import Label, ReportTable, Section, counted, number, percent

Cell = dict[str, Any]  # an attribute's figures in a cluster, or overall

# With more clusters, the table is shown only for the sake of --profile.
_MOST_CLUSTERS = 25
_MOST_FEATURE_LINES = 40
_MOST_FEATURE_LABELS, _MOST_PROFILE_LABELS = 5, 50
# A share stands out by this much, or by less if it is doubled or halved.
_LEAST_GAP, _LEAST_GAP_IF_DOUBLED = 0.15, 0.05
_NOTABLE_GAPS = 0.05
_ARROWS = {1: "↑ ", -1: "↓ ", 0: ""}


class Line(NamedTuple):
    """The values and marks are those of all rows, and then of each cluster."""

    title: str
    style: Literal["number", "share"]
    values: Sequence[Any]  # None where there is none
    marks: Sequence[int]  # 1 where a cluster stands out as high, -1 as low

    @property
    def decimals(self) -> int:
        """Enough for three digits of the largest number, and to tell the numbers apart."""
        known = [value for value in self.values if value]
        if all(float(value).is_integer() for value in known):
            return 0
        spread = 20 * (max(known) / 2 - min(known) / 2)
        size = min(filter(None, [max(map(abs, known)), spread]))
        return max(0, 2 - math.floor(math.log10(size)))


def titles(report: Report) -> list[str]:
    return [cluster_title(cluster["id"], cluster.get("name")) for cluster in report["clusters"]]


def size_lines(report: Report) -> list[Line]:
    sizes = [cluster["size"] for cluster in report["clusters"]]
    masses = [cluster.get("weight", cluster["size"]) for cluster in report["clusters"]]
    total = sum(masses)
    return [
        _unmarked("Rows", "number", [sum(sizes), *sizes]),
        _unmarked("Share", "share", [1, *(mass / total for mass in masses)]),
    ]


def profile_lines(report: Report) -> list[Line]:
    """Of the class and the columns of --profile."""
    lines: list[Line] = []
    sizes = [group["size"] for group in (report["overall"], *report["clusters"])]
    for name, cells in _cells(report, features=False):
        gaps = [
            cell["missing"] / size if size else None
            for cell, size in zip(cells, sizes, strict=True)
        ]
        if gaps[0] != 1:
            lines += (
                _share_lines(name, cells, _MOST_PROFILE_LABELS)
                if _has_labels(cells[0])
                else _amount_lines(name, cells)
            )
        if any((share or 0) >= _NOTABLE_GAPS for share in gaps):
            marks = [_share_mark(share, gaps[0] or 0) for share in gaps]
            lines.append(Line(f"{name}, missing", "share", gaps, marks))
    return lines


def _amount_lines(name: str, cells: list[Cell]) -> list[Line]:
    lines, sums = (
        [_median_line(name, cells), _mean_line(name, cells)],
        [cell["sum"] or 0 for cell in cells],
    )
    if sums[0] and min(sums) >= 0:
        lines.append(
            _unmarked(f"{name}, share of total", "share", [each / sums[0] for each in sums])
        )
    return lines


def feature_lines(report: Report, most_labels: int = _MOST_FEATURE_LABELS) -> list[Line]:
    lines: list[Line] = []
    for name, cells in _cells(report, features=True) if has_attribute_table(report) else ():
        if _has_labels(cells[0]):
            lines += _share_lines(name, cells, most_labels)
        else:
            # Where most rows have one value, the medians show nothing.
            telling = len({cell["median"] for cell in cells} - {None}) > 1
            lines.append((_median_line if telling else _mean_line)(name, cells))
    return lines


def legend(report: Report) -> str:
    estimated = "" if report["overall"]["exact_medians"] else " Medians are from a sample of rows."
    return (
        "Arrows mark a median in the top or bottom third of all rows, and a percentage far from "
        f"that of all rows.{estimated}"
    )


def segments_section(report: Report) -> Iterator[Section]:
    asked = any(column["role"] == "profile" for column in report["data"]["attributes"])
    if "overall" not in report or not (asked or len(report["clusters"]) <= _MOST_CLUSTERS):
        return
    profiled, features = (
        profile_lines(report),
        [] if is_wide_field(report) else feature_lines(report),
    )
    if not (profiled or features):
        return
    ranked = sorted(range(len(features)), key=lambda at: -sum(map(abs, features[at].marks)))
    shown = [features[at] for at in sorted(ranked[:_MOST_FEATURE_LINES])]
    rows = list(map(_row, size_lines(report)))
    for heading, lines in ("Profile", profiled), ("Trained on", shown):
        rows += [[heading], *(_row(line, "  ") for line in lines)] if lines else []
    parts: list[str | ReportTable] = [ReportTable([["Cluster", "All", *titles(report)]], rows)]
    parts.append(legend(report))
    if more := len(features) - len(shown):
        parts.append(f"Less stands out in the {counted(more, 'line')} not shown.")
    yield Section("Clusters side by side", parts)


def is_wide_field(report: Report) -> bool:
    """Whether the features are more cells of a field than a table could usefully list."""
    data = report["data"]
    return "field" in data and sum(map(is_trained, data["attributes"])) > _MOST_FEATURE_LINES


def shares_sections(report: Report) -> Iterator[Section]:
    """How the rows of each file, and of each season, are shared among the clusters."""
    for key in "file", "season":
        if not (groups := report.get(f"by_{key}")):
            continue
        parts: list[str | ReportTable] = []
        for title, values, text in ("Rows", "counts", number), ("Share", "shares", percent):
            lines = [[Label(group[key]), *map(text, group[values])] for group in groups]
            head = [f"{title} in cluster", *titles(report)]
            parts.append(ReportTable([head], lines, shaded=values == "counts"))
        yield Section(f"Clusters by {key}", parts)


def rate_range(report: Report) -> Iterator[str]:
    """For a class of two labels, how far the clusters differ in it."""
    if len(report["classes"]["labels"]) != 2 or "class_profile" not in report:
        return
    name, cells = next(_cells(report, features=False))
    title, _, (overall, *shares), _ = _share_lines(name, cells, 1)[0]
    known = [(share, at) for at, share in enumerate(shares) if share is not None]
    low, high = (
        f"{percent(share)} in cluster {titles(report)[at]}"
        for share, at in (min(known), max(known))
    )
    if len(known) > 1:
        yield f"{title} runs from {low} to {high}, against {percent(overall)} overall."


def _cells(report: Report, features: bool) -> Iterator[tuple[str, list[Cell]]]:
    """Each column's figures for all rows, and then for each cluster."""
    groups = [report["overall"], *report["clusters"]]
    columns = report["data"]["attributes"]
    # The class comes first.
    for column in sorted(columns, key=lambda column: column["role"] != "class"):
        name, profile = column["name"], report.get("class_profile")
        if is_trained(column) != features:
            continue
        if name in groups[0]["attributes"]:
            yield name, [group["attributes"][name] for group in groups]
        elif column["role"] == "class" and profile:
            yield name, [profile["overall"], *profile["clusters"]]


def _has_labels(overall: Cell) -> bool:
    return "counts" in overall or overall["two_values"]


def _unmarked(title: str, style: Literal["number", "share"], values: Sequence[Any]) -> Line:
    return Line(title, style, values, [0] * len(values))


def _mean_line(name: str, cells: list[Cell]) -> Line:
    return _unmarked(f"{name}, mean", "number", [cell["mean"] for cell in cells])


def _median_line(name: str, cells: list[Cell]) -> Line:
    medians, (lower, upper) = [cell["median"] for cell in cells], cells[0]["terciles"]

    def mark(median: float | None) -> int:
        if median is None or medians[0] in (median, None):
            return 0
        return int(median >= upper) if median > medians[0] else -int(median <= lower)

    return Line(f"{name}, median", "number", medians, list(map(mark, medians)))


def _share_lines(name: str, cells: list[Cell], most: int) -> list[Line]:
    """The commonest labels. Of two, the one that says yes, or else the rarer."""
    counts = [cell["counts"] if "counts" in cell else _two_counts(cell, cells[0]) for cell in cells]
    used = [label for label, count in counts[0].items() if count]
    labels = sorted(used, key=lambda label: -counts[0][label])
    if len(labels) == 2:
        labels = [telling_label({label: counts[0][label] for label in used})]
    totals = [sum(each.values()) for each in counts]

    def line(title: str, among: Sequence[str]) -> Line:
        parts = (sum(each.get(label, 0) for label in among) for each in counts)
        shares = [
            part / total if total else None for part, total in zip(parts, totals, strict=True)
        ]
        return Line(title, "share", shares, [_share_mark(each, shares[0] or 0) for each in shares])

    lines = [line(f"{name} = {label}", [label]) for label in sorted(labels[:most], key=_natural)]
    if rest := labels[most:]:
        lines.append(line(f"{name}, {counted(len(rest), 'other label')}", rest))
    return lines


def _natural(label: str) -> list[Any]:
    """An order that is the same from month to month, with 9 before 10."""
    parts = re.split("([0-9]+)", label.casefold())
    return [(len(part), part) if at % 2 else (0, part) for at, part in enumerate(parts)]


def _two_counts(cell: Cell, overall: Cell) -> dict[str, float]:
    """The shares of a column's two numbers, from their mean."""
    if cell["mean"] is None:
        return {}
    low, high = overall["min"], overall["max"]
    share = min(1, max(0, (cell["mean"] / 2 - low / 2) / (high / 2 - low / 2)))
    return {number_text(low): 1 - share, number_text(high): share}


def _share_mark(share: float | None, overall: float) -> int:
    if share is None:
        return 0
    doubled = max(share, overall) >= 2 * min(share, overall)
    far = abs(share - overall) >= (_LEAST_GAP_IF_DOUBLED if doubled else _LEAST_GAP)
    return far * (1 if share > overall else -1)


def _row(line: Line, indent: str = "") -> list[str]:
    places = line.decimals

    def text(value: float | None, mark: int) -> str:
        if value is None or line.style == "share":
            return _ARROWS[mark] + percent(value)
        plain = places < 8 and abs(value) < 1e15
        return _ARROWS[mark] + (f"{value + 0:,.{places}f}" if plain else f"{value:.4g}")

    return [indent + line.title, *map(text, line.values, line.marks)]
