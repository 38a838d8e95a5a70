"""Training a classifier and evaluating it, as jobs that run wherever the table is."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from competitive_cli.analysis.classifying import evaluated_report, relevance_spread, relevances
from competitive_cli.analysis.doubts import file_doubts
from competitive_cli.analysis.evaluation import evaluation_figures
from competitive_cli.analysis.out_of_fold import FoldAnswers, out_of_fold_rows
from competitive_cli.analysis.report import Report, describe_files
from competitive_cli.api.reading import warn
from competitive_cli.data.classes import ClassColumn
from competitive_cli.data.dataset import Dataset
from competitive_cli.data.roles import Roles
from competitive_cli.data.row_weights import with_row_weights
from competitive_cli.data.table import Table
from competitive_cli.model.classifier import Classifier
from competitive_cli.model.conform import reading_like
from competitive_cli.options.classifying import ClassifyOptions
from competitive_cli.options.declare import declared
from competitive_cli.options.reading import ColumnOptions, FileOptions
from competitive_cli.options.training import TrainingOptions
from competitive_cli.reading import files
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError
from competitive_cli.support.progress import Progress, no_progress, part_of
from competitive_cli.training.classifying import gather_rows, train_classifier, training_rows
from competitive_cli.training.splits import Splits, resolve_splits, row_groups
from competitive_cli.training.validation import Outcome, outcome_on, require_room_to_count


class _Experiment(NamedTuple):
    """What the jobs share, here or on each worker."""

    rows: Dataset  # those that have a class
    roles: Roles
    options: ClassifyOptions
    splits: Splits
    groups: Array | None
    test: Table | None = None


class _Fold(NamedTuple):
    outcome: Outcome
    relevances: dict[str, float] | None
    answers: FoldAnswers | None


class Evaluated(NamedTuple):
    model: Classifier
    report: Report
    out_of_fold: Iterator[Dataset]  # made from the table as it is iterated


def train_only(
    table: Table, roles: Roles, options: TrainingOptions, progress: Progress
) -> Classifier:
    assert isinstance(options, ClassifyOptions)
    (model,) = table.share(partial(_for_training, roles, options))([_train], progress)
    return model


def train_and_evaluate(
    table: Table,
    roles: Roles,
    options: TrainingOptions,
    progress: Progress,
    out_of_fold: bool = False,
) -> Evaluated:
    """Train on every row, and evaluate by folds, a holdout or a test file."""
    assert isinstance(options, ClassifyOptions)
    run = table.share(partial(_for_evaluation, roles, options))
    ((labelled, splits),) = run([_sizes], no_progress)
    if out_of_fold and not splits:
        remedy = "complearn predict --probabilities scores the rows of another file"
        raise InputError(f"--out-of-fold needs folds or a holdout; {remedy}")
    share = 1 / (1 + splits)
    # Both are asked for before either is awaited, so that workers can overlap them.
    training = run([_train_and_test], part_of(progress, 0, share))
    jobs = [partial(_validate, at, out_of_fold) for at in range(splits)]
    validating = run(jobs, part_of(progress, share, 1))
    ((model, evaluation, test_file),) = training
    if folds := list(validating):
        method = "holdout" if options.holdout else "cv"
        evaluation = evaluation_figures(
            method, [fold.outcome for fold in folds], roles.class_labels
        )
    spread = relevance_spread(model, [fold.relevances for fold in folds])
    report = evaluated_report(model, table, labelled, evaluation, spread)
    if test_file:
        report["data"]["test"] = test_file
    answers = [fold.answers for fold in folds if fold.answers]
    return Evaluated(model, report, out_of_fold_rows(model, table, answers))


def _for_training(roles: Roles, options: ClassifyOptions, table: Table) -> _Experiment:
    rows = training_rows(table, roles, options)
    groups = row_groups(rows, options)
    splits = resolve_splits(options, len(rows), groups)
    return _Experiment(rows, roles, splits.recorded_in(options), splits, groups)


def _for_evaluation(roles: Roles, options: ClassifyOptions, table: Table) -> _Experiment:
    test = None if options.test is None else _read_test_file(options.test, table, roles, options)
    experiment = _for_training(roles, options, table)
    tests = experiment.splits.total + (test is not None)
    remedy = "lower --cv or --repeats" if tests > 1 else "test nothing, with --cv 0"
    require_room_to_count(tests, len(roles.class_labels), remedy)
    return experiment._replace(test=test)


def _read_test_file(path: str, training: Table, roles: Roles, options: ClassifyOptions) -> Table:
    """Before training, so that a bad file is refused at once."""
    columns = [
        column
        for column, role in zip(training.attributes, roles.by_name.values(), strict=True)
        if role == "feature" or (role == "class" and column.kind == "nominal")
    ]
    # They are not passed as `given`, so those that are not for this file's format are no error.
    same = {option.name: getattr(options, option.name) for option in declared(FileOptions).values()}
    reading, hints = reading_like(options, roles, columns, ColumnOptions(**same), measuring=True)
    test = files.read([path], reading, hints, training.blocks.threads, training.folder)
    warn(file_doubts(test.sources))
    # A part of what Python's `read` gave has no sources, and its options were checked then.
    if training.sources:
        sources = (*training.sources, *test.sources)
        files.refuse_unused_options((source.found for source in sources), options)
    return with_row_weights(Table.of(test), roles.row_weight)


def _sizes(experiment: _Experiment, threads: int, progress: Progress) -> tuple[int, int]:
    return len(experiment.rows), experiment.splits.total


def _train(experiment: _Experiment, threads: int, progress: Progress) -> Classifier:
    rows, roles, options, *_ = experiment
    return train_classifier(rows, roles, options, threads, progress)


def _validate(
    number: int, with_answers: bool, experiment: _Experiment, threads: int, progress: Progress
) -> _Fold:
    """All the work on one split, from scaling to scoring."""
    rows, roles, options, splits, groups, _ = experiment
    column = ClassColumn.as_trained(rows, roles)
    tested = splits.tested_rows(column.codes(rows), number, groups)
    training, test = rows[np.flatnonzero(~tested)], rows[np.flatnonzero(tested)]
    model = train_classifier(training, roles, options, threads, progress)
    # Folds share one baseline: each one's own majority would flip to the class it tests least.
    known = rows if splits.folds else training
    majority = int(np.bincount(column.codes(known), known.weights).argmax())
    answers = None
    if with_answers:
        chances = model.probabilities(model.encoding.encode(test))
        answers = FoldAnswers(*divmod(number, splits.folds or 1), np.flatnonzero(tested), chances)
    return _Fold(outcome_on(model, test, column, majority, training), relevances(model), answers)


def _train_and_test(
    experiment: _Experiment, threads: int, progress: Progress
) -> tuple[Classifier, dict[str, Any] | None, dict[str, Any] | None]:
    """The model and, if there is a test file, its evaluation and the report's entry for it."""
    model, test = _train(experiment, threads, progress), experiment.test
    if test is None:
        return model, None, None
    model.encoding.columns_in(test.attributes, test.name)
    column = ClassColumn.extended(test, model.roles)
    rows = column.labelled(gather_rows(test, model.roles, model.options))
    if not len(rows):
        raise InputError(
            f"no row has a class {model.roles.class_name!r} to test against; "
            "to label these rows, use --save and complearn predict",
            test.name,
        )
    outcome = outcome_on(model, rows, column, model.commonest_class, experiment.rows)
    evaluation = evaluation_figures("test", [outcome], column.labels)
    return model, evaluation, {"files": describe_files(test), "rows": len(test)}
