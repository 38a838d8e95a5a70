"""Many trainings on one table, ranked."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from competitive_cli.analysis.cluster_statistics import ClusterStatistics
from competitive_cli.analysis.clustering import class_report, quality_figures
from competitive_cli.analysis.ranking import CRITERIA, Run, chosen_criterion, ranked, score_of
from competitive_cli.analysis.report import (
    Report,
    describe_columns,
    options_part,
    report_head,
    with_lists,
)
from competitive_cli.api.reading import read_table
from competitive_cli.api.training import Result, train, train_and_report
from competitive_cli.data.roles import Roles, assign_roles
from competitive_cli.data.table import Table
from competitive_cli.options.clustering import ClusterOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.options.sweeping import (
    Skipped,
    SweepGrid,
    command_line,
    place_of,
    plan_runs,
    require_every_value,
)
from competitive_cli.options.training import TrainingOptions
from competitive_cli.support.errors import InputError, MachineError
from competitive_cli.support.progress import Bar, Progress, part_of
from competitive_cli.training.clustering import train_clusterer
from competitive_cli.training.encoding import text_columns, with_words_counted

_CLASS_FIGURES = ("incorrect", "purity", "adjusted_rand")

# One run of a sweep, with the arguments of `run_trial`. It can be pickled.
Trial = Callable[[Table, Roles, TrainingOptions, str, Progress], Run]


def run_trial(
    table: Table, roles: Roles, options: TrainingOptions, rank_by: str, progress: Progress
) -> Run:
    """Plain figures rather than a model, so that many runs take little room."""
    if not isinstance(options, ClusterOptions):
        report = train_and_report(table, roles, options, progress)[1]
        if report["evaluation"] is None:
            raise InputError("--cv 0 leaves nothing to rank the runs by")
        run = {key: report[key] for key in ("given", "options", "evaluation")}
        return run | {"test": report["data"].get("test")}
    model = train_clusterer(table, roles, options, part_of(progress, 0, 0.9))
    statistics = ClusterStatistics(model, table, part_of(progress, 0.9, 1))
    classes = class_report(statistics)
    return options_part(model.options) | {
        "clusters_in_use": int(np.count_nonzero(statistics.masses)),
        "quality": quality_figures(statistics, with_likelihood=rank_by == "log_likelihood"),
        "classes": classes and {key: classes[key] for key in _CLASS_FIGURES},
    }


class Sweep(NamedTuple):
    grid: SweepGrid
    rank_by: str
    trial: Trial = run_trial


def plan_sweep(
    kind: type[TrainingOptions],
    typed: Mapping[str, Any],
    rank_by: str | None,
    options_of: Callable[[Mapping[str, Any]], TrainingOptions] | None = None,
) -> Sweep:
    """Check all that can be checked without the data."""
    grid = plan_runs(kind, typed, options_of)
    criterion = chosen_criterion(kind.command, rank_by, grid.axes)
    given = {**grid.given, "rank_by": criterion} if rank_by else grid.given
    return Sweep(grid._replace(given=given), criterion)


@contextmanager
def sweep_files(
    paths: Sequence[str],
    sweep: Sweep,
    running: RunOptions,
    bar: Bar,
    with_model: bool = False,
    check: Callable[[Table], None] = lambda table: None,
) -> Iterator[Result]:
    first = sweep.grid.runs[0]
    with read_table(paths, first, running, bar) as table:
        check(table)
        roles = assign_roles(table, first, first.supervised)
        if CRITERIA[first.command][sweep.rank_by].section == "classes" and not roles.class_labels:
            message = f"--rank-by {sweep.rank_by} needs a class with labels; name one with --class"
            raise InputError(message, table.name)
        with bar("Sweeping") as progress:
            report, best = _ranked_report(
                table, roles, sweep, _outcomes(table, roles, sweep, progress)
            )
        model = None
        if with_model:
            # Training is repeatable, so no run has had to keep its model.
            with bar("Training the best") as progress:
                model = train(table, roles, best, progress)
        yield Result(report, table, model)


def _outcomes(
    table: Table, roles: Roles, sweep: Sweep, progress: Progress
) -> Iterator[Run | InputError]:
    """In order: a run on each core, unless that would leave cores idle."""
    runs = sweep.grid.runs
    prepare = partial(_with_words_counted, text_columns(table, roles), runs[0])
    jobs = [partial(_outcome, sweep.trial, roles, options, sweep.rank_by) for options in runs]
    if table.blocks.suits_jobs(len(jobs)):
        yield from table.share(prepare)(jobs, progress)
        return
    table = prepare(table)
    for at, job in enumerate(jobs):
        yield job(
            table, table.blocks.threads, part_of(progress, at / len(jobs), (at + 1) / len(jobs))
        )


def _with_words_counted(texts: list[int], options: TrainingOptions, table: Table) -> Table:
    if not texts:
        return table
    counted = table.blocks.derive(partial(with_words_counted, texts, options), keep=True)
    return replace(table, blocks=counted)


def _outcome(
    trial: Trial,
    roles: Roles,
    options: TrainingOptions,
    rank_by: str,
    table: Table,
    threads: int,
    progress: Progress,
) -> Run | InputError:
    """The run's figures, or why these options cannot be trained."""
    try:
        return trial(table.with_threads(threads), roles, options, rank_by, progress)
    except MachineError:
        raise
    except InputError as error:
        return error


def _ranked_report(
    table: Table, roles: Roles, sweep: Sweep, outcomes: Iterator[Run | InputError]
) -> tuple[Report, TrainingOptions]:
    """The report, and the options of the best run."""
    grid, rank_by, _ = sweep
    kind = type(grid.runs[0])
    criterion = CRITERIA[kind.command][rank_by]
    runs, trained, skipped = [], [], list(grid.skipped)
    data = describe_columns(table, roles)
    for outcome, options in zip(outcomes, grid.runs, strict=True):
        if isinstance(outcome, InputError):
            skipped.append(Skipped(options.given, outcome))
            continue
        # The test file is the same for every run, and is named once.
        if test := outcome.pop("test", None):
            data["test"] = test
        runs.append({"score": score_of(outcome, rank_by, criterion)} | outcome)
        trained.append(options)
    require_every_value(grid, trained, skipped)

    settings, runs = ranked(runs, grid.axes, criterion)
    if runs[0]["score"] is None:
        raise InputError(f"no run has a figure for {rank_by}; choose another with --rank-by")
    best = kind.unchecked(runs[0]["given"])
    report = report_head("sweep") | {
        "algorithm": kind.command,
        "given": with_lists(grid.given),
        "axes": list(grid.axes),
        "rank_by": rank_by,
        "data": data,
        "settings": settings,
        "runs": runs,
        "skipped": [
            {"given": place_of(given, grid.axes), "reason": error.message}
            for given, error in skipped
        ],
        "best_command": command_line(best, [source.path for source in table.sources]),
    }
    return report, best
