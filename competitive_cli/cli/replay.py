"""The command behind a saved report, made ready to run again.

A report supplies only the options that shape a result. Those that write a file or name a
scheduler belong to no class that is built from it, so it cannot ask for them.
"""

from __future__ import annotations

from collections.abc import Sequence

from competitive_cli.analysis.inspection import inspection
from competitive_cli.analysis.ranking import chosen_criterion
from competitive_cli.analysis.report import Report
from competitive_cli.backends import open_table
from competitive_cli.checking.verdicts import Replay
from competitive_cli.cli.progress import progress_bar
from competitive_cli.cli.scoring import table_for
from competitive_cli.jobs import report_on, train_and_report
from competitive_cli.modelfile import load_model
from competitive_cli.modelfile.fields import Fields
from competitive_cli.options.classifying import ClassifyOptions
from competitive_cli.options.clustering import LvqOptions, SomOptions
from competitive_cli.options.reading import FileOptions, InspectOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.options.sweeping import plan_runs, spelt, sweepable
from competitive_cli.options.training import TrainingOptions
from competitive_cli.sweep import sweep, trial_for

_TRAINING: dict[str, type[TrainingOptions]] = {
    kind.command: kind for kind in (SomOptions, LvqOptions, ClassifyOptions)
}


def replay_of(report: Report, running: RunOptions) -> Replay:
    saved = Fields(report)
    data = [file.text("path") for file in saved.object("data").objects("files")]
    others = {"sweep": _sweep, "inspect": _inspect}
    replay = others.get(saved.word("command", [*_TRAINING, *others]), _training)
    # `complearn report` prints under the name of the command that trained its model.
    return (_report if saved.has("model") else replay)(saved, data, running)


def _training(saved: Fields, data: list[str], running: RunOptions) -> Replay:
    options = _TRAINING[saved.text("command")].of(saved.object("given").values)

    def run() -> Report:
        with open_table(data, options, running) as table, progress_bar("Training") as progress:
            return train_and_report(table, options, progress)[1]

    return Replay(data + _test_files([options]), run)


def _sweep(saved: Fields, data: list[str], running: RunOptions) -> Replay:
    kind, given = _TRAINING[saved.word("algorithm", _TRAINING)], saved.object("given")
    typed = {key: value for key, value in given.values.items() if key != "rank_by"}
    for key in typed.keys() & sweepable(kind):
        typed[key] = list(map(spelt, typed[key] if isinstance(typed[key], list) else [typed[key]]))
        given.require(typed[key], key, "one or more values")
    plan = plan_runs(kind, typed)
    criterion = given.text("rank_by") if given.has("rank_by") else None
    rank_by = chosen_criterion(kind.command, criterion, plan.axes)

    def run() -> Report:
        with open_table(data, plan.runs[0], running) as table, progress_bar("Sweeping") as progress:
            report, _ = sweep(table, plan, trial_for(table, plan, rank_by), progress)
        return report | {"given": given.values}

    return Replay(data + _test_files(plan.runs), run)


def _inspect(saved: Fields, data: list[str], running: RunOptions) -> Replay:
    options = InspectOptions.of(saved.object("given").values)

    def run() -> Report:
        with open_table(data, options, running) as table:
            return inspection(table, options)

    return Replay(data, run)


def _report(saved: Fields, data: list[str], running: RunOptions) -> Replay:
    used = saved.object("model")
    path, reading = used.text("path"), FileOptions.of(used.object("given").values)

    def run() -> Report:
        model, sha256 = load_model(path)
        values = {**reading.given, **running.given}
        with table_for(model, data, values) as table, progress_bar("Measuring") as progress:
            return report_on(model, table, progress) | {"model": used.values | {"sha256": sha256}}

    return Replay([*data, path], run)


def _test_files(runs: Sequence[TrainingOptions]) -> list[str]:
    return list(dict.fromkeys(run.given["test"] for run in runs if "test" in run.given))
