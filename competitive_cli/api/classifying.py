"""Training a classifier and evaluating it, as jobs that run wherever the table is."""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

from competitive_cli.analysis.classifying import evaluated_report
from competitive_cli.analysis.doubts import file_doubts
from competitive_cli.analysis.evaluation import evaluation_figures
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
from competitive_cli.support.errors import InputError
from competitive_cli.support.progress import Progress, no_progress, part_of
from competitive_cli.training.classifying import gather_rows, train_classifier, training_rows
from competitive_cli.training.splits import Splits, resolve_splits
from competitive_cli.training.validation import (
    Confusions,
    confusions_on,
    require_room_to_count,
    validate_split,
)


class _Experiment(NamedTuple):
    """What the jobs share, here or on each worker."""

    rows: Dataset  # those that have a class
    roles: Roles
    options: ClassifyOptions
    splits: Splits
    test: Table | None = None


def train_only(
    table: Table, roles: Roles, options: TrainingOptions, progress: Progress
) -> Classifier:
    assert isinstance(options, ClassifyOptions)
    (model,) = table.share(partial(_for_training, roles, options))([_train], progress)
    return model


def train_and_evaluate(
    table: Table, roles: Roles, options: TrainingOptions, progress: Progress
) -> tuple[Classifier, Report]:
    """Train on every row, and evaluate by folds, a holdout or a test file."""
    assert isinstance(options, ClassifyOptions)
    run = table.share(partial(_for_evaluation, roles, options))
    ((labelled, splits),) = run([_sizes], no_progress)
    share = 1 / (1 + splits)
    # Both are asked for before either is awaited, so that workers can overlap them.
    training = run([_train_and_test], part_of(progress, 0, share))
    validating = run([partial(_validate, at) for at in range(splits)], part_of(progress, share, 1))
    ((model, evaluation, test_file),) = training
    if tests := list(validating):
        method = "holdout" if options.holdout else "cv"
        evaluation = evaluation_figures(method, tests, roles.class_labels)
    report = evaluated_report(model, table, labelled, evaluation)
    if test_file:
        report["data"]["test"] = test_file
    return model, report


def _for_training(roles: Roles, options: ClassifyOptions, table: Table) -> _Experiment:
    rows = training_rows(table, roles, options)
    splits = resolve_splits(options, len(rows))
    return _Experiment(rows, roles, splits.recorded_in(options), splits)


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
    rows, roles, options, _, _ = experiment
    return train_classifier(rows, roles, options, threads, progress)


def _validate(number: int, experiment: _Experiment, threads: int, progress: Progress) -> Confusions:
    rows, roles, options, splits, _ = experiment
    return validate_split(rows, roles, options, splits, number, threads, progress)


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
    confusions = confusions_on(model, rows, column, model.commonest_class, experiment.rows)
    evaluation = evaluation_figures("test", [confusions], column.labels)
    return model, evaluation, {"files": describe_files(test), "rows": len(test)}
