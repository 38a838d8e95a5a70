"""The layout of a `sweep` report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from competitive_cli.analysis.ranking import CRITERIA, SPACE_OPTIONS, Run, spread_of
from competitive_cli.analysis.report import Report
from competitive_cli.options.declare import flag
from competitive_cli.options.sweeping import place_of, value_text
from competitive_cli.render.layouts.shared import data_lines
from competitive_cli.render.sections import ReportTable, Section, Verbatim, counted, listed, number

# Shown beside the criterion, where a run has them.
_ALSO_SHOWN = ("silhouette", "quantization_error", "adjusted_rand", "accuracy", "balanced_accuracy")
_SPREAD = {"std": "std. dev.", "min": "min", "max": "max"}


def sections(report: Report) -> list[Section]:
    return [section for part in (_summary, _settings, _skipped, _best) for section in part(report)]


def records(report: Report) -> list[list[Any]]:
    """A row for each run, best first."""
    axes, names = report["axes"], list(CRITERIA[report["algorithm"]])
    rows: list[list[Any]] = [["rank", *axes, *names]]
    for rank, run in enumerate(report["runs"], 1):
        place = map(value_text, place_of(run["given"], axes).values())
        rows.append([rank, *place, *(_figure(report, run, name) for name in names)])
    return rows


def best_setting(report: Report) -> str:
    """The best run's value of each option that varied, such as "clusters 3, seed 2"."""
    place = place_of(report["runs"][0]["given"], report["axes"])
    return ", ".join(f"{flag(key)[2:]} {value_text(value)}" for key, value in place.items())


def _figure(report: Report, run: Run, name: str) -> Any:
    return (run[CRITERIA[report["algorithm"]][name].section] or {}).get(name)


def _summary(report: Report) -> Iterator[Section]:
    criterion = CRITERIA[report["algorithm"]][report["rank_by"]]
    lines = list(data_lines(report["data"]))
    for key in report["axes"]:
        lines.append(
            f"{flag(key)}: {listed([value_text(value) for value in report['given'][key]])}"
        )
    direction = "higher" if criterion.higher_wins else "lower"
    lines.append(f"Ranked by: {report['rank_by']} ({direction} is better)")
    if report["rank_by"] == "silhouette" and set(SPACE_OPTIONS) & set(report["axes"]):
        lines.append("Each run's silhouette is measured with its own scale and distance.")
    yield Section(f"Sweep of {report['algorithm']}: {counted(len(report['runs']), 'run')}", lines)


def _settings(report: Report) -> Iterator[Section]:
    settings, criteria = report["settings"], CRITERIA[report["algorithm"]]
    members: list[list[Run]] = [[] for _ in settings]
    for run in report["runs"]:
        members[run["setting"]].append(run)
    spaces_differ = bool(set(SPACE_OPTIONS) & set(report["axes"]))
    also_shown = [
        name
        for name in _ALSO_SHOWN
        if name in criteria and name != report["rank_by"]
        if _figure(report, report["runs"][0], name) is not None
        if not (spaces_differ and criteria[name].is_distance)
    ]
    spread = _SPREAD if "seed" in report["axes"] else {}
    head = [
        "Rank",
        *(flag(key)[2:] for key in settings[0]["given"]),
        criteria[report["rank_by"]].title,
        *spread.values(),
        *(criteria[name].title for name in also_shown),
    ]
    rows = []
    for rank, (setting, runs) in enumerate(zip(settings, members, strict=True), 1):
        figures = [setting[key] for key in ("mean", *spread)]
        for name in also_shown:
            figures.append(spread_of([_figure(report, run, name) for run in runs])["mean"])
        rows.append([str(rank), *map(value_text, setting["given"].values()), *map(number, figures)])
    parts: list[str | ReportTable] = []
    if spread:
        seeds = counted(len(report["given"]["seed"]), "seed")
        parts.append(f"Means over {seeds}, with the spread of the first figure.")
    yield Section("Settings", [*parts, ReportTable([head], rows)])


def _skipped(report: Report) -> Iterator[Section]:
    if reasons := Counter(skipped["reason"] for skipped in report["skipped"]):
        lines = [f"{counted(count, 'run')}: {reason}" for reason, count in reasons.items()]
        yield Section("Skipped", lines)


def _best(report: Report) -> Iterator[Section]:
    best = report["runs"][0]
    title = CRITERIA[report["algorithm"]][report["rank_by"]].title
    setting = f"setting {best['setting'] + 1}"
    if values := best_setting(report):
        setting += f" ({values})"
    line = f"{title} {number(best['score'])}, with {setting}. To repeat it:"
    yield Section("Best run", [line, Verbatim(report["best_command"])])
