"""How well scores rank each class's rows above the others: ROC curves and the area under them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from competitive_cli.support.arrays import Array

# Beyond this many scores, neighbours are merged, which moves an area by about 1e-5.
_MOST_SCORES = 2**20


class Curve(NamedTuple):
    """For each distinct score, from the highest down: the weight of the rows that reach it."""

    thresholds: Array
    caught: Array  # of the class
    false_alarms: Array  # of the others

    @property
    def area(self) -> float | None:
        """None unless there are rows both of the class and of others."""
        if not (self.caught[-1] and self.false_alarms[-1]):
            return None
        area = np.trapezoid(np.append(0, self.caught), np.append(0, self.false_alarms))
        return min(1.0, float(area / self.caught[-1] / self.false_alarms[-1]))

    def at(self, threshold: float) -> tuple[float, float]:
        """What is caught, and the false alarms, from this score up."""
        reached = int((self.thresholds >= threshold).sum())
        if not reached:
            return 0.0, 0.0
        return float(self.caught[reached - 1]), float(self.false_alarms[reached - 1])

    def rates(self, most: int) -> tuple[Array, Array]:
        """The false and the true positive rates from 0 to 1, at points evenly far apart."""
        rates = [np.append(0, sums / sums[-1]) for sums in (self.false_alarms, self.caught)]
        lengths = (rates[0] + rates[1]) / 2
        kept = np.unique(np.searchsorted(lengths, np.linspace(0, 1, most)))
        return rates[0][kept], rates[1][kept]


class Scores(NamedTuple):
    """Tested rows. The first three are [class][row]."""

    values: Array
    own: Array  # a row's weight under its own class, and 0 under the others
    others: Array  # the reverse
    squared_errors: Array  # [class], weighted and summed

    @classmethod
    def of(cls, values: Array, classes: Array, masses: Array) -> Scores:
        """From [row][class] probabilities."""
        values = np.ascontiguousarray(values.T)
        is_own = classes == np.arange(len(values))[:, None]
        errors = (np.square(values - is_own) * masses).sum(axis=1)
        return cls(values, is_own * masses, ~is_own * masses, errors)

    @classmethod
    def join(cls, parts: Sequence[Scores]) -> Scores:
        values, own, others, errors = zip(*parts, strict=True)
        joined = cls(np.hstack(values), np.hstack(own), np.hstack(others), np.sum(errors, axis=0))
        return joined if joined.values.size <= _MOST_SCORES else joined._coarsened()

    def _coarsened(self) -> Scores:
        order = self.values.argsort(axis=1, kind="stable")
        firsts = np.arange(0, order.shape[1], 2 * self.values.size // _MOST_SCORES)
        values, own, others = (np.take_along_axis(part, order, 1) for part in self[:3])
        own, others = (np.add.reduceat(part, firsts, axis=1) for part in (own, others))
        return Scores(values[:, firsts], own, others, self.squared_errors)

    def curve(self, label: int) -> Curve:
        order = np.argsort(-self.values[label], kind="stable")
        values = self.values[label, order]
        lasts = np.flatnonzero(np.append(values[1:] != values[:-1], True))
        caught, false_alarms = (part[label, order].cumsum()[lasts] for part in self[1:3])
        return Curve(values[lasts], caught, false_alarms)
