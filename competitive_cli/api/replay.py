"""The command behind a saved report, made ready to run again.

A report supplies only the options that shape a result. Those that write a file or name a
scheduler belong to no class that is built from it, so it cannot ask for them.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, NamedTuple

from competitive_cli.analysis.ranking import Run
from competitive_cli.analysis.report import Report, with_lists
from competitive_cli.api.reporting import inspect_files, report_on_files
from competitive_cli.api.sweeping import Sweep, plan_sweep, run_trial, sweep_files
from competitive_cli.api.training import Result, train_on_files
from competitive_cli.data.roles import Roles
from competitive_cli.data.table import Table
from competitive_cli.options.commands import TRAINING_OPTIONS
from competitive_cli.options.declare import without_unused_options
from competitive_cli.options.reading import FileOptions, InspectOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.options.sweeping import sweepable, value_text
from competitive_cli.options.training import TrainingOptions
from competitive_cli.support.json_fields import Fields, member
from competitive_cli.support.progress import Bar, Progress

Given = Mapping[str, Any]
# The options of a saved sweep's runs as they were resolved, by those that each was given.
SavedRuns = Mapping[frozenset[tuple[str, Any]], Given]


class Replay(NamedTuple):
    """A saved report's command, ready to run again."""

    paths: list[str]  # every file that it will read, as typed
    run: Callable[[], Report]


def replay_of(report: Report, running: RunOptions, bar: Bar) -> Replay:
    saved = Fields(report)
    data = [file.text("path") for file in saved.object("data").objects("files")]
    command = saved.word("command", [*TRAINING_OPTIONS, "sweep", "inspect"])
    parse, job = _parser_and_job(saved, command)
    models = []
    if saved.has("model"):
        saved = saved.object("model")
        models.append(saved.text("path"))

    def run(given: Given) -> Report:
        with job(data, parse(given), running, bar) as result:
            return result.report | ({"given": given} if command == "sweep" else {})

    # The options are checked now, before any file is looked for.
    given, resolved = saved.object("given").values, member(saved.values, "options", dict)
    parsed = without_unused_options(parse, given, resolved)
    options = parsed.grid.runs[0] if isinstance(parsed, Sweep) else parsed
    others = filter(None, map(options.given.get, ("test", "start")))
    return Replay([*data, *models, *others], partial(without_unused_options, run, given, resolved))


def _parser_and_job(
    saved: Fields, command: str
) -> tuple[Callable[[Given], Any], Callable[..., AbstractContextManager[Result]]]:
    """What makes the command's options of those that were given, and what runs it."""
    # `complearn report` prints under the name of the command that trained its model.
    if saved.has("model"):
        return FileOptions.of, partial(report_on_files, saved.object("model").text("path"))
    if command == "sweep":
        return _sweep_parser(saved), sweep_files
    if command == "inspect":
        return InspectOptions.of, inspect_files
    return TRAINING_OPTIONS[command].of, train_on_files


def _sweep_parser(saved: Fields) -> Callable[[Given], Sweep]:
    kind = TRAINING_OPTIONS[saved.word("algorithm", TRAINING_OPTIONS)]
    fields = saved.object("given")
    rank_by = fields.text("rank_by") if fields.has("rank_by") else None
    saved_runs = {
        _key(kind.unchecked(member(run, "given", dict))): member(run, "options", dict)
        for run in member(saved.values, "runs", list)
    }

    def options_of(given: Given) -> TrainingOptions:
        """A combination that the saved sweep skipped is skipped again."""
        options = kind.unchecked(given)
        return options if _key(options) in saved_runs else kind.of(given)

    def parse(given: Given) -> Sweep:
        typed = {key: value for key, value in given.items() if key != "rank_by"}
        for key in typed.keys() & sweepable(kind):
            values = typed[key] if isinstance(typed[key], list) else [typed[key]]
            fields.require(values, key, "one or more values")
            typed[key] = list(map(value_text, values))
        sweep = plan_sweep(kind, typed, rank_by, options_of)
        return sweep._replace(trial=partial(_rerun_trial, saved_runs))

    return parse


def _rerun_trial(
    saved_runs: SavedRuns,
    table: Table,
    roles: Roles,
    options: TrainingOptions,
    rank_by: str,
    progress: Progress,
) -> Run:
    """A saved run is made again even if one of its options is now refused as having no effect."""
    if (resolved := saved_runs.get(_key(options))) is None:
        return run_trial(table, roles, options, rank_by, progress)

    def attempt(given: Given) -> Run:
        return run_trial(table, roles, options.of(given), rank_by, progress)

    run = without_unused_options(attempt, options.given, resolved)
    # The run keeps its place on the axes.
    dropped = {key: resolved.get(key) for key in options.given.keys() - run["given"].keys()}
    return run | {"given": with_lists(options.given), "options": run["options"] | dropped}


def _key(options: TrainingOptions) -> frozenset[tuple[str, Any]]:
    return frozenset(options.given.items())
