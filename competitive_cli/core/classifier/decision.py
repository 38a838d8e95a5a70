"""Which class to name, given each one's probability."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from competitive_cli.support.arrays import Array


class Decision(NamedTuple):
    thresholds: Mapping[int, float] = {}  # by class, the probability from which it is named
    least_confidence: float = 0.0
    probabilities: bool = False  # whether those of every class are wanted too

    def named(self, chances: Array) -> tuple[Array, Array]:
        """Each row's class, or -1 for none, and the probability of the class that came first.

        Of the classes that reach their thresholds, the one that is most times over it is named.
        If none does, the likeliest class without a threshold is.
        """
        ranks = chances.copy()
        for label, least in self.thresholds.items():
            ranks[:, label] = np.where(
                chances[:, label] >= least, 1 + chances[:, label] / least, -1
            )
        named = ranks.max(axis=1) >= 0
        classes = np.where(named, ranks.argmax(axis=1), chances.argmax(axis=1))
        confidences = chances[np.arange(len(chances)), classes]
        return np.where(named & (confidences >= self.least_confidence), classes, -1), confidences
