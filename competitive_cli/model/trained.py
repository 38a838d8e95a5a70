"""A trained model: all that is needed to score new rows, and all that is saved."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from competitive_cli.core.clusterer.cluster_count import CountChoice
from competitive_cli.core.clusterer.codebook import Codebook
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search
from competitive_cli.data.dataset import Dataset
from competitive_cli.data.encoding import Encoding
from competitive_cli.data.roles import Roles
from competitive_cli.options.training import TrainingOptions
from competitive_cli.support.arrays import Array, Matrix


class Model(NamedTuple):
    options: TrainingOptions  # as resolved, with what the user set in `options.given`
    roles: Roles  # of the training table's columns
    encoding: Encoding
    codebook: Codebook
    # The training error after some of the epochs; epoch 0 is the start.
    history: Sequence[tuple[int, float]] = ()
    # For each cluster, the distance beyond which a row is an outlier.
    outlier_limits: Array | None = None
    # How `--clusters auto` chose.
    count_choice: CountChoice | None = None

    @property
    def space(self) -> Space:
        return Space(self.codebook.distance, self.encoding.shares)

    @property
    def labels(self) -> dict[str, Sequence[str]]:
        """For every column of training; empty but for the class and the nominal features."""
        labels: dict[str, Sequence[str]] = dict.fromkeys(self.roles.by_name, ())
        labels.update((feature.name, feature.labels) for feature in self.encoding.features)
        return labels | dict.fromkeys(self.roles.named("class"), self.roles.class_labels)

    def search(self) -> Search:
        return Search(self.codebook.weights, self.space)


def encoded(encoding: Encoding, block: Dataset) -> Rows:
    rows = Rows(encoding.encode(block), block.weights)
    if encoding.has_text and len(blank := _blank_rows(encoding, block, rows.values)):
        rows = Rows(rows.values, rows.masses().copy(), blank)
        rows.masses()[blank] = 0
    return rows


def _blank_rows(encoding: Encoding, block: Dataset, values: Matrix) -> Array:
    """The rows with no text and no other value. A gap for every word would fill the matrix."""
    from competitive_cli.core.matrices import missing_cells

    blank, others = np.ones(len(block), bool), encoding.width
    for feature, at in zip(encoding.features, encoding.columns_in(block.attributes), strict=True):
        if feature.kind == "text":
            codes, texts = block.coded(at)
            blank &= np.array(
                [code < 0 or not texts[code].strip() for code in codes.tolist()], bool
            )
            others -= feature.width
    return np.flatnonzero(blank & (missing_cells(values) == others))
