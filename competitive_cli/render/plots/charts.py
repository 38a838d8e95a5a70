"""Bars and lines: `relevances`, `words`, `training`, and `hits` and `classes` with no lattice."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from competitive_cli.analysis.classifying import relevance_method, relevances
from competitive_cli.analysis.units import count_units
from competitive_cli.analysis.words import MOST_DISTINCTIVE_WORDS, distinctive_words
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.options.classifying import KOHONEN_RATES
from competitive_cli.render.colours import DISTINCT, MUTED, category_colours
from competitive_cli.render.layouts.classifying import RELEVANCE_OF
from competitive_cli.render.plots.labels import as_label, label_within, number_label, text_inches
from competitive_cli.render.plots.legends import add_legend, commonest, round_ticks
from competitive_cli.render.plots.maps import count_classes
from competitive_cli.render.plots.plot import Plot
from competitive_cli.render.sections import counted, percent
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError

MOST_WORD_PANELS = 36
_MOST_BARS = 60
_DEFAULT_RELEVANCES = 30
_DEFAULT_WORDS = 12
_WORD_PANEL_INCHES = 2.0


def _bar_panel(
    plot: Plot, names: Sequence[str], width: float = 5, corner: tuple[float, float] = (0, 0)
) -> Axes:
    """A panel with a line for each name, from the top down."""
    axes = plot.figure.panel(*corner, width, len(names) * float(np.clip(3 / len(names), 0.2, 0.42)))
    axes.set_yticks(range(len(names)), map(as_label, names))
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    return axes


def _cluster_panel(plot: Plot, hits: Array) -> tuple[Axes, Array, str]:
    """A bar panel for the largest clusters, their numbers, and a note if some are left out."""
    shown = commonest(hits + 1, _MOST_BARS)
    axes = _bar_panel(plot, list(map(plot.clusterer.title, shown)))
    axes.set_ylabel("Cluster")
    axes.xaxis.set_major_locator(round_ticks(5, integer=True))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    cut = f"The {len(shown)} largest of {counted(len(hits), 'cluster')}."
    return axes, shown, cut if len(shown) < len(hits) else ""


def draw_hits(plot: Plot) -> None:
    hits = count_units(plot.model, plot.table)[0].hits
    axes, shown, cut = _cluster_panel(plot, hits)
    bars = axes.barh(range(len(shown)), hits[shown], 0.72, color=DISTINCT[0])
    shares = [f"{count:,} ({percent(count / max(1, hits.sum()))})" for count in hits[shown]]
    axes.bar_label(bars, shares, padding=4, size=8, color=MUTED)
    axes.set_xlabel("Rows")
    plot.finish("Hits", f"The rows that each cluster wins, of {hits.sum():,}.", cut)


def draw_classes(plot: Plot) -> None:
    hits, weights, names, colours = count_classes(plot)
    axes, shown, cut = _cluster_panel(plot, hits)
    weights = weights[shown]
    lefts = weights.cumsum(axis=1) - weights
    for at, colour in enumerate(colours):
        lines = np.flatnonzero(weights[:, at])
        widths, starts = weights[lines, at], lefts[lines, at]
        axes.barh(lines, widths, 0.78, starts, color=colour, edgecolor="white", linewidth=0.5)
    axes.set_xlabel("Weight of rows" if plot.table.weighted else "Rows")
    add_legend(axes, colours, names, plot.class_name)
    plot.finish("Classes", "The classes of the rows in each cluster.", cut)


def draw_relevances(plot: Plot) -> None:
    shares = relevances(plot.classifier)
    assert shares
    names = sorted(shares, key=lambda name: -shares[name])
    names = names[: plot.options.top or _DEFAULT_RELEVANCES]
    lengths = [shares[name] for name in names]
    axes = _bar_panel(plot, names)
    bars = axes.barh(range(len(names)), lengths, 0.72, color=DISTINCT[0], zorder=2)
    box = {"facecolor": "white", "linewidth": 0, "pad": 1}
    axes.bar_label(bars, list(map(percent, lengths)), padding=4, size=8, color=MUTED, bbox=box)
    axes.axvline(1 / len(shares), color=MUTED, linewidth=0.8, linestyle="--", zorder=1.8)
    axes.xaxis.set_major_locator(round_ticks(6))
    axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    axes.set_xlabel("Share of the relevance")
    whole = RELEVANCE_OF[relevance_method(plot.classifier) or ""]
    note = f"Each attribute's share of {whole}. The dashed line is an equal share."
    cut = f"These {len(names)} of {len(shares):,} hold {percent(sum(lengths))}."
    plot.finish("Relevances", note, cut if len(names) < len(shares) else "")


def draw_words(plot: Plot) -> None:
    count = plot.options.top or _DEFAULT_WORDS
    if count > MOST_DISTINCTIVE_WORDS:
        raise InputError(f"--top must be at most {MOST_DISTINCTIVE_WORDS} for --kind words")
    noun, names, centres = _clusters_or_classes(plot)
    found = distinctive_words(plot.model, centres, np.arange(len(names)), np.ones(len(names)))
    assert found
    lists = [list(words.items())[:count] for words in found[:MOST_WORD_PANELS]]
    lines = max(1, *map(len, lists))
    longest = max((weight for words in lists for _, weight in words), default=1)
    widths = [text_inches(as_label(word)) for words in lists for word, _ in words]
    gap = 0.45 + max(widths, default=0)
    columns = len(lists) if len(lists) <= 3 else math.ceil(math.sqrt(len(lists)))
    colours = category_colours(len(lists))
    row_inches = 0.0
    for at, words in enumerate(lists):
        row, column = divmod(at, columns)
        corner = (column * (_WORD_PANEL_INCHES + gap), row * row_inches)
        labels = [word for word, _ in words] + [""] * (lines - len(words))
        axes = _bar_panel(plot, labels, _WORD_PANEL_INCHES, corner)
        row_inches = axes.bbox.height / plot.figure.dpi + 0.95
        axes.barh(range(len(words)), [weight for _, weight in words], 0.72, color=colours[at])
        axes.set(xlim=(0, 1.04 * longest), xlabel="Extra weight")
        axes.xaxis.set_major_locator(round_ticks(3))
        room = _WORD_PANEL_INCHES + gap / 2
        title = label_within(f"{noun} {names[at]}", room, weight="bold", size=10)
        axes.set_title(title, weight="bold")
    note = f"How much more a word weighs in one {noun.lower()} than in the others."
    cut = f"The first {len(lists)} of {len(found)}." if len(lists) < len(found) else ""
    plot.finish(f"Words that set each {noun.lower()} apart", note, cut)


def _clusters_or_classes(plot: Plot) -> tuple[str, list[str], Array]:
    """Which of the two the model has, with their names and their centres."""
    model = plot.model
    if isinstance(model, Clusterer):
        centres = model.codebook.centres
        return "Cluster", list(map(model.title, range(len(centres)))), centres
    classes = plot.classifier.prototypes.classes
    present = np.unique(classes).tolist()
    means = np.array([model.weights[classes == code].mean(axis=0) for code in present])
    return "Class", [model.roles.class_labels[code] for code in present], means


def draw_training(plot: Plot) -> None:
    epochs, errors = np.transpose(plot.model.history)
    options = plot.model.options.as_dict()
    label = f"Mean {plot.model.distance.name} distance to the winner"
    if options.get("algorithm") in KOHONEN_RATES:
        label, note = "Share of rows misjudged", "Counted as each training row was shown."
    elif "algorithm" in options:
        label, note = "Cost", "On the training rows; an epoch is one step of the optimiser."
        note += " It jumps where the penalty falls or prototypes are added."
    elif options["method"] == "batch":
        note = "Batch training: estimated from some rows of each pass."
    else:
        note = "Measured on the training rows."

    axes = plot.figure.panel(0, 0, 6, 3.4)
    marker = "o" if len(epochs) <= 40 else ""
    axes.plot(
        epochs, errors, color=DISTINCT[0], linewidth=2, marker=marker, markersize=4, clip_on=False
    )
    axes.annotate(
        number_label(errors[-1]),
        (epochs[-1], errors[-1]),
        (7, 0),
        textcoords="offset points",
        va="center",
        color=DISTINCT[0],
        weight="bold",
        annotation_clip=False,
    )
    axes.set(xlabel="Epoch", xlim=(0, max(1, epochs[-1])), ylabel=label)
    if errors.min() >= 0:
        axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(round_ticks(10, integer=True))
    axes.grid(axis="y")
    if ordering := options.get("ordering_epochs"):
        axes.axvline(ordering, color=MUTED, linewidth=0.8, linestyle="--")
        transform = axes.get_xaxis_transform()
        axes.text(ordering, 1.02, "ordering  ", ha="right", color=MUTED, transform=transform)
        axes.text(ordering, 1.02, "  convergence", ha="left", color=MUTED, transform=transform)
    plot.finish("Error by epoch", note)
