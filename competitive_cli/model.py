"""A trained model: all that is needed to score new rows, and all that is saved."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from competitive_cli.arrays import Array
from competitive_cli.core.codebook import Codebook
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search
from competitive_cli.data.dataset import Dataset
from competitive_cli.data.encoding import Encoding
from competitive_cli.data.roles import Roles
from competitive_cli.options.training import TrainingOptions


class Model(NamedTuple):
    options: TrainingOptions  # as resolved, with what the user set in `options.given`
    roles: Roles  # of the training table's columns
    encoding: Encoding
    codebook: Codebook
    # The training error after some of the epochs; epoch 0 is the start.
    history: Sequence[tuple[int, float]] = ()
    # For each cluster, the distance beyond which a row is an outlier.
    outlier_limits: Array | None = None
    # The score of each number of clusters that `--clusters auto` tried.
    cluster_scores: Mapping[int, float] | None = None

    @property
    def space(self) -> Space:
        return Space(self.codebook.distance, self.encoding.shares)

    def search(self) -> Search:
        return Search(self.codebook.weights, self.space)


def encoded(encoding: Encoding, block: Dataset) -> Rows:
    return Rows(encoding.encode(block), block.weights)
