"""One plain line on what sets each cluster apart."""

from __future__ import annotations

import numpy as np

from competitive_cli.analysis.census import Census, Counts
from competitive_cli.data.summary import Summary
from competitive_cli.data.table import Table

_MOST_TRAITS = 3
_LEAST_DEVIATIONS = 0.5
_LEAST_SHARE = 0.6
_LEAST_EXTRA_SHARE = 0.15


def describe_clusters(
    table: Table, census: Census, counts: Counts, summary: Summary, whole: Summary
) -> list[list[str]]:
    """Each cluster's strongest traits. Numbers and labels compete in deviations from the whole."""
    attributes = table.attributes
    numeric = [column for column in census.columns if attributes[column].kind == "numeric"]
    slots = census.slots
    label_columns = np.repeat(slots.columns, np.diff(slots.starts))
    with np.errstate(all="ignore"):
        scale = whole.deviation[numeric]
        shifts = summary.mean[:, numeric] / scale - whole.mean[numeric] / scale
        shifts[~np.isfinite(shifts) | (summary.weight[:, numeric] == 0)] = 0
        shares = counts.labels / summary.weight[:, label_columns]
        usual = counts.labels.sum(axis=0) / whole.weight[label_columns]
        marked = (shares >= _LEAST_SHARE) & (shares - usual >= _LEAST_EXTRA_SHARE)
        label_shifts = np.where(marked, (shares - usual) / np.sqrt(usual * (1 - usual)), 0)
    strengths = np.hstack([np.abs(shifts) * (np.abs(shifts) >= _LEAST_DEVIATIONS), label_shifts])

    def trait(cluster: int, place: int) -> str:
        if place < len(numeric):
            shift = shifts[cluster, place]
            name = attributes[numeric[place]].name
            return f"{'high' if shift > 0 else 'low'} {name} ({shift:+.1f} sd)"
        slot = place - len(numeric)
        name, _, labels = attributes[label_columns[slot]]
        label = labels[slot - slots.starts[np.searchsorted(slots.starts, slot, "right") - 1]]
        return f"{name} {'always' if shares[cluster, slot] > 1 - 1e-9 else 'mostly'} {label}"

    # Rounded, so that equal traits keep the file's order whatever their last bits.
    strongest = np.argsort(-strengths.round(9), axis=1, kind="stable")[:, :_MOST_TRAITS]
    return [
        [trait(cluster, place) for place in places if strengths[cluster, place] > 0]
        for cluster, places in enumerate(strongest.tolist())
    ]
