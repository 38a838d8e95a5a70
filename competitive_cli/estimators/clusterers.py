"""`complearn som` and `complearn lvq` as scikit-learn estimators."""

from __future__ import annotations

import operator
import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from competitive_cli.api.codebooks import codebook_in, start_from
from competitive_cli.api.continuing import continue_on, load_start
from competitive_cli.api.outcomes import with_outcomes
from competitive_cli.api.predicting import map_encoded, quantization_error
from competitive_cli.api.training import train
from competitive_cli.core.rows import Rows
from competitive_cli.data.roles import assign_roles
from competitive_cli.data.table import Table
from competitive_cli.estimators.base import Estimator, with_keywords
from competitive_cli.estimators.fitted import ReadOnly
from competitive_cli.estimators.inputs import has_columns, is_partitioned
from competitive_cli.estimators.keywords import keywords_in_errors
from competitive_cli.estimators.targets import with_chosen_features
from competitive_cli.model.base import Model
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.options.clustering import ClusterOptions, LvqOptions, SomOptions
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import require_memory

Chosen = TypeVar("Chosen", bound="ClusteringEstimator")


class ClusteringEstimator(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, Estimator
):
    model_: Clusterer
    start: Any
    cluster_centers_ = ReadOnly()

    def fit(self: Chosen, X: Any, y: Any = None, sample_weight: Any = None) -> Chosen:
        """Train on an array, a sparse matrix, a data frame, Dask's or not, or what `read` returns.

        Every column of a bare matrix is a feature; named columns get the command's roles.
        The values of `y` are ignored, but with it no column is guessed to be an id or the class.
        """
        with keywords_in_errors(self._keywords):
            options = self._cluster_options(X)
            given = codebook_in(self.start, options)
            if options.start and not given:
                self._set_model(load_start(options)[0])
                return self._continue(options, X, sample_weight)
            table = self._training_table(X, sample_weight, options)
            roles = assign_roles(table, options, guess=has_columns(X))
            if y is not None:
                roles = with_chosen_features(table, roles, options)
            winners = np.empty(len(table), np.int32)
            model: Model
            if given:
                model = start_from(given, table, roles, options, winners=winners)[0]
            else:
                model = train(table, roles, options, winners=winners)
        # An array is not copied, and may have changed by the time that predictions are asked for.
        self._set_model(model if has_columns(X) else with_outcomes(model, table), table)
        self._set_feature_names(X, table)
        codebook = self.model_.codebook
        self.labels_ = codebook.clusters_of(winners)
        # A map's own units may well be empty.
        if codebook.merged or not codebook.lattice:
            _warn_of_empty_clusters(self.labels_, len(codebook.centres))
        return self

    def partial_fit(self: Chosen, X: Any, y: Any = None, sample_weight: Any = None) -> Chosen:
        """Go on from the fitted model, as `--start` does; if there is none, `fit`.

        The units move to fit `X` alone. Columns, scaling, cluster numbers and names stay.
        """
        if not hasattr(self, "model_"):
            return self.fit(X, y, sample_weight)
        with keywords_in_errors(self._keywords):
            options = self._cluster_options(X)
        return self._continue(options, X, sample_weight)

    def name(self: Chosen, names: Mapping[int, str] | Sequence[str]) -> Chosen:
        """Name clusters by their numbers, or all of them in order. An empty name removes one."""
        check_is_fitted(self)
        pairs = list(names.items() if isinstance(names, Mapping) else enumerate(names))
        if isinstance(names, str) or not all(isinstance(name, str) for _, name in pairs):
            raise InputError("pass the names as a dict such as {0: 'Loyal'}, or as a list")
        self.model_ = self.model_.named({operator.index(cluster): name for cluster, name in pairs})
        return self

    def _cluster_options(self, X: Any) -> ClusterOptions:
        options = self._options(X)
        assert isinstance(options, ClusterOptions)
        return options

    def _continue(self: Chosen, options: ClusterOptions, X: Any, sample_weight: Any) -> Chosen:
        with keywords_in_errors(self._keywords):
            start, table = self._summarised_model(), self._table(X, sample_weight)
            winners, self._fitting_on_dask = np.empty(len(table), np.int32), is_partitioned(X)
            self._set_model(continue_on(start, table, options, winners=winners)[0], table)
        self.labels_ = self.model_.codebook.clusters_of(winners)
        return self

    def predict(self, X: Any) -> Array:
        """Each row's cluster; -1 for a row with nothing known."""
        units = self.winners(X)
        return self.model_.codebook.clusters_of(units)

    def winners(self, X: Any) -> Array:
        """Each row's nearest unit, which is its cluster unless a map's units were merged."""
        with keywords_in_errors(self._keywords):
            table = self._table(X)
            blocks = map_encoded(self.model_, table, partial(_winners, self.model_))
            return np.concatenate(list(blocks))

    def transform(self, X: Any) -> Array:
        """The distance from each row to each unit, after scaling."""
        with keywords_in_errors(self._keywords):
            table = self._table(X)
            shape = (len(table), self._n_features_out)
            require_memory(8 * shape[0] * shape[1], "`transform`", "pass fewer rows at a time")
            distances = np.empty(shape)
            found = map_encoded(self.model_, table, partial(_distances, self.model_))
            for start, block in zip(table.blocks.starts, found, strict=False):
                distances[start : start + len(block)] = block
            return distances

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the quantization error, the mean distance from a row to its winner."""
        with keywords_in_errors(self._keywords):
            table = self._table(X, sample_weight)
            return -quantization_error(self.model_, table)

    def _set_model(self, model: Model, table: Table | None = None) -> None:
        super()._set_model(model, table)
        self.__dict__["cluster_centers_"] = model.encoding.decode(model.weights)
        self._n_features_out = len(model.weights)


def _warn_of_empty_clusters(labels: Array, clusters: int) -> None:
    found = np.count_nonzero(np.bincount(labels + 1)[1:])
    if found < clusters:
        message = f"only {found:,} of the {clusters:,} clusters won a row; "
        message += "X may have too few distinct rows for `n_clusters`"
        warnings.warn(message, ConvergenceWarning, stacklevel=3)


def _winners(model: Model, rows: Rows) -> Array:
    return rows.blanked(model.search.winners(rows.values))


def _distances(model: Model, rows: Rows) -> Array:
    return model.search.distances(rows.values)


@with_keywords(SomOptions)
class SOM(ClusteringEstimator):
    """A self-organising map: `complearn som`.

    Parameters
    ----------
    {keywords}

    Attributes
    ----------
    cluster_centers_ : array of shape (units, encoded columns)
        The units, in the data's units. Unit `m` is at `(m % width, m // width)`.
    labels_ : array of shape (rows,)
        Each training row's cluster; -1 for a row with nothing known.
    model_ : Model
        All that `save` writes. `model_.options` holds the options as they were resolved.
    """


@with_keywords(LvqOptions)
class LVQ(ClusteringEstimator):
    """Clustering by winner-only competitive learning: `complearn lvq`.

    Parameters
    ----------
    {keywords}

    Attributes
    ----------
    cluster_centers_ : array of shape (clusters, encoded columns)
        The centres, in the data's units.
    labels_ : array of shape (rows,)
        Each training row's cluster; -1 for a row with nothing known.
    model_ : Model
        All that `save` writes. `model_.options` holds the options as they were resolved.
    """
