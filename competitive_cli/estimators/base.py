"""What every estimator does: keywords from the declared options, tables, reports and saving."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from competitive_cli.analysis.assignments import unseen_in, unseen_notes
from competitive_cli.analysis.drift import Drift, drift_of, has_moved
from competitive_cli.api.drift import drift_part, require_row_summary, with_row_summary
from competitive_cli.api.outcomes import with_outcomes
from competitive_cli.api.predicting import assign, decision_for
from competitive_cli.api.reporting import report_on
from competitive_cli.core.classifier.decision import Decision
from competitive_cli.data.columns import is_numbered, is_unnamed
from competitive_cli.data.dataset import Dataset, concatenate
from competitive_cli.data.table import Table
from competitive_cli.estimators.inputs import (
    dataset_of,
    is_partitioned,
    training_kinds,
    with_given_kinds,
)
from competitive_cli.estimators.keywords import documented, given_by, keywords_in_errors, signature
from competitive_cli.estimators.report import ShownReport
from competitive_cli.model.base import Model
from competitive_cli.model.conform import conform
from competitive_cli.model.files import save_model
from competitive_cli.options.declare import Option, declared
from competitive_cli.options.plotting import PlotOptions
from competitive_cli.options.predicting import DecisionOptions
from competitive_cli.options.reading import FileOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.options.training import TrainingOptions
from competitive_cli.reading.frames import WordKinds, unnamed_attributes, word_kinds
from competitive_cli.reading.typed_columns import finite
from competitive_cli.render.codebook import write_codebook
from competitive_cli.render.layouts.drift import drift_notes
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import DriftError, InputError
from competitive_cli.support.threads import all_cores

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Chosen = TypeVar("Chosen", bound="Estimator")


class Estimator(BaseEstimator):
    """A subclass takes its keywords from `with_keywords`. Its `fit` ends with `_set_model`, and
    its other methods read their data with `_table`."""

    _options_type: ClassVar[type[TrainingOptions]]
    _keywords: ClassVar[list[Option]]
    model_: Model

    def __init__(self, **keywords: Any) -> None:
        """Replaced by `with_keywords`; declared for type checkers."""

    def report(
        self, X: Any = None, sample_weight: Any = None, *, fail_on_drift: bool = False
    ) -> ShownReport:
        """The command's report on `X`, or on the rows that were passed to `fit`.

        On other rows than those it has `drift`; `fail_on_drift` raises `DriftError` if any moved.
        """
        check_is_fitted(self)
        with keywords_in_errors(self._keywords):
            table = self._trained_on if X is None else self._table(X, sample_weight)
            if table is None:
                raise InputError("a loaded or unpickled model has no rows of its own; pass X")
            report = report_on(self.model_, table)
            if X is not None:
                report |= drift_part(self._summarised_model(fail_on_drift), table)
        if fail_on_drift:
            _refuse_drift(report.get("drift"))
        return ShownReport(report, self._predictor(), table)

    def assignments(
        self, X: Any, *, fail_on_drift: bool = False, **keywords: Any
    ) -> dict[str, Array]:
        """The columns that `complearn predict` writes, by name: ready for a data frame.

        `fail_on_drift` raises `DriftError` if a column or the shares moved since training. A
        classifier also takes `probabilities`, `threshold` and `reject`.
        """
        decision = self._decision(keywords)
        with keywords_in_errors(self._keywords):
            model = self._summarised_model(required=True) if fail_on_drift else self._predictor()
            assignments = assign(model, self._table(X), watch=fail_on_drift, decision=decision)
            rows = concatenate(assignments)
        if assignments.tally:
            _refuse_drift(drift_of(model, assignments.tally))
        return typed_columns(rows)

    def plot(
        self, kind: str | None = None, X: Any = None, *, test: Any = None, **keywords: Any
    ) -> Figure:
        """A picture as `complearn plot` draws it, of `X` or of the rows that were passed to `fit`.

        `test` adds rows to a projection. The other keywords are the command's options:
        `attributes`, `top`, `embedding`, `random_state` and `title`.
        """
        from competitive_cli.render.plots import draw

        check_is_fitted(self)
        known = declared(PlotOptions).values()
        signature(known).bind(self, **keywords)
        with keywords_in_errors(self._keywords), keywords_in_errors(known):
            options = PlotOptions.of(given_by(keywords | {"kind": kind}, known))
            table = self._trained_on if X is None else self._table(X)
            return draw(self.model_, options, table, None if test is None else self._table(test))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file that `load` and `complearn predict` read."""
        check_is_fitted(self)
        save_model(self._summarised_model(), path)

    def export(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Write the codebook in the data's units, as `.csv`, `.npy` or SOM_PAK's `.cod`."""
        check_is_fitted(self)
        write_codebook(self.model_, os.fspath(path), format)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        """A pickle never holds the training rows."""
        state = dict(super().__getstate__())
        if state.get("_trained_on") is not None:
            state |= {"model_": self._summarised_model(), "_trained_on": None}
        return state

    def _decision(self, keywords: Mapping[str, Any]) -> Decision | None:
        check_is_fitted(self)
        known = declared(DecisionOptions).values()
        signature(known).bind(self, **keywords)
        with keywords_in_errors(known):
            return decision_for(self.model_, DecisionOptions.of(given_by(keywords, known)))

    def _predictor(self) -> Model:
        """What the units predict is measured only when that is needed, to keep `fit` quick."""
        if self._trained_on is not None:
            self.model_ = with_outcomes(self.model_, self._trained_on)
        return self.model_

    def _summarised_model(self, required: bool = False) -> Model:
        """The training rows are summarised only when that is needed, to keep `fit` quick."""
        if self.model_.row_summary is None and self._trained_on is not None:
            self.model_ = with_row_summary(self._predictor(), self._trained_on)
        if required:
            require_row_summary(self.model_)
        return self.model_

    def _set_model(self, model: Model, table: Table | None = None) -> None:
        """Set the fitted attributes. `table` is kept, not copied, for `report()`."""
        self.model_ = model
        self._trained_on = table
        # By the time the model is saved, the cluster that holds the rows may be gone.
        if self.__dict__.pop("_fitting_on_dask", False):
            self._summarised_model()
        # A bare matrix of this width needs no conversion for the model.
        kinds = model.encoding.kinds
        is_bare = is_unnamed(kinds) and set(kinds.values()) == {"numeric"}
        self._matrix_width = len(kinds) if is_bare else None
        names = self._input_names()
        self.n_features_in_ = len(names)
        if is_unnamed(names) or is_numbered(names):
            self.__dict__.pop("feature_names_in_", None)
        else:
            self.feature_names_in_ = np.array(names, object)

    def _set_feature_names(self, X: Any, table: Table, with_class: bool = True) -> None:
        """The model normalises a frame's names, but pipelines look for them as they were."""
        is_arrow = hasattr(type(X), "column_names")
        columns = list(X.column_names if is_arrow else getattr(X, "columns", ()))
        if not columns or not all(isinstance(name, str) for name in columns):
            return
        if not with_class:
            names = [attribute.name for attribute in table.attributes]
            del columns[names.index(str(self.model_.roles.class_name))]
        self.feature_names_in_, self.n_features_in_ = np.array(columns, object), len(columns)

    def _input_names(self) -> list[str]:
        """The columns that `X` had in training."""
        return list(self.model_.roles.by_name)

    def _options(self, X: Any) -> TrainingOptions:
        """The training options, with those that `read` was given for `X`, as in the command."""
        keywords = dict(vars(self))
        if isinstance(keywords["random_state"], np.random.RandomState):
            keywords["random_state"] = keywords["random_state"].randint(2**31)
        if not isinstance(keywords.get("start"), str | os.PathLike | None):
            keywords["start"] = "array"
        known = declared(self._options_type).values()
        read_with = X.read_with if isinstance(X, Dataset) else None
        return self._options_type.of({**(read_with or {}), **given_by(keywords, known)})

    def _running(self) -> RunOptions:
        keywords = dict(vars(self))
        if isinstance(jobs := keywords["n_jobs"], int | np.integer) and jobs < 0:
            keywords["n_jobs"] = max(1, all_cores() + 1 + int(jobs))
        return RunOptions.of(given_by(keywords, declared(RunOptions).values()))

    def _training_table(self, X: Any, sample_weight: Any, options: TrainingOptions) -> Table:
        self._fitting_on_dask = is_partitioned(X)
        if self._fitting_on_dask:
            adjust = partial(with_given_kinds, options=options)
            return self._partitioned(X, sample_weight, partial(training_kinds, options), adjust)
        self._running().refuse(["memory", "scheduler"], "is for a Dask array or data frame")
        return self._in_blocks(self._training_rows(X, sample_weight, options))

    def _training_rows(self, X: Any, sample_weight: Any, options: TrainingOptions) -> Dataset:
        rows = dataset_of(X, sample_weight, self, partial(training_kinds, options))
        return with_given_kinds(rows, options)

    def _table(self, X: Any, sample_weight: Any = None) -> Table:
        """`X` as a table with the columns and labels of the fitted model."""
        check_is_fitted(self)
        adjust = partial(conform, self.model_, type(self).__name__)
        if is_partitioned(X):
            table = self._partitioned(X, sample_weight, word_kinds, adjust)
            self.model_.encoding.columns_in(table.attributes)
            _warn_of(unseen_in(self.model_.encoding, table))
            return table
        dataset = dataset_of(X, sample_weight, self)
        width = dataset.shape[1]
        if width == self._matrix_width and dataset.attributes is unnamed_attributes(width):
            return self._in_blocks(finite(dataset))
        dataset = adjust(finite(dataset))
        _warn_of(self.model_.encoding.unseen_labels(dataset))
        return self._in_blocks(dataset)

    def _partitioned(
        self, X: Any, sample_weight: Any, words: WordKinds, adjust: Callable[[Dataset], Dataset]
    ) -> Table:
        from competitive_cli.backends.dask.partitions import partitioned_table

        return partitioned_table(X, sample_weight, words, adjust, self._running())

    def _in_blocks(self, dataset: Dataset) -> Table:
        return Table.of(dataset, self._running().threads or all_cores())


def with_keywords(options_type: type[TrainingOptions]) -> Callable[[type[Chosen]], type[Chosen]]:
    """Give an estimator a keyword for each option, but for those of `read`."""
    options = declared(options_type) | declared(RunOptions)
    keywords = [option for key, option in options.items() if key not in declared(FileOptions)]
    accepted = signature(keywords)

    def initialise(self: Estimator, /, *positional: Any, **given: Any) -> None:
        accepted.bind(self, *positional, **given)
        for option in keywords:
            setattr(self, option.keyword, given.get(option.keyword, option.default))

    def complete(estimator: type[Chosen]) -> type[Chosen]:
        initialise.__dict__["__signature__"] = accepted
        estimator.__init__ = initialise  # type: ignore[method-assign, assignment]
        estimator.__doc__ = documented(estimator.__doc__, keywords)
        estimator._options_type, estimator._keywords = options_type, keywords
        return estimator

    return complete


def _refuse_drift(drift: Drift | None) -> None:
    if has_moved(drift):
        raise DriftError("; ".join(drift_notes(drift)), drift)


def _warn_of(unseen: Mapping[str, int]) -> None:
    for note in unseen_notes(unseen):
        warnings.warn(note, stacklevel=4)


def typed_columns(rows: Dataset) -> dict[str, Array]:
    return {name: _typed_column(rows, at) for at, name in enumerate(rows.names)}


def _typed_column(rows: Dataset, at: int) -> Array:
    name, kind, _ = rows.attributes[at]
    if kind != "numeric":
        return np.array(rows.cells(at), object)
    cells = rows.column(at)
    whole = name not in ("distance", "confidence") and (cells == np.floor(cells)).all()
    return cells.astype(np.int64 if whole else float)
