"""The transitions between the clusters of rows in time order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from competitive_cli.analysis.report import Report
from competitive_cli.render.layouts.segments import titles
from competitive_cli.render.sections import Label, ReportTable, Section, counted, percent

_MOST_IN_MATRIX = 25
_MOST_FOLLOWERS = 3


def transitions_section(report: Report) -> Iterator[Section]:
    names = titles(report)
    followers: list[Counter[int]] = [Counter() for _ in names]
    for each in report["transitions"]:
        followers[each["from"]][each["to"]] = each["count"]
    left = [(at, after, after.total()) for at, after in enumerate(followers) if after]
    steps, stays = sum(total for *_, total in left), sum(after[at] for at, after, _ in left)
    line = f"In {counted(steps, 'step')} from a row to the next, "
    line += f"{percent(stays / steps)} stay in their cluster."

    if len(names) <= _MOST_IN_MATRIX:
        rows = [
            [Label(names[at]), percent(after[at] / total)]
            + [str(after[other]) for other in range(len(names))]
            for at, after, total in left
        ]
        table = ReportTable([["From \\ to", "Stays", *names]], rows)
    else:
        rows = []
        for at, after, total in left:
            others = [(other, count) for other, count in after.most_common() if other != at]
            nexts = (f"{names[other]} ({count})" for other, count in others[:_MOST_FOLLOWERS])
            rows.append([names[at], str(total), percent(after[at] / total), ", ".join(nexts)])
        table = ReportTable([["Cluster", "Steps", "Stays", "Goes most to"]], rows, text_columns=[3])
    yield Section("Transitions", [line, table])
