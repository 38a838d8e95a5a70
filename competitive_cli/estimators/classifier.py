"""`complearn classify` as a scikit-learn estimator."""

from __future__ import annotations

from ast import literal_eval
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from competitive_cli.analysis.classifying import relevances
from competitive_cli.api.classifying import train_and_evaluate
from competitive_cli.api.predicting import map_encoded
from competitive_cli.api.training import train, train_and_report
from competitive_cli.core.classifier.decision import Decision
from competitive_cli.core.classifier.learned_space import learned_space
from competitive_cli.core.rows import Rows
from competitive_cli.data.dataset import concatenate
from competitive_cli.data.roles import assign_roles
from competitive_cli.data.table import Table
from competitive_cli.estimators.base import Estimator, typed_columns, with_keywords
from competitive_cli.estimators.fitted import ReadOnly
from competitive_cli.estimators.inputs import dataset_of, has_columns
from competitive_cli.estimators.keywords import keywords_in_errors
from competitive_cli.estimators.report import ShownReport
from competitive_cli.estimators.targets import (
    class_name_for,
    target_of,
    with_chosen_features,
    with_class,
)
from competitive_cli.model.base import Model
from competitive_cli.model.classifier import Classifier
from competitive_cli.model.conform import with_model_names
from competitive_cli.options.classifying import ClassifyOptions
from competitive_cli.reading.typed_columns import label_text
from competitive_cli.support.arrays import Array, Matrix, dense, stack
from competitive_cli.support.errors import InputError
from competitive_cli.support.progress import no_progress


@with_keywords(ClassifyOptions)
class LVQClassifier(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClassifierMixin, Estimator):
    """A supervised LVQ classifier: `complearn classify`.

    `fit` only trains. `cv`, `repeats`, `holdout`, `test` and `compare` are for `report()`.

    Parameters
    ----------
    {keywords}

    Attributes
    ----------
    classes_ : array of shape (classes,)
        The classes that have prototypes, sorted: the columns of `predict_proba`.
    prototypes_ : array of shape (prototypes, encoded columns)
        The prototypes, in the data's units.
    prototype_classes_ : array of shape (prototypes,)
        The class of each prototype.
    relevances_ : dict or None
        Each attribute's share of what the classifier relies on; None without a learned metric.
    n_iter_ : int
        The epochs that were run.
    model_ : Model
        All that `save` writes. `model_.options` holds the options as they were resolved.
    """

    model_: Classifier
    prototypes_ = ReadOnly()
    prototype_classes_ = ReadOnly()
    relevances_ = ReadOnly()

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> LVQClassifier:
        """Train on an array, a sparse matrix, a data frame or what `read` returns.

        With `y`, every column of numbers or labels is a feature. Without it, the columns get the
        command's roles, and one of them is the class.
        """
        with keywords_in_errors(self._keywords):
            options = self._options(X)
            self._running().refuse(["memory", "scheduler"], "does not apply: `fit` holds every row")
            rows = self._training_rows(X, sample_weight, options)
            target, for_roles = None, options
            if y is not None:
                target = target_of(y, len(rows))
                rows = with_class(rows, class_name_for(rows, target, options), target)
                for_roles = replace(options, class_column="last")
            elif not has_columns(X) and "class" not in options.given:
                raise InputError("LVQClassifier requires y to be passed, but the target y is None")
            table = self._in_blocks(rows)
            roles = assign_roles(table, for_roles, supervised=True, guess=has_columns(X))
            if target:
                roles = with_chosen_features(table, roles, for_roles)
                roles = roles._replace(numeric_class=target.classes.dtype.kind in "biuf")
            model = train(table, roles, options)
        self._set_model(model, table, target.classes if target else None)
        self._set_feature_names(X, table, with_class=y is not None)
        return self

    def predict(
        self, X: Any, *, threshold: Mapping[Any, float] | None = None, reject: float | None = None
    ) -> Array:
        """Each row's class; the commonest class for a row with nothing known.

        `threshold` gives, by class, the probability from which it is named. With `reject`, the
        result is an array of objects, with None where the confidence is under that.
        """
        decision = self._decision({"threshold": threshold, "reject": reject})
        found = np.concatenate(self._each_block(partial(_classes, decision), X))
        classes = self.classes_[self._places[found]]
        if reject or (found < 0).any():
            classes = classes.astype(object)
            classes[found < 0] = None
        return classes

    def out_of_fold(self) -> dict[str, Array]:
        """The columns that `--out-of-fold` writes, for the rows that were passed to `fit`."""
        check_is_fitted(self)
        if self._trained_on is None:
            raise InputError("a loaded or unpickled model has no rows of its own; fit it again")
        options, roles = ClassifyOptions.of(self.model_.options.given), self.model_.roles
        with keywords_in_errors(self._keywords):
            evaluated = train_and_evaluate(self._trained_on, roles, options, no_progress, True)
        rows = concatenate(evaluated.out_of_fold)
        columns = typed_columns(rows)
        for name in "class", "true_class":
            codes = rows.coded(rows.names.index(name))[0]
            # A class that has no prototype is not among `classes_`, and stays as it was written.
            learned = np.isin(codes, self._labels)
            columns[name][learned] = self.classes_[self._places[codes[learned]]]
        return columns

    def predict_proba(self, X: Any) -> Array:
        """How likely each of `classes_` is, for each row."""
        blocks = self._each_block(_probabilities, X)
        return np.concatenate([block[:, self._labels] for block in blocks])

    def transform(self, X: Any) -> Matrix:
        """The rows in the learned space, whose axes come in order of importance under `gmlvq`.

        The result is sparse only where `X` is sparse or has text, and the metric is no matrix.
        """
        projected = stack(self._each_block(_projected, X))
        may_be_sparse = hasattr(X, "tocsr") or self.model_.encoding.has_text
        return projected if may_be_sparse else dense(projected)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The accuracy on `X`, against `y` or else against the class column of `X`."""
        if y is not None:
            return super().score(X, y, sample_weight)
        evaluation = self.report(X, sample_weight=sample_weight)["evaluation"]
        if evaluation is None:
            raise InputError("no row of X has a class; pass y")
        return evaluation["accuracy"]

    def report(  # type: ignore[override]
        self,
        X: Any = None,
        y: Any = None,
        sample_weight: Any = None,
        *,
        fail_on_drift: bool = False,
    ) -> ShownReport:
        """The report of `complearn report` on `X`. Without `X`, that of `complearn classify` on
        the rows that were passed to `fit`, which cross-validates and so trains again."""
        check_is_fitted(self)
        model = self.model_
        if X is None and self._trained_on is not None:
            options = ClassifyOptions.of(model.options.given)
            with keywords_in_errors(self._keywords):
                report = train_and_report(self._trained_on, model.roles, options)[1]
            return ShownReport(report, model, self._trained_on)
        if X is not None and y is not None:
            assert model.roles.class_name is not None
            rows = with_model_names(model, type(self).__name__, dataset_of(X, None, self))
            X = with_class(rows, model.roles.class_name, target_of(y, len(rows)))
        return super().report(X, sample_weight, fail_on_drift=fail_on_drift)

    def _each_block(self, answer: Callable[[Classifier, Rows], Any], X: Any) -> list[Any]:
        with keywords_in_errors(self._keywords):
            table = self._table(X)
            return list(map_encoded(self.model_, table, partial(answer, self.model_)))

    def _set_model(
        self, model: Model, table: Table | None = None, classes: Array | None = None
    ) -> None:
        super()._set_model(model, table)
        prototypes, labels = self.model_.prototypes, model.roles.class_labels
        learned = np.unique(prototypes.classes)
        found = [labels[number] for number in learned.tolist()]
        if classes is not None:
            classes = classes[learned]
        elif model.roles.numeric_class:
            classes = np.sort([literal_eval(label) for label in found])
        else:
            classes = np.array(sorted(found), object)
        self.classes_ = classes
        numbers = {label: number for number, label in enumerate(labels)}
        # The label of each of `classes_`, and the place in `classes_` of each label.
        self._labels = np.array([numbers[str(label_text(value))] for value in classes.tolist()])
        self._places = np.zeros(len(labels), np.intp)
        self._places[self._labels] = np.arange(len(classes))
        self.__dict__.update(
            prototypes_=model.encoding.decode(model.weights),
            prototype_classes_=classes[self._places[prototypes.classes]],
            relevances_=relevances(self.model_),
        )
        self.n_iter_ = max(1, model.history[-1][0] if model.history else 0)
        self._n_features_out = self.model_.options.rank or model.encoding.width

    def _input_names(self) -> list[str]:
        return [name for name, role in self.model_.roles.by_name.items() if role != "class"]


def _classes(decision: Decision | None, model: Classifier, rows: Rows) -> Array:
    if decision:
        return decision.named(model.probabilities(rows.values))[0]
    return model.likeliest(rows.values)[0]


def _probabilities(model: Classifier, rows: Rows) -> Array:
    return model.probabilities(rows.values)


def _projected(model: Classifier, rows: Rows) -> Matrix:
    return learned_space(model.prototypes, rows.values)
