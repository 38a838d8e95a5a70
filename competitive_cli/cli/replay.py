"""The command behind a saved report, made ready to run again.

A report supplies only the options that shape a result. Those that write a file or name a
scheduler belong to no class that is built from it, so it cannot ask for them.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from competitive_cli.analysis.inspection import inspection
from competitive_cli.analysis.ranking import chosen_criterion
from competitive_cli.analysis.report import Report
from competitive_cli.api.sweeping import sweep, trial_for
from competitive_cli.api.training import report_on, train_and_report
from competitive_cli.backends import open_table
from competitive_cli.checking.saved import TRAINING, member
from competitive_cli.checking.sweeps import Retrial, SavedRuns
from competitive_cli.checking.verdicts import Replay
from competitive_cli.cli.progress import progress_bar
from competitive_cli.cli.scoring import table_for
from competitive_cli.model.files import load_model
from competitive_cli.options.declare import Options, without_idle_options
from competitive_cli.options.reading import FileOptions, InspectOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.options.sweeping import Plan, plan_runs, spelt, sweepable
from competitive_cli.support.json_fields import Fields

Given = Mapping[str, Any]


def replay_of(report: Report, running: RunOptions) -> Replay:
    saved = Fields(report)
    data = [file.text("path") for file in saved.object("data").objects("files")]
    others = {"sweep": _sweep, "inspect": _inspect}
    replay = others.get(saved.word("command", [*TRAINING, *others]), _training)
    # `complearn report` prints under the name of the command that trained its model.
    return (_report if saved.has("model") else replay)(saved, data, running)


def _replay(
    saved: Fields,
    paths: list[str],
    runs: Callable[[Given], Sequence[Options]],
    run: Callable[[Given], Report],
) -> Replay:
    """`runs` checks the options now, before any file is looked for."""
    given, resolved = saved.object("given").values, member(saved.values, "options", dict)
    tests = _test_files(without_idle_options(runs, given, resolved))
    return Replay(paths + tests, partial(without_idle_options, run, given, resolved))


def _training(saved: Fields, data: list[str], running: RunOptions) -> Replay:
    kind = TRAINING[saved.text("command")]

    def run(given: Given) -> Report:
        options = kind.of(given)
        with open_table(data, options, running) as table, progress_bar("Training") as progress:
            return train_and_report(table, options, progress)[1]

    return _replay(saved, data, lambda given: [kind.of(given)], run)


def _sweep(saved: Fields, data: list[str], running: RunOptions) -> Replay:
    kind, fields = TRAINING[saved.word("algorithm", TRAINING)], saved.object("given")
    criterion = fields.text("rank_by") if fields.has("rank_by") else None
    saved_runs = SavedRuns(kind, saved.values)

    def planned(given: Given) -> tuple[Plan, str]:
        typed = {key: value for key, value in given.items() if key != "rank_by"}
        for key in typed.keys() & sweepable(kind):
            values = typed[key] if isinstance(typed[key], list) else [typed[key]]
            fields.require(values, key, "one or more values")
            typed[key] = list(map(spelt, values))
        plan = plan_runs(kind, typed, saved_runs.options_of)
        return plan, chosen_criterion(kind.command, criterion, plan.axes)

    def run(given: Given) -> Report:
        plan, rank_by = planned(given)
        with open_table(data, plan.runs[0], running) as table, progress_bar("Sweeping") as progress:
            trial = Retrial(trial_for(table, plan, rank_by), saved_runs)
            return sweep(table, plan, trial, progress)[0] | {"given": given}

    return _replay(saved, data, lambda given: planned(given)[0].runs, run)


def _inspect(saved: Fields, data: list[str], running: RunOptions) -> Replay:
    def run(given: Given) -> Report:
        options = InspectOptions.of(given)
        with open_table(data, options, running) as table:
            return inspection(table, options)

    return _replay(saved, data, lambda given: [InspectOptions.of(given)], run)


def _report(saved: Fields, data: list[str], running: RunOptions) -> Replay:
    used = saved.object("model")
    path = used.text("path")

    def run(given: Given) -> Report:
        model, sha256 = load_model(path)
        values = {**FileOptions.of(given).given, **running.given}
        with table_for(model, data, values) as table, progress_bar("Measuring") as progress:
            return report_on(model, table, progress) | {"model": used.values | {"sha256": sha256}}

    return _replay(used, [*data, path], lambda given: [FileOptions.of(given)], run)


def _test_files(runs: Sequence[Options]) -> list[str]:
    return list(dict.fromkeys(run.given["test"] for run in runs if "test" in run.given))
