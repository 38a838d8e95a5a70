"""`projection`: training rows, test rows and prototypes in one embedding."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from competitive_cli.analysis import embedding
from competitive_cli.analysis.embedding import Embedding, Sample
from competitive_cli.core.classifier.learned_space import learned_space
from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.core.random import RandomStream
from competitive_cli.model.classifier import Classifier
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.render.colours import DISTINCT, INK, MUTED, OTHER, palette_indices
from competitive_cli.render.plots.labels import as_label, write_names
from competitive_cli.render.plots.legends import add_legend, commonest
from competitive_cli.render.plots.map_panel import MOST_VECTOR_SHAPES, links
from competitive_cli.render.plots.plot import Plot
from competitive_cli.render.sections import counted, percent
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError

_MOST_ROWS = 5000
_MOST_TSNE_ROWS = 1500
_MOST_TSNE_UNITS = 2500
_MOST_COLOURED_CLUSTERS = 32
_MOST_LINKED_UNITS = 900
_WIDTH = 6.6
_MARKERS = "o^sv"
_TITLES = {"pca": "Principal components", "tsne": "t-SNE", "learned": "The learned space"}

# The colour and the marker of each group that has them.
Styles = dict[int, tuple[str, str]]


class Groups(NamedTuple):
    """What the points are coloured by, as indices into `names`; -1 is none."""

    title: str
    names: Sequence[str]
    rows: list[Array]  # for each sample
    units: Array


def draw_projection(plot: Plot) -> None:
    model, options = plot.model, plot.options
    method = options.embedding or ("pca" if model.metric is None else "learned")
    is_tsne = method == "tsne"
    tables = {"row": plot.table}
    if plot.test is not None:
        tables = {"training row": plot.table, "test row": plot.test}
    most = _MOST_TSNE_ROWS if is_tsne else _MOST_ROWS
    samples = [
        embedding.sample_of(model, table, most // (at + 1), RandomStream(options.seed, at), is_tsne)
        for at, table in enumerate(tables.values())
    ]
    embedded = _embed(plot, method, samples)
    *rows, units = embedded.places
    groups = _groups(plot, samples)
    styles = _styles(np.concatenate([*groups.rows, groups.units]))

    axes = _scatter_panel(plot, method, embedded)
    size = float(np.clip(420 / np.sqrt(sum(map(len, rows))), 8, 34))
    entries = _group_entries(groups, styles)
    for at, noun in enumerate(tables):
        entries.append((_draw_rows(axes, rows[at], groups.rows[at], styles, size, at > 0), noun))
    if lattice := model.lattice:
        entries.append((_draw_lattice(axes, units, lattice, linked=not is_tsne), "unit"))
    else:
        entries.append((_draw_prototypes(axes, units, groups.units, styles), "prototype"))
    crowded = len(styles) > len(DISTINCT)
    if not lattice and (isinstance(model, Clusterer) or (crowded and len(units) == len(styles))):
        write_names(axes, list(units), plot.unit_names())
    elif crowded:
        # Colour alone would not tell so many apart, so each group is named at its median.
        present = np.intersect1d(list(styles), groups.rows[0]).tolist()
        medians = [np.median(rows[0][groups.rows[0] == code], axis=0) for code in present]
        write_names(axes, medians, [groups.names[code] for code in present])
    handles, labels = zip(*entries, strict=True)
    add_legend(axes, handles, labels, groups.title)

    drawn = " and ".join(
        (f"{len(places):,} of " if len(places) < len(table) else "") + counted(len(table), noun)
        for places, (noun, table) in zip(rows, tables.items(), strict=True)
    )
    note = "Near points are alike; the sizes of gaps mean little." if is_tsne else ""
    space = "after scaling" if method == "pca" or model.metric is None else "by the learned metric"
    plot.finish(_TITLES[method], f"{drawn}, {space}.", note)


def _embed(plot: Plot, method: str, samples: list[Sample]) -> Embedding:
    model = plot.model
    matrices = [*(sample.values for sample in samples), model.weights]
    if method == "pca" or model.metric is None:
        matrices = embedding.imputed(matrices, model.distance)
    else:
        matrices = [learned_space(plot.classifier.prototypes, matrix) for matrix in matrices]
    if method != "tsne":
        if model.distance.is_angular:
            matrices[-1] = embedding.among_rows(matrices[-1], matrices[0])
        return embedding.by_components(matrices)
    if len(model.weights) > _MOST_TSNE_UNITS:
        raise InputError(f"--embedding tsne takes at most {_MOST_TSNE_UNITS:,} units; use pca")
    return embedding.by_tsne(matrices, model.distance, plot.options.seed)


def _groups(plot: Plot, samples: list[Sample]) -> Groups:
    """The classes if the rows have any, else the clusters if they are few."""
    model, units = plot.model, np.arange(len(plot.model.weights))
    trained, unit_classes = [], np.full_like(units, -1)
    if isinstance(model, Classifier):
        trained, unit_classes = list(model.roles.class_labels), model.prototypes.classes
    if labels := list(dict.fromkeys(chain(trained, *(sample.labels for sample in samples)))):
        codes = {label: code for code, label in enumerate(labels)}
        rows = [np.array([*map(codes.get, each.labels), -1])[each.classes] for each in samples]
        return Groups(plot.class_name, labels, rows, unit_classes)
    codebook = plot.clusterer.codebook
    if len(codebook.centres) > _MOST_COLOURED_CLUSTERS:
        return Groups("", [], [sample.classes for sample in samples], unit_classes)
    names = list(map(plot.clusterer.title, range(len(codebook.centres))))
    rows = [codebook.clusters_of(sample.winners) for sample in samples]
    return Groups("Cluster", names, rows, codebook.clusters_of(units))


def _styles(codes: Array) -> Styles:
    """Colours come round again with another marker. Of very many groups, the rarest get none."""
    most = len(DISTINCT) * len(_MARKERS)
    shown = commonest(np.bincount(codes + 1)[1:], most).tolist()
    return {
        code: (DISTINCT[at % len(DISTINCT)], _MARKERS[at // len(DISTINCT)])
        for code, at in zip(shown, palette_indices(shown, most), strict=True)
    }


def _scatter_panel(plot: Plot, method: str, embedded: Embedding) -> Axes:
    across, down = np.ptp(np.vstack(embedded.places), axis=0)
    axes = plot.figure.panel(0, 0, _WIDTH, _WIDTH * float(np.clip(down / (across or 1), 0.5, 0.9)))
    axes.set_aspect("equal", adjustable="datalim")
    axes.spines[:].set_visible(True)
    if embedded.shares is None:
        axes.set(xlabel="t-SNE 1", ylabel="t-SNE 2", xticks=[], yticks=[])
    else:
        name = "Component" if method == "pca" else "Learned axis"
        first, second = map(percent, embedded.shares)
        axes.set(xlabel=f"{name} 1 ({first} of the variance)", ylabel=f"{name} 2 ({second})")
    return axes


def _handle(colour: str, marker: str = "o", **style: Any) -> Line2D:
    """A marker for the legend. Each function that draws points returns theirs."""
    return Line2D([], [], color=colour, marker=marker, linestyle="", **style)


def _group_entries(groups: Groups, styles: Styles) -> list[tuple[Line2D, str]]:
    if not styles:
        return []
    entries = [(_handle(*style), as_label(groups.names[code])) for code, style in styles.items()]
    if not np.isin(np.concatenate(groups.rows), list(styles)).all():
        entries.append((_handle(OTHER), "other or unknown"))
    return [*entries, (_handle("none"), "")]


def _draw_rows(
    axes: Axes, places: Array, codes: Array, styles: Styles, size: float, hollow: bool
) -> Line2D:
    plain = (OTHER if styles else DISTINCT[4], "o")
    colours, markers = np.transpose([styles.get(code, plain) for code in codes.tolist()])
    # In a fixed shuffle, so that the last class of a sorted file does not cover the others.
    order = RandomStream(0).permutation(len(places))
    for marker in sorted(set(markers.tolist()), key=_MARKERS.index):
        chosen = order[markers[order] == marker]
        inks = colours[chosen].tolist()
        paint: dict[str, Any] = {"facecolors": inks, "linewidths": 0}
        if hollow:
            paint = {"facecolors": "none", "edgecolors": inks, "linewidths": 0.3 + size / 50}
        x, y = places[chosen].T
        axes.scatter(x, y, s=size, marker=marker, alpha=0.75, **paint)
    return _handle(MUTED, markerfacecolor="none" if hollow else MUTED)


def _draw_lattice(axes: Axes, units: Array, lattice: Lattice, linked: bool) -> Line2D:
    """The map's units; if `linked`, with a line between those that share a side."""
    boldness = float(np.clip(12 / np.sqrt(len(units)), 0.45, 2.5))
    if linked and len(units) <= _MOST_LINKED_UNITS:
        pairs = links(lattice)
        axes.add_collection(
            LineCollection(list(units[pairs]), colors=INK, linewidths=0.45 * boldness, alpha=0.45)
        )
    x, y = units.T
    dots = axes.scatter(x, y, s=9 * boldness**2, c=INK, marker="D", linewidths=0, zorder=3)
    dots.set_rasterized(len(units) > MOST_VECTOR_SHAPES)
    return _handle(INK, "D", markersize=4)


def _draw_prototypes(axes: Axes, units: Array, codes: Array, styles: Styles) -> Line2D:
    colours = [styles[code][0] if code in styles else "white" for code in codes.tolist()]
    size = float(np.clip(340 / np.sqrt(len(units)), 14, 85))
    x, y = units.T
    axes.scatter(x, y, s=size, c=colours, marker="D", edgecolors=INK, linewidths=1.1, zorder=3)
    return _handle(INK, "D", markerfacecolor="white")
