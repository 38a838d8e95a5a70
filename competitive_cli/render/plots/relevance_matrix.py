"""`matrix`: a learned metric as its relevance matrix, with that matrix's eigenvalues."""

from __future__ import annotations

import numpy as np
from matplotlib.ticker import PercentFormatter

from competitive_cli.core.classifier.learned_space import shared_metric
from competitive_cli.core.classifier.metric import column_relevances
from competitive_cli.core.distances import EUCLIDEAN
from competitive_cli.core.matrices import times
from competitive_cli.render.colours import DISTINCT
from competitive_cli.render.plots.heatmaps import heatmap
from competitive_cli.render.plots.legends import commonest, round_ticks
from competitive_cli.render.plots.plot import Plot
from competitive_cli.render.sections import percent

_DEFAULT_COLUMNS = 16
_MOST_WRITTEN_COLUMNS = 24
_MOST_EIGENVALUES = 30


def draw_matrix(plot: Plot) -> None:
    prototypes = plot.classifier.prototypes
    # The matrix is the same for any distance, and the Euclidean one gives its axes in order.
    metric = shared_metric(prototypes._replace(distance=EUCLIDEAN))
    diagonal = column_relevances(metric)
    assert metric is not None and diagonal is not None
    trace, kept = diagonal.sum(), commonest(diagonal, plot.options.top or _DEFAULT_COLUMNS)
    if metric.ndim == 1:
        matrix, eigenvalues = np.diag(diagonal[kept]), np.sort(diagonal)[::-1]
    else:
        matrix, eigenvalues = times(metric[:, kept].T, metric[:, kept]), (metric**2).sum(axis=1)
    matrix, eigenvalues = matrix / trace, eigenvalues[:_MOST_EIGENVALUES] / trace

    all_names = plot.model.encoding.column_names()
    names, largest = [all_names[at] for at in kept], matrix.max()
    written = len(kept) <= _MOST_WRITTEN_COLUMNS
    texts = [
        [f"{100 * cell:.0f}" if written and abs(cell) > 0.005 else "" for cell in line]
        for line in matrix.tolist()
    ]
    axes, bar = heatmap(plot, (1 + matrix / largest) / 2, "signed", texts, names, names, True)
    bar.set_ticks([0, 0.5, 1], labels=[percent(-largest), "0", percent(largest)])
    bar.set_label("Share of the trace")

    width, height = (dots / plot.figure.dpi for dots in (axes.bbox.width, axes.bbox.height))
    bars = plot.figure.panel(0, max(height, 1.8) + 0.5, width, 1.5)
    bars.bar(np.arange(len(eigenvalues)) + 1, eigenvalues, 0.72, color=DISTINCT[0], zorder=2)
    bars.set(xlabel="Axis of the learned space", ylabel="Eigenvalue")
    bars.set_xlim(0.4, len(eigenvalues) + 0.6)
    bars.xaxis.set_major_locator(round_ticks(10, integer=True))
    bars.yaxis.set_major_formatter(PercentFormatter(1))
    bars.grid(axis="y")
    note = "The weight of each pair of scaled columns in a distance."
    local = prototypes.stretches or (prototypes.metric is not None and prototypes.metric.ndim == 3)
    mean = "It is the mean over the prototypes." if local else ""
    axes_note = f"Two axes hold {percent(eigenvalues[:2].sum())}." if len(eigenvalues) > 2 else ""
    cut = f"The {len(kept)} heaviest of {len(all_names):,}." if len(kept) < len(all_names) else ""
    plot.finish("Relevance matrix", note, mean, cut, axes_note)
