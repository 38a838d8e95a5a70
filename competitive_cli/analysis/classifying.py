"""The report of a classifier: its evaluation, its prototypes and what it goes by."""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from competitive_cli.analysis.evaluation import (
    MAJORITY,
    OURS,
    Fold,
    Outcome,
    confusion,
    evaluation_figures,
    require_room_to_count,
    try_on,
)
from competitive_cli.analysis.profiles import centre_profiles
from competitive_cli.analysis.report import Report, model_report_head
from competitive_cli.analysis.splits import split_count, tested_rows, with_splits
from competitive_cli.analysis.words import telling_words, word_columns
from competitive_cli.core.classifier.metric import column_relevances
from competitive_cli.core.classifier.prediction import likeliest
from competitive_cli.data.dataset import Dataset, label_numbers, label_places
from competitive_cli.data.roles import MOST_NUMERIC_CLASSES, MOST_TEXT_CLASSES, Roles
from competitive_cli.data.table import Table
from competitive_cli.model.trained import Model
from competitive_cli.options.classifying import ClassifyOptions
from competitive_cli.options.declare import declared
from competitive_cli.options.reading import ColumnOptions, FileOptions
from competitive_cli.options.training import TrainingOptions
from competitive_cli.reading.files import read, refuse_idle_options
from competitive_cli.reading.hints import Hints
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError
from competitive_cli.support.progress import Progress, no_progress, part_of
from competitive_cli.training.classifying import (
    Examples,
    examples_in,
    train_classifier,
    training_examples,
)


def classify(
    table: Table,
    roles: Roles,
    options: TrainingOptions,
    progress: Progress = no_progress,
) -> tuple[Model, Report]:
    """Train on every row, and evaluate as `options` say."""
    assert isinstance(options, ClassifyOptions)
    run = table.share(partial(_Study, roles, options))
    (folds,) = run([_Study.count_folds], no_progress)
    share = 1 / (1 + folds)
    training = run([_Study.train], part_of(progress, 0, share))
    testing = run([partial(_one_fold, at) for at in range(folds)], part_of(progress, share, 1))
    trained, *splits = *training, *testing
    model, labelled, evaluation, tested = trained
    if splits:
        evaluation = {"method": "holdout" if options.holdout else "cv"}
        evaluation |= evaluation_figures(splits, roles.class_labels)
    report = _report(model, table, labelled, evaluation)
    if tested:
        report["data"]["test"] = tested
    return model, report


class _Trained(NamedTuple):
    model: Model
    labelled: int  # rows
    evaluation: dict[str, Any] | None = None  # on the test file
    tested: dict[str, Any] | None = None  # that file, for the report


class _Study:
    """The rows in memory, here or on each of Dask's workers, and the jobs to do on them."""

    def __init__(self, roles: Roles, options: ClassifyOptions, table: Table) -> None:
        path = options.test
        self.test = None if path is None else _read_test_file(path, table, roles, options)
        examples = training_examples(table, roles, options)
        self.fold = Fold(examples, roles, with_splits(options, len(examples.rows)))
        tests = split_count(self.fold.options)
        remedy = "lower --cv or --repeats" if tests > 1 else "test nothing, with --cv 0"
        require_room_to_count(tests, len(roles.class_labels), remedy)

    def count_folds(self, threads: int, progress: Progress) -> int:
        return split_count(self.fold.options) * (self.test is None)

    def train(self, threads: int, progress: Progress) -> _Trained:
        examples, test = self.fold.examples, self.test
        model = train_classifier(*self.fold, threads, progress)
        if test is None:
            return _Trained(model, len(examples.rows))
        files = [{"path": source.path, "sha256": source.sha256} for source in test.sources]
        evaluation = _on_test_file(model, examples, test)
        return _Trained(model, len(examples.rows), evaluation, {"files": files, "rows": len(test)})


def _one_fold(number: int, study: _Study, threads: int, progress: Progress) -> Outcome:
    fold = study.fold
    return fold(next(tested_rows(fold.examples.classes, fold.options, number)), progress)


def classifier_for(
    table: Table, roles: Roles, options: TrainingOptions, progress: Progress = no_progress
) -> Model:
    """The model of `classify`, without its evaluation."""
    assert isinstance(options, ClassifyOptions)
    (model,) = table.share(partial(training_examples, roles=roles, options=options))(
        [partial(_train, roles, options)], progress
    )
    return model


def _train(
    roles: Roles, options: ClassifyOptions, examples: Examples, threads: int, progress: Progress
) -> Model:
    options = with_splits(options, len(examples.rows))
    return train_classifier(examples, roles, options, threads, progress)


def classifier_report(model: Model, table: Table, progress: Progress = no_progress) -> Report:
    """The report of a trained classifier, evaluated on the table's rows if they have classes."""
    if not len(table):
        raise InputError("there are no rows to report on", table.name)
    model.encoding.columns_in(table.attributes, table.name)
    column, labels = _class_in(model, table)
    evaluation, labelled = None, 0
    if column is not None:
        # Each thread has a block's matrices under way.
        tests = min(table.blocks.threads, len(table.blocks.starts))
        require_room_to_count(tests, len(labels), "use complearn predict")
        work = partial(_count_answers, model, column, labels)
        counts = table.blocks.total(work, lambda rows: progress(rows / len(table)))
        labelled = int(counts[2].sum())
    if labelled:
        splits = [Outcome(labelled, {OURS: counts[0], MAJORITY: counts[1]})]
        evaluation = {"method": "data"} | evaluation_figures(splits, labels)
    return _report(model, table, labelled, evaluation)


def _class_in(model: Model, table: Table) -> tuple[int | None, list[str]]:
    """The table's class column, and the model's labels followed by any that only it has."""
    names = [attribute.name for attribute in table.attributes]
    labels = list(model.roles.class_labels)
    if model.roles.class_name not in names:
        return None, labels
    column = names.index(model.roles.class_name)
    numeric = table.attributes[column].kind == "numeric"
    own = table.distinct(
        column, len(labels) + (MOST_NUMERIC_CLASSES if numeric else MOST_TEXT_CLASSES)
    )
    if own is None:
        message = f"the class column {names[column]!r} has many values that training never saw"
        raise InputError(message, table.name)
    places = zip(own, label_places(own, labels), strict=True)
    return column, [*labels, *(label for label, place in places if place < 0)]


def _majority(model: Model) -> int:
    assert model.codebook.priors is not None
    return int(model.codebook.priors.argmax())


def _count_answers(
    model: Model, column: int, labels: list[str], block: Dataset, first_row: int
) -> Array:
    """Our confusions, those of the majority, and ours counted by rows."""
    true = label_numbers(block, column, labels)
    tested = np.flatnonzero((true >= 0) & (block.weights is None or block.weights > 0))
    block, true = block[tested], true[tested]
    found = likeliest(model.codebook, model.encoding.encode(block))[0]
    ways = ((found, block.weights), (_majority(model), block.weights), (found, None))
    return np.array([confusion(true, answers, weights, len(labels)) for answers, weights in ways])


def _read_test_file(path: str, training: Table, roles: Roles, options: ClassifyOptions) -> Table:
    """Read under the same options, and so that its columns mean what they do in training."""
    kinds = {
        name: kind
        for name, kind, _ in training.attributes
        if roles.by_name[name] == "feature" or (name == roles.class_name and kind == "nominal")
    }
    labels = {
        name: own if kinds.get(name) == "nominal" else () for name, _, own in training.attributes
    }
    # They are not passed as `given`, so those that are not for this file's format are no error.
    same = {own.name: getattr(options, own.name) for own in declared(FileOptions).values()}
    hints = Hints(kinds, labels, options)
    test = read([path], ColumnOptions(**same), hints, training.blocks.threads, training.folder)
    # A part of what Python's `read` gave has no sources, and its options were checked then.
    if training.sources:
        refuse_idle_options((own.found for own in (*training.sources, *test.sources)), options)
    return Table.of(test)


def _on_test_file(model: Model, training: Examples, test: Table) -> dict[str, Any]:
    assert isinstance(model.options, ClassifyOptions)
    model.encoding.columns_in(test.attributes, test.name)
    column, labels = _class_in(model, test)
    examples = None if column is None else examples_in(test, model.roles, model.options, labels)
    if examples is None or not len(examples.rows):
        raise InputError(
            f"no row has a class {model.roles.class_name!r} to test against; "
            "to label these rows, use --save and complearn predict",
            test.name,
        )
    split = try_on(model, training, examples, len(labels), _majority(model))
    return {"method": "test"} | evaluation_figures([split], labels)


def _report(model: Model, table: Table, labelled: int, evaluation: dict[str, Any] | None) -> Report:
    report = model_report_head(model, table)
    report["data"]["unlabelled"] = len(table) - labelled
    report["data"]["words"] = len(word_columns(model))
    report["evaluation"] = evaluation
    report["prototypes"] = _prototypes(model)
    report["relevances"] = relevances(model)
    return report


def _prototypes(model: Model) -> list[dict[str, Any]]:
    weights, classes = model.codebook.weights, model.codebook.classes
    assert classes is not None
    profiles = centre_profiles(model.encoding, weights)
    words = telling_words(model, weights, classes, 1 / np.bincount(classes)[classes])
    return [
        {"id": number, "class": model.roles.class_labels[own]}
        | ({"words": words[number]} if words else {})
        | {"attributes": profiles[number]}
        for number, own in enumerate(classes.tolist())
    ]


def relevances(model: Model) -> dict[str, float] | None:
    """Each attribute's share of a learned metric. A text's words are attributes of their own."""
    by_column = column_relevances(model.codebook.metric)
    if by_column is None:
        return None
    words = word_columns(model)
    cells, starts = by_column.tolist(), model.encoding.starts.tolist()
    found: dict[str, float] = {}
    for feature, start, end in zip(model.encoding.features, starts, starts[1:], strict=False):
        if feature.kind == "text":
            found.update((words[column], cells[column]) for column in range(start, end))
        else:
            found[feature.name] = sum(cells[start:end]) / (end - start)
    total = float(np.sum([*found.values()]))
    return {name: relevance / total for name, relevance in found.items()}
