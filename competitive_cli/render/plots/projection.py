"""`projection`: training rows, test rows and prototypes in one embedding."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from competitive_cli.analysis import embedding
from competitive_cli.analysis.embedding import Embedding, Sample
from competitive_cli.arrays import Array
from competitive_cli.core.chance import Chance
from competitive_cli.core.lattice import Lattice
from competitive_cli.errors import InputError
from competitive_cli.render.colours import DISTINCT, INK, MUTED, OTHER
from competitive_cli.render.plots.board import MOST_VECTOR_SHAPES
from competitive_cli.render.plots.keys import commonest, legend, named
from competitive_cli.render.plots.picture import Picture
from competitive_cli.render.plots.subject import Caption, Subject
from competitive_cli.render.sections import counted, percent

_MOST_ROWS = 5000
_MOST_TSNE_ROWS = 1500
_MOST_TSNE_UNITS = 2500
_MOST_NAMED_UNITS = 60
_MOST_THREADED_UNITS = 900
_MARKERS = "o^sv"
_TITLES = {"pca": "Principal components", "tsne": "t-SNE", "learned": "The learned space"}


class Groups(NamedTuple):
    """What the points are coloured by: for each sample and then the units, places in `names`."""

    title: str
    names: Sequence[str]
    codes: list[Array]


def draw_projection(picture: Picture, subject: Subject) -> Caption:
    model, options = subject.model, subject.options
    method = options.embedding or "pca"
    tables = [subject.table] if subject.test is None else [subject.table, subject.test]
    most = _MOST_TSNE_ROWS if method == "tsne" else _MOST_ROWS
    samples = [
        embedding.sample_of(model, table, most // (at + 1), Chance(options.seed, at))
        for at, table in enumerate(tables)
    ]
    embedded = _embed(subject, method, samples)
    *rows, units = embedded.places
    groups = _groups(subject, samples)

    across, down = np.ptp(np.vstack(embedded.places), axis=0)
    axes = picture.panel(0, 0, 6.6, float(np.clip(6.6 * down / (across or 1), 3.4, 6.2)))
    axes.set_aspect("equal", adjustable="datalim")
    axes.spines[:].set_visible(True)
    shown = commonest(
        np.bincount(np.concatenate(groups.codes) + 1)[1:], len(DISTINCT) * len(_MARKERS)
    )
    styles = {
        code: _style(code if shown[-1] < 32 else at) for at, code in enumerate(shown.tolist())
    }
    size = float(np.clip(420 / np.sqrt(sum(map(len, rows))), 8, 34))
    for at, (places, codes) in enumerate(zip(rows, groups.codes, strict=False)):
        _draw_rows(axes, places, codes, styles, size, hollow=at > 0)
    noun, names = subject.unit_names()
    if model.codebook.lattice:
        mark = _draw_net(axes, units, model.codebook.lattice, method != "tsne")
        if len(styles) > len(DISTINCT):
            _name_groups(axes, rows[0], groups, list(styles))
    else:
        mark = _draw_prototypes(axes, units, groups.codes[-1], styles, names)
    _label_axes(axes, method, embedded)

    kinds = ["row"] if len(tables) == 1 else ["training row", "test row"]
    entries = [(_mark(c, m), named(groups.names[code])) for code, (c, m) in styles.items()]
    if any(not np.isin(codes, shown).all() for codes in groups.codes[:-1]) and entries:
        entries.append((_mark(OTHER, "o"), "other or unknown"))
    entries.append((_mark("none", "o"), "")) if entries else None
    entries.append((_mark(MUTED, "o"), kinds[0]))
    if len(tables) > 1:
        entries.append((_mark(MUTED, "o", markerfacecolor="none"), kinds[1]))
    entries.append((mark, "unit" if model.codebook.lattice else noun.lower()))
    legend(axes, *zip(*entries, strict=True), named(groups.title))  # type: ignore[arg-type]
    drawn = [
        (f"{len(places):,} of " if len(places) < len(table) else "") + counted(len(table), kind)
        for places, table, kind in zip(rows, tables, kinds, strict=True)
    ]
    note = "Near points are alike; the sizes of gaps mean little." if method == "tsne" else ""
    return Caption(_TITLES[method], [f"{' and '.join(drawn)}, after scaling.", note])


def _embed(subject: Subject, method: str, samples: list[Sample]) -> Embedding:
    codebook = subject.model.codebook
    matrices = [*(sample.values for sample in samples), codebook.weights]
    matrices = embedding.completed(matrices, codebook.distance)
    if method != "tsne":
        return embedding.by_components(matrices)
    if len(codebook.weights) > _MOST_TSNE_UNITS:
        raise InputError(f"--embedding tsne takes at most {_MOST_TSNE_UNITS:,} units; use pca")
    return embedding.by_tsne(matrices, codebook.distance, subject.options.seed)


def _groups(subject: Subject, samples: list[Sample]) -> Groups:
    codebook = subject.model.codebook
    units = np.arange(len(codebook.weights))
    if labels := list(dict.fromkeys(label for sample in samples for label in sample.labels)):
        places = {label: place for place, label in enumerate(labels)}
        codes = [np.array([*map(places.get, own.labels), -1])[own.classes] for own in samples]
        return Groups(
            subject.model.roles.class_name or "", labels, [*codes, np.full_like(units, -1)]
        )
    winners = [*(sample.winners for sample in samples), units]
    count = len(codebook.centres)
    if codebook.lattice and count > len(DISTINCT) * len(_MARKERS):
        return Groups("", [], [np.full_like(own, -1) for own in winners])
    return Groups("Cluster", list(map(str, range(count))), list(map(codebook.clusters_of, winners)))


def _style(place: int) -> tuple[str, str]:
    return DISTINCT[place % len(DISTINCT)], _MARKERS[place // len(DISTINCT)]


def _mark(colour: str, marker: str, **style: Any) -> Line2D:
    return Line2D([], [], color=colour, marker=marker, linestyle="", **style)


def _draw_rows(
    axes: Axes,
    places: Array,
    codes: Array,
    styles: dict[int, tuple[str, str]],
    size: float,
    hollow: bool,
) -> None:
    plain = (OTHER if styles else DISTINCT[4], "o")
    colours, markers = np.transpose([styles.get(code, plain) for code in codes.tolist()])
    # In a fixed shuffle, so that the last class of a sorted file does not cover the others.
    order = Chance(0).permutation(len(places))
    for marker in _MARKERS:
        chosen = order[markers[order] == marker]
        own = colours[chosen].tolist()
        paint: dict[str, Any] = {"facecolors": own, "linewidths": 0}
        if hollow:
            paint = {"facecolors": "none", "edgecolors": own, "linewidths": 0.3 + size / 50}
        if own:
            axes.scatter(*places[chosen].T, s=size, marker=marker, alpha=0.75, **paint)


def _draw_net(axes: Axes, units: Array, lattice: Lattice, threads: bool) -> Line2D:
    """The map's units, with a thread between those that share a side."""
    fine = float(np.clip(12 / np.sqrt(len(units)), 0.45, 2.5))
    many = len(units) > MOST_VECTOR_SHAPES
    if threads and len(units) <= _MOST_THREADED_UNITS:
        pairs = lattice.neighbours()
        pairs = pairs[(pairs[:, 0] < pairs[:, 1]) & (lattice.squared_distances(*pairs.T) == 1)]
        net = LineCollection(list(units[pairs]), colors=INK, linewidths=0.45 * fine, alpha=0.45)
        axes.add_collection(net)
    axes.scatter(*units.T, s=9 * fine**2, c=INK, marker="D", lw=0, zorder=3, rasterized=many)
    return _mark(INK, "D", markersize=4)


def _draw_prototypes(
    axes: Axes, units: Array, codes: Array, styles: dict[int, tuple[str, str]], names: Sequence[str]
) -> Line2D:
    few = len(units) <= _MOST_NAMED_UNITS
    colours = [styles.get(code, ("white",))[0] for code in codes.tolist()]
    axes.scatter(
        *units.T, s=85 if few else 30, c=colours, marker="D", edgecolors=INK, lw=1.2, zorder=3
    )
    if few:
        _write_names(axes, units, names)
    return _mark(INK, "D", markerfacecolor="white")


def _name_groups(axes: Axes, places: Array, groups: Groups, shown: list[int]) -> None:
    """Each group's name at its median, where colour alone would not tell so many apart."""
    present = np.intersect1d(shown, groups.codes[0])
    medians = np.array([np.median(places[groups.codes[0] == code], axis=0) for code in present])
    _write_names(axes, medians, [groups.names[code] for code in present])


def _write_names(axes: Axes, places: Array, names: Sequence[str]) -> None:
    """Each name at the first corner of its place where it covers no other; else not at all."""
    axes.autoscale_view()
    axes.apply_aspect()
    ground = {"boxstyle": "round,pad=0.12", "facecolor": "white", "alpha": 0.8, "linewidth": 0}
    style: dict[str, Any] = {"textcoords": "offset points", "weight": "bold", "size": 8}
    taken: list[Bbox] = []
    for place, name in zip(places, names, strict=True):
        text = axes.annotate(named(name, 18), place, (0, 0), bbox=ground, zorder=4, **style)
        for across, up in ((1, 1), (-1, 1), (1, -1), (-1, -1)):
            text.set(position=(5 * across, 4 * up), ha="left" if across > 0 else "right")
            text.set_verticalalignment("bottom" if up > 0 else "top")
            if not (box := text.get_window_extent()).count_overlaps(taken):
                taken.append(box)
                break
        else:
            text.remove()


def _label_axes(axes: Axes, method: str, embedded: Embedding) -> None:
    if embedded.shares is None:
        axes.set(xlabel="t-SNE 1", ylabel="t-SNE 2", xticks=[], yticks=[])
        return
    name = "Component" if method == "pca" else "Learned axis"
    first, second = (percent(share) for share in embedded.shares)
    axes.set(xlabel=f"{name} 1 ({first} of the variance)", ylabel=f"{name} 2 ({second})")
