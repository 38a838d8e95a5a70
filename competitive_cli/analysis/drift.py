"""The `drift` of a report: new rows beside the summary that a model keeps of its training rows."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from competitive_cli.analysis.row_summary import RowTally, edges_of, summary_of
from competitive_cli.analysis.shifts import (
    Shares,
    mix_evidence,
    rank_evidence,
    ratio,
    share_evidence,
)
from competitive_cli.model.base import Model
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.model.groups import groups_of
from competitive_cli.model.row_summary import RowSummary
from competitive_cli.support.arrays import Array

Drift = dict[str, Any]

# Bounds on the chance of a false alarm, which the features share. The bounds are loose, by about
# ten times. Most goes to the test of ranks, which is the first to see a small move.
_CHANCE_BY_RANKS, _CHANCE_BY_SHARES = 0.005, 0.002
_ENOUGH_FOR_GROUPS = -math.log(_CHANCE_BY_SHARES)
# Units lie nearer to their own rows than to new ones, the more so the fewer rows and the more
# columns each has. That alone shifts shares, by less than these allow in scripts/bench_drift.py.
_GROUP_ALLOWANCE, _OUTLIER_ALLOWANCE = 0.07, 2.0
# Rarer labels are commoner in training than anywhere else, since it was there that they were found.
_FEWEST_LABEL_ROWS = 4.5


def drift_of(model: Model, tally: RowTally) -> Drift | None:
    """None for the very rows that the model was trained on, and for no rows."""
    training = model.row_summary
    assert training
    now = summary_of(tally, model.encoding, training.cuts)
    if not now.rows or now.as_document() == training.as_document():
        return None
    features, groups = _Features(model, now, training), _groups(model, now, training)
    # New rows need not have the outcomes that shaped the model, and are then placed less surely.
    for name in model.roles.also_trained:
        if features.figures[name]["missing"] > 1 - 1e-9:
            features.findings[name], groups["shares_moved"] = [], False
    return {
        "drifted": [name for name, found in features.findings.items() if found],
        **groups,
        "rows": now.rows,
        "training_rows": training.rows,
        "findings": [finding for found in features.findings.values() for finding in found],
        "features": features.figures,
    }


def has_moved(drift: Drift | None) -> bool:
    if not drift:
        return False
    return bool(drift["drifted"] or drift["shares_moved"] or drift.get("outliers", {}).get("moved"))


def _groups(model: Model, now: RowSummary, training: RowSummary) -> Drift:
    """The shares of the clusters or predicted classes, and of the outliers."""
    groups, outliers = [], []
    for side in now, training:
        answered = side.groups.sum(keepdims=True)
        rows = side.sample_rows * ratio(answered, side.rows)
        groups.append(Shares(ratio(side.groups, answered), rows))
        outliers.append(Shares(ratio(side.outliers, answered), rows))
    units, width = model.weights.shape
    rows_per_unit = training.rows / units
    allowance = _GROUP_ALLOWANCE * math.sqrt(width / rows_per_unit)
    # A map of few rows has empty units, which new rows will find.
    allowance += _rare(groups[1].share, groups[1].rows).sum()
    moved = (
        mix_evidence(groups[0], groups[1], np.zeros(1, np.intp), allowance)[0] > _ENOUGH_FOR_GROUPS
    )
    noun, names = groups_of(model)
    shares = zip(names, groups[0].share.tolist(), groups[1].share.tolist(), strict=True)
    found: Drift = {
        "shares_moved": bool(moved),
        "shares": [{noun: name, "share": new, "training_share": old} for name, new, old in shares],
    }
    if isinstance(model, Clusterer):
        for share, name in zip(found["shares"], model.names, strict=False):
            share["name"] = name or None
        allowance = _OUTLIER_ALLOWANCE * math.sqrt(width + 8) / rows_per_unit
        new, old = (side.share.item() for side in outliers)
        rose = bool(
            new > old
            and share_evidence(outliers[0], outliers[1], allowance)[0] > _ENOUGH_FOR_GROUPS
        )
        found["outliers"] = {"share": new, "training_share": old, "moved": rose}
    return found


def _rare(shares: Array, rows: Array) -> Array:
    """The shares of just one row. Their sum is the share to expect of what training never saw,
    by Good and Turing's rule."""
    return shares * (shares * rows < 1.5)


class _Features:
    """By feature: its `figures` now and in training, and the `findings` of what moved."""

    def __init__(self, model: Model, now: RowSummary, training: RowSummary) -> None:
        features = model.encoding.features
        self.sides = now, training
        self.figures: dict[str, dict[str, Any]] = {
            each.name: {"kind": each.kind} for each in features
        }
        self.findings: dict[str, list[dict[str, Any]]] = {each.name: [] for each in features}
        self.by_ranks = math.log(len(features) / _CHANCE_BY_RANKS)
        self.by_shares = math.log(len(features) / _CHANCE_BY_SHARES)

        missing = [Shares(ratio(s.missing, s.rows), s.sample_rows) for s in self.sides]
        self._compare(list(self.figures), "missing", *missing)
        nominal = np.array([each.kind == "nominal" for each in features])
        known = [side.rows * (1 - side.share) for side in missing]
        numbers = [each.name for each in features if each.kind != "nominal"]
        self._numbers(numbers, [rows[~nominal] for rows in known])
        if labels := {each.name: each.labels for each in features if each.kind == "nominal"}:
            self._labels(labels, [rows[nominal] for rows in known])

    def _numbers(self, names: list[str], known: list[Array]) -> None:
        medians, middles, zeros, below = [], [], [], []
        for side, rows in zip(self.sides, known, strict=True):
            count = side.zeros + side.nonzeros
            medians.append(np.where(count > 0, side.medians, np.nan))
            middles.append(np.where(side.nonzeros > 0, side.cuts[len(side.cuts) // 2], np.nan))
            zeros.append(Shares(ratio(side.zeros, count), rows * (count > 0)))
            below.append(
                Shares(ratio(side.below, side.nonzeros), rows * ratio(side.nonzeros, count))
            )
        self._record(names, "median", *medians)
        self._record(names, "nonzero_median", *middles)
        self._compare(names, "zeros", *zeros)
        shifts, by_ranks = rank_evidence(*below)
        self._set(names, "shift", np.where(np.isnan(middles).any(axis=0), np.nan, shifts))

        cuts = self.sides[1].cuts
        by_edge, edges = share_evidence(below[0], below[1]), edges_of(cuts)
        by_edges = by_edge.max(axis=0) - math.log(len(cuts))
        for at in np.flatnonzero((by_ranks > self.by_ranks) | (by_edges > self.by_shares)).tolist():
            # The median says it best, unless it hides the move.
            new, old = (side.share[:, at] for side in below)
            told = [
                (figure, pair[0][at], pair[1][at])
                for figure, pair in (("median", medians), ("nonzero_median", middles))
                if (pair[0][at] - pair[1][at]) * shifts[at] > 0
            ]
            edge = np.abs(new - old).argmax()
            if told and abs(shifts[at]) >= abs(new - old)[edge]:
                self._find(names[at], *told[0])
            elif new[edge] > old[edge]:
                self._find(names[at], "below", new[edge], old[edge], value=edges[edge, at].item())
            else:
                shares = 1 - new[edge], 1 - old[edge]
                self._find(names[at], "above", *shares, value=edges[edge, at].item())

    def _labels(self, labels: dict[str, tuple[str, ...]], known: list[Array]) -> None:
        names = list(labels)
        sizes = np.array([len(each) + 1 for each in labels.values()])
        starts = np.cumsum(sizes) - sizes

        def sums(by_label: Array) -> Array:
            return np.add.reduceat(by_label, starts)

        def mixed(counts: Array) -> Array:
            return ratio(counts, np.repeat(sums(counts), sizes))

        new, old = (mixed(side.labels) for side in self.sides)
        known = [rows * (sums(side) > 0) for rows, side in zip(known, (new, old), strict=True)]
        both = (known[0] > 0) & (known[1] > 0)
        self._set(names, "shift", np.where(both, sums(np.abs(new - old)) / 2, np.nan))
        unseen = Shares(new[starts + sizes - 1], known[0])
        self._set(names, "unseen", np.where(known[0] > 0, unseen.share, np.nan))

        rows = np.repeat(known[1], sizes)
        expected = Shares(sums(_rare(old, rows)).clip(max=1), known[1])
        renamed = (unseen.share > expected.share) & (
            share_evidence(unseen, expected) > self.by_shares
        )
        for at in np.flatnonzero(renamed).tolist():
            self._find(names[at], "unseen", unseen.share[at], 0)

        common = old * rows > _FEWEST_LABEL_ROWS
        mixes = [
            Shares(mixed(side * common), rows * sums(side * common))
            for side, rows in zip((new, old), known, strict=True)
        ]
        moved = mix_evidence(mixes[0], mixes[1], starts) > self.by_shares
        for at in np.flatnonzero(moved).tolist():
            part = slice(starts[at], starts[at] + sizes[at] - 1)
            place = np.abs(new[part] - old[part]).round(12).argmax()
            label = labels[names[at]][place]
            self._find(names[at], "label", new[part][place], old[part][place], label=label)

    def _compare(self, names: list[str], figure: str, now: Shares, training: Shares) -> None:
        shown = (np.where(side.rows > 0, side.share, np.nan) for side in (now, training))
        self._record(names, figure, *shown)
        for at in np.flatnonzero(share_evidence(now, training) > self.by_shares).tolist():
            self._find(names[at], figure, now.share[at], training.share[at])

    def _record(self, names: list[str], figure: str, now: Array, training: Array) -> None:
        self._set(names, figure, now)
        self._set(names, f"training_{figure}", training)

    def _set(self, names: list[str], key: str, values: Array) -> None:
        for name, value in zip(names, values.tolist(), strict=True):
            self.figures[name][key] = value if value == value else None

    def _find(self, name: str, figure: str, now: float, training: float, **more: Any) -> None:
        found = {"feature": name, "figure": figure, "now": float(now), "training": float(training)}
        self.findings[name].append(found | more)
