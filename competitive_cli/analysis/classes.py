"""How well clusters match a class that training never saw."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from competitive_cli.data.dataset import plain_number
from competitive_cli.support.arrays import Array

_YES = ("yes", "y", "true", "t", "1", "ja", "oui", "si", "sí")


def telling_label(counts: Mapping[str, float]) -> str:
    """Of two labels, the one whose rate people quote: that which says yes, or else the rarer."""
    return min(reversed(list(counts)), key=lambda label: (label.lower() not in _YES, counts[label]))


def best_match(counts: Array) -> Array:
    """For [class][cluster] counts, each cluster's class in the best one-to-one match, or -1."""
    from lap import lapjv

    classes, clusters = counts.shape
    # A class can only be matched within its `classes` best clusters.
    best = np.argsort(-counts, axis=1, kind="stable")[:, :classes]
    rivals = np.flatnonzero(np.bincount(best.ravel()))
    gains = np.zeros((max(classes, len(rivals)),) * 2)
    gains[:classes, : len(rivals)] = counts[:, rivals]
    chosen = lapjv(gains.max() - gains)[2][: len(rivals)]
    matched = np.full(clusters, -1)
    matched[rivals] = np.where(gains[chosen, np.arange(len(rivals))] > 0, chosen, -1)
    return matched


def adjusted_rand(counts: Array) -> float:
    def pairs(sizes: Array) -> float:
        return float((sizes * (sizes - 1)).sum() / 2)

    by_class, by_cluster = pairs(counts.sum(axis=1)), pairs(counts.sum(axis=0))
    chance = by_class * by_cluster / (pairs(counts.sum()) or 1)
    best = (by_class + by_cluster) / 2
    return 1.0 if best == chance else (pairs(counts) - chance) / (best - chance)


def class_figures(name: str, labels: Sequence[str], counts: Array, rows: int) -> dict[str, Any]:
    """`counts` is [class][cluster] weight, and `rows` the number of rows that were clustered."""
    matched = best_match(counts)
    wrong = np.arange(len(labels))[:, None] != matched
    total = float(counts.sum())
    # Pairs are counted among rows, so weights below 1 are scaled up to stand for them.
    as_rows = counts if (counts % 1 == 0).all() else counts / total * rows
    return {
        "attribute": name,
        "labels": list(labels),
        "counts": [[plain_number(count) for count in line] for line in counts.tolist()],
        "matched": [labels[match] if match >= 0 else None for match in matched.tolist()],
        "incorrect": plain_number(float(counts[wrong].sum())),
        "purity": float(counts.max(axis=0).sum()) / total,
        "adjusted_rand": adjusted_rand(as_rows),
    }
