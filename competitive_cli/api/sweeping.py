"""Many trainings on one table, ranked."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from competitive_cli.analysis.cluster_statistics import Census
from competitive_cli.analysis.clustering import class_report, cluster_report, quality_figures
from competitive_cli.analysis.ranking import CRITERIA, Run, ranked, score_of
from competitive_cli.analysis.report import Report, options_part, report_head, with_lists
from competitive_cli.data.dataset import Dataset, with_used_labels
from competitive_cli.data.roles import Roles, assign_roles, describe_columns
from competitive_cli.data.scaling import feature_columns
from competitive_cli.data.table import Table
from competitive_cli.model.trained import Model
from competitive_cli.options.clustering import ClusterOptions
from competitive_cli.options.sweeping import (
    Plan,
    Skipped,
    command_line,
    place_of,
    require_every_value,
)
from competitive_cli.options.training import TrainingOptions
from competitive_cli.support.errors import InputError
from competitive_cli.support.progress import Progress, no_progress
from competitive_cli.training.clustering import train_clusters

_CLASS_FIGURES = ("incorrect", "purity", "adjusted_rand")


class Trial:
    """A sweep's unit of work. It can be pickled, and returns plain figures rather than a model."""

    def __init__(self, roles: Roles, rank_by: str) -> None:
        self.roles = roles
        self.rank_by = rank_by

    def __call__(
        self, table: Table, options: TrainingOptions, progress: Progress = no_progress
    ) -> Run | InputError:
        """The run's figures, or why these options cannot be trained."""
        try:
            if isinstance(options, ClusterOptions):
                return self._clustering(table, options, progress)
            return self._classifying(table, options, progress)
        except InputError as error:
            return error

    def model(self, table: Table, options: TrainingOptions, progress: Progress) -> Model:
        if isinstance(options, ClusterOptions):
            return train_clusters(table, self.roles, options, progress)
        from competitive_cli.analysis.classifying import classifier_for

        return classifier_for(table, self.roles, options, progress)

    def _classifying(self, table: Table, options: TrainingOptions, progress: Progress) -> Run:
        from competitive_cli.analysis.classifying import classify

        report = classify(table, self.roles, options, progress)[1]
        if report["evaluation"] is None:
            raise InputError("--cv 0 leaves nothing to rank the runs by")
        run = {key: report[key] for key in ("given", "options", "evaluation")}
        return run | {"test": report["data"].get("test")}

    def _clustering(self, table: Table, options: ClusterOptions, progress: Progress) -> Run:
        model = self.model(table, options, progress)
        census = Census(model, table)
        counts = census.take(table, progress)
        quality = quality_figures(model, counts)
        if self.rank_by == "log_likelihood":
            quality = cluster_report(model, table, progress)["quality"]
        classes = class_report(model, census, counts)
        in_use = model.codebook.clusters_of(np.flatnonzero(counts.errors.weight))
        return options_part(model.options) | {
            "clusters_in_use": len(set(in_use.tolist())),
            "quality": quality,
            "classes": classes and {key: classes[key] for key in _CLASS_FIGURES},
        }


def trial_for(table: Table, plan: Plan, rank_by: str) -> Trial:
    options = plan.runs[0]
    roles = assign_roles(table, options, supervised=not isinstance(options, ClusterOptions))
    if CRITERIA[options.command][rank_by].section == "classes" and not roles.class_labels:
        message = f"--rank-by {rank_by} needs a class with labels; name one with --class"
        raise InputError(message, table.name)
    return Trial(roles, rank_by)


def sweep(
    table: Table, plan: Plan, trial: Trial, progress: Progress = no_progress
) -> tuple[Report, TrainingOptions]:
    """The report, and the options of the best run."""
    kind = type(plan.runs[0])
    criterion = CRITERIA[kind.command][trial.rank_by]
    runs, trained, skipped = [], [], list(plan.skipped)
    data = describe_columns(table, trial.roles)
    outcomes = zip(run_trials(trial, table, plan.runs), plan.runs, strict=True)
    for done, (outcome, options) in enumerate(outcomes, 1):
        if isinstance(outcome, InputError):
            skipped.append(Skipped(options.given, outcome))
        else:
            # The test file is the same for every run, and is named once.
            if test := outcome.pop("test", None):
                data["test"] = test
            runs.append({"score": score_of(outcome, trial.rank_by, criterion)} | outcome)
            trained.append(options)
        progress(done / len(plan.runs))
    require_every_value(plan, trained, skipped)
    settings, runs = ranked(runs, plan.axes, criterion)
    if runs[0]["score"] is None:
        raise InputError(f"no run has a figure for {trial.rank_by}; choose another with --rank-by")
    best = kind.unchecked(runs[0]["given"])
    report = report_head("sweep") | {
        "algorithm": kind.command,
        "given": with_lists(plan.given),
        "axes": list(plan.axes),
        "rank_by": trial.rank_by,
        "data": data,
        "settings": settings,
        "runs": runs,
        "skipped": [
            {"given": place_of(given, plan.axes), "reason": error.message}
            for given, error in skipped
        ],
        "best_command": command_line(best, [source.path for source in table.sources]),
    }
    return report, best


def _with_words_found(table: Table, roles: Roles, options: TrainingOptions) -> Table:
    """Finding the words of texts takes longer than training, so the runs share that work."""
    texts = [at for at in feature_columns(table, roles) if table.attributes[at].kind == "text"]
    if not texts:
        return table
    counted = table.blocks.derive(partial(_count_words, texts, options), keep=True)
    return replace(table, blocks=counted)


def _count_words(columns: list[int], options: TrainingOptions, block: Dataset) -> Dataset:
    from competitive_cli.data.text import with_counted_texts

    names = [block.attributes[at].name for at in columns]
    return with_counted_texts(with_used_labels(block, columns), names, options)


def run_trials(
    trial: Trial, table: Table, runs: Sequence[TrainingOptions]
) -> Iterator[Run | InputError]:
    """Each run's outcome, in order: a run on each core, unless that would leave cores idle."""
    with_words = partial(_with_words_found, roles=trial.roles, options=runs[0])
    if not table.suits_jobs(len(runs)):
        return map(partial(trial, with_words(table)), runs)
    return table.share(with_words)([partial(_run, trial, own) for own in runs], no_progress)


def _run(
    trial: Trial, options: TrainingOptions, table: Table, threads: int, progress: Progress
) -> Run | InputError:
    return trial(table.with_threads(threads), options, progress)
