"""`projection`: training rows, test rows and prototypes in one embedding."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from competitive_cli.analysis import embedding
from competitive_cli.analysis.embedding import Embedding, Sample
from competitive_cli.core.classifier.learned_space import learned_space
from competitive_cli.core.random import RandomStream
from competitive_cli.model.classifier import Classifier
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.render.colours import DISTINCT, MUTED, OTHER
from competitive_cli.render.plots import scatter
from competitive_cli.render.plots.keys import legend, named
from competitive_cli.render.plots.picture import Picture
from competitive_cli.render.plots.scatter import Styles, mark
from competitive_cli.render.plots.subject import Caption, Subject
from competitive_cli.render.sections import counted, percent
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError

_MOST_ROWS = 5000
_MOST_TSNE_ROWS = 1500
_MOST_TSNE_UNITS = 2500
_MOST_COLOURED_CLUSTERS = 32
_WIDTH = 6.6
_TITLES = {"pca": "Principal components", "tsne": "t-SNE", "learned": "The learned space"}


class Groups(NamedTuple):
    """What the points are coloured by, as places in `names`; -1 is none."""

    title: str
    names: Sequence[str]
    rows: list[Array]  # for each sample
    units: Array


def draw_projection(picture: Picture, subject: Subject) -> Caption:
    model, options = subject.model, subject.options
    method = options.embedding or ("pca" if model.metric is None else "learned")
    tables = {"row": subject.table}
    if subject.test is not None:
        tables = {"training row": subject.table, "test row": subject.test}
    most = _MOST_TSNE_ROWS if method == "tsne" else _MOST_ROWS
    samples = [
        embedding.sample_of(
            model, table, most // (at + 1), RandomStream(options.seed, at), method == "tsne"
        )
        for at, table in enumerate(tables.values())
    ]
    embedded = _embed(subject, method, samples)
    *rows, units = embedded.places
    groups = _groups(subject, samples)
    styles = scatter.styles_for(np.concatenate([*groups.rows, groups.units]))

    axes = _plane(picture, method, embedded)
    size = float(np.clip(420 / np.sqrt(sum(map(len, rows))), 8, 34))
    for at, (places, codes) in enumerate(zip(rows, groups.rows, strict=True)):
        scatter.draw_rows(axes, places, codes, styles, size, hollow=at > 0)
    kinds = list(zip([mark(MUTED), mark(MUTED, markerfacecolor="none")], tables, strict=False))
    if lattice := model.lattice:
        kinds.append((scatter.draw_net(axes, units, lattice, method != "tsne"), "unit"))
    else:
        kinds.append((scatter.draw_prototypes(axes, units, groups.units, styles), "prototype"))
    crowded = len(styles) > len(DISTINCT)
    if not lattice and (isinstance(model, Clusterer) or (crowded and len(units) == len(styles))):
        scatter.write_names(axes, list(units), subject.unit_names())
    elif crowded:
        _name_groups(axes, rows[0], groups, styles)
    entries = [*_group_entries(groups, styles), *kinds]
    legend(axes, [handle for handle, _ in entries], [name for _, name in entries], groups.title)

    drawn = [
        (f"{len(places):,} of " if len(places) < len(table) else "") + counted(len(table), kind)
        for places, (kind, table) in zip(rows, tables.items(), strict=True)
    ]
    note = "Near points are alike; the sizes of gaps mean little." if method == "tsne" else ""
    space = "after scaling" if method == "pca" or model.metric is None else "by the learned metric"
    return Caption(_TITLES[method], [f"{' and '.join(drawn)}, {space}.", note])


def _embed(subject: Subject, method: str, samples: list[Sample]) -> Embedding:
    model = subject.model
    matrices = [*(sample.values for sample in samples), model.weights]
    if method == "pca" or model.metric is None:
        matrices = embedding.imputed(matrices, model.distance)
    else:
        matrices = [learned_space(subject.classifier.prototypes, matrix) for matrix in matrices]
    if method != "tsne":
        if model.distance.is_angular:
            matrices[-1] = embedding.among_rows(matrices[-1], matrices[0])
        return embedding.by_components(matrices)
    if len(model.weights) > _MOST_TSNE_UNITS:
        raise InputError(f"--embedding tsne takes at most {_MOST_TSNE_UNITS:,} units; use pca")
    return embedding.by_tsne(matrices, model.distance, subject.options.seed)


def _groups(subject: Subject, samples: list[Sample]) -> Groups:
    """The classes if the rows have any, else the clusters if they are few."""
    model, units = subject.model, np.arange(len(subject.model.weights))
    trained, owners = [], np.full_like(units, -1)
    if isinstance(model, Classifier):
        trained, owners = list(model.roles.class_labels), model.prototypes.classes
    if labels := list(dict.fromkeys(chain(trained, *(sample.labels for sample in samples)))):
        places = {label: place for place, label in enumerate(labels)}
        rows = [np.array([*map(places.get, own.labels), -1])[own.classes] for own in samples]
        return Groups(named(model.roles.class_name or ""), labels, rows, owners)
    codebook = subject.clusterer.codebook
    if len(codebook.centres) > _MOST_COLOURED_CLUSTERS:
        return Groups("", [], [own.classes for own in samples], np.full_like(units, -1))
    names = list(map(str, range(len(codebook.centres))))
    rows = [codebook.clusters_of(own.winners) for own in samples]
    return Groups("Cluster", names, rows, codebook.clusters_of(units))


def _plane(picture: Picture, method: str, embedded: Embedding) -> Axes:
    across, down = np.ptp(np.vstack(embedded.places), axis=0)
    axes = picture.panel(0, 0, _WIDTH, _WIDTH * float(np.clip(down / (across or 1), 0.5, 0.9)))
    axes.set_aspect("equal", adjustable="datalim")
    axes.spines[:].set_visible(True)
    if embedded.shares is None:
        axes.set(xlabel="t-SNE 1", ylabel="t-SNE 2", xticks=[], yticks=[])
    else:
        name = "Component" if method == "pca" else "Learned axis"
        first, second = map(percent, embedded.shares)
        axes.set(xlabel=f"{name} 1 ({first} of the variance)", ylabel=f"{name} 2 ({second})")
    return axes


def _group_entries(groups: Groups, styles: Styles) -> list[tuple[Line2D, str]]:
    if not styles:
        return []
    entries = [(mark(*style), named(groups.names[code])) for code, style in styles.items()]
    if not np.isin(np.concatenate(groups.rows), list(styles)).all():
        entries.append((mark(OTHER), "other or unknown"))
    return [*entries, (mark("none"), "")]


def _name_groups(axes: Axes, places: Array, groups: Groups, styles: Styles) -> None:
    """Each group's name at its median, where colour alone would not tell so many apart."""
    present = np.intersect1d(list(styles), groups.rows[0]).tolist()
    medians = [np.median(places[groups.rows[0] == code], axis=0) for code in present]
    scatter.write_names(axes, medians, [groups.names[code] for code in present])
