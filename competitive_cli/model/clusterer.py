"""A trained map or winner-only network."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from competitive_cli.core.clusterer.cluster_count import CountChoice
from competitive_cli.core.clusterer.codebook import Codebook
from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.core.distances import Distance
from competitive_cli.data.dataset import Attribute, Dataset, Kind, with_columns
from competitive_cli.kernels.constants import COFACTOR
from competitive_cli.model.base import Answers, Model
from competitive_cli.options.clustering import ClusterOptions
from competitive_cli.support.arrays import Array, Matrix
from competitive_cli.support.errors import InputError

_MOST_NAME_LETTERS = 100


def is_name(text: str) -> bool:
    controls = any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text)
    return len(text) <= _MOST_NAME_LETTERS and not controls


def cluster_title(number: int, name: str | None) -> str:
    return f"{number} {name}" if name else str(number)


class Outcome(NamedTuple):
    """What each unit predicts for the class or a profile column."""

    name: str
    values: Array  # by unit: a number, or a place among the `labels`
    labels: Sequence[str] = ()
    spreads: Array | None = None  # where the values are means

    def answers(self, winners: Array) -> Answers:
        kind: Kind = "nominal" if self.labels else "numeric"
        by_unit = [(Attribute(f"predicted_{self.name}", kind, self.labels), self.values)]
        if self.spreads is not None:
            by_unit.append((Attribute(f"spread_{self.name}", "numeric"), self.spreads))
        return [(column, np.append(cells, np.nan)[winners]) for column, cells in by_unit]


@dataclass(frozen=True, eq=False, repr=False)
class Clusterer(Model):
    options: ClusterOptions
    codebook: Codebook
    outlier_limits: Array  # for each cluster, the distance beyond which a row is an outlier
    count_choice: CountChoice | None = None  # how `--clusters auto` chose
    names: Sequence[str] = ()  # none, or one for each cluster, which may be empty
    stability: Array | None = None  # of each cluster, from --stability
    # None until they are needed, since measuring them takes a pass over the training rows.
    outcomes: Sequence[Outcome] | None = None

    @property
    def weights(self) -> Array:
        return self.codebook.weights

    @property
    def distance(self) -> Distance:
        return self.codebook.distance

    @property
    def lattice(self) -> Lattice | None:
        return self.codebook.lattice

    @property
    def unit_noun(self) -> str:
        return "Unit" if self.lattice else "Cluster"

    @property
    def file_version(self) -> int:
        even_shifted = self.lattice and self.lattice.even_shifted
        return 4 if self.outcomes or even_shifted else super().file_version

    def answers(self, block: Dataset, values: Matrix) -> Answers:
        winners, distances = self.nearest(values)
        columns = {name: cells.take(winners) for name, cells in self._by_unit.items()}
        outliers = self._are_outliers(block, values, distances, columns.pop("limit"))
        columns = {"cluster": columns.pop("cluster"), "distance": distances, **columns}
        columns["outlier"] = np.where(winners < 0, np.nan, outliers)
        answers = [(Attribute(name, "numeric"), cells) for name, cells in columns.items()]
        if self.names:
            labels, named = (
                list(filter(None, self.names)),
                np.array([*map(bool, self.names), False]),
            )
            codes = np.where(named, np.cumsum(named) - 1, np.nan)
            clusters = self.codebook.clusters_of(winners)
            answers.append((Attribute("cluster_name", "nominal", labels), codes[clusters]))
        trained = self.roles.also_trained if self.outcomes else ()
        # No prediction may see its own answer, which the rows of a test file have.
        if trained and (seen := [at for at, name in enumerate(block.names) if name in trained]):
            erase = dict.fromkeys(seen, partial(np.full_like, fill_value=np.nan))
            winners = self.winners(replace(block, values=with_columns(block.values, erase)))
        for outcome in self.outcomes or ():
            answers += outcome.answers(winners)
        return answers

    def winners(self, block: Dataset) -> Array:
        rows = self.encoding.rows(block)
        return rows.blanked(self.search.winners(rows.values))

    def title(self, cluster: int) -> str:
        """A cluster's number, with its name if it has one."""
        return cluster_title(cluster, self.names[cluster] if self.names else None)

    def named(self, names: Mapping[int, str]) -> Clusterer:
        """The model with these names for some clusters. An empty name removes one."""
        count = len(self.codebook.centres)
        every = list(self.names) or [""] * count
        for cluster, name in names.items():
            if not 0 <= cluster < count:
                raise InputError(f"there is no cluster {cluster}; they run from 0 to {count - 1}")
            every[cluster] = " ".join(name.split())
            if not is_name(every[cluster]):
                limit = f"at most {_MOST_NAME_LETTERS} letters, and no control characters"
                raise InputError(f"the name of cluster {cluster} must have {limit}")
        for name, uses in Counter(filter(None, every)).items():
            if uses > 1:
                raise InputError(f"{uses} clusters would be named {name!r}; give each its own name")
        return replace(self, names=tuple(every) if any(every) else ())

    @cached_property
    def _by_unit(self) -> dict[str, Array]:
        units = np.arange(len(self.weights))
        clusters = self.codebook.clusters_of(units)
        columns = {"cluster": clusters, "limit": self.outlier_limits[clusters]}
        if lattice := self.lattice:
            columns |= {"x": units % lattice.width, "y": units // lattice.width, "unit": units}
        # A row with no values has the winner -1, which finds the NaN at the end.
        return {name: np.append(cells, np.nan) for name, cells in columns.items()}

    @cached_property
    def _long_tails(self) -> Array:
        """Those that `auto` logged; the ones of --transform have no limits to catch a far value."""
        encoding = self.encoding
        asked = encoding.starts[:-1][[bool(feature.asked) for feature in encoding.features]]
        logged = encoding.transforms[:, COFACTOR] != 0
        logged[asked] = False
        return np.flatnonzero(logged)

    def _are_outliers(
        self, block: Dataset, values: Matrix, distances: Array, limits: Array
    ) -> Array:
        beyond = distances > limits
        long_tails = self._long_tails
        if len(long_tails) and len(suspects := np.flatnonzero(beyond)):
            # Being far along a long tail is ordinary, so each is taken to end at the last unit.
            reached = self.weights[:, long_tails]
            ends = zip(long_tails.tolist(), reached.min(axis=0), reached.max(axis=0), strict=True)
            clips = {at: partial(np.clip, a_min=low, a_max=high) for at, low, high in ends}
            clipped = with_columns(values[suspects], clips)
            beyond[suspects] = self.nearest(clipped)[1] > limits[suspects]
        # One wild value is lost in the distance once it is clipped, or among many columns.
        beyond[self.encoding.far_cells(block)[0]] = True
        return beyond
