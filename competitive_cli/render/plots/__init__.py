"""Pictures of a model: which kinds fit it, and the way to draw one."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from competitive_cli.analysis.words import word_columns
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.model.classifier import Classifier
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.options.plotting import PlotOptions
from competitive_cli.render.plots import charts, classifiers, codes, components, maps, projection
from competitive_cli.render.plots.keys import named
from competitive_cli.render.plots.picture import Picture, house_style
from competitive_cli.render.plots.subject import Caption, Subject
from competitive_cli.support.errors import InputError

Drawing = Callable[[Picture, Subject], Caption]

_MOST_TITLE_LETTERS = 300


class Offer(NamedTuple):
    fits: bool
    needs: str
    drawing: Drawing


def _offers(model: Model) -> dict[str, Offer]:
    is_map, units = model.lattice is not None, len(model.weights)
    is_classifier = isinstance(model, Classifier)
    codebook = model.codebook if isinstance(model, Clusterer) else None
    few = not codebook or len(codebook.centres) <= classifiers.MOST_WORD_PANELS
    return {
        "umatrix": Offer(is_map and units > 1, "a map of two units or more", maps.draw_umatrix),
        "hits": Offer(
            not is_classifier, "a clustering", maps.draw_hits if is_map else charts.draw_sizes
        ),
        "components": Offer(is_map, "a map", components.draw_components),
        "classes": Offer(
            bool(model.roles.class_labels) and not is_classifier,
            "a clustering of data that has a class",
            maps.draw_classes if is_map else charts.draw_class_bars,
        ),
        "clusters": Offer(
            bool(codebook and codebook.merged), "a map trained with --clusters", maps.draw_clusters
        ),
        "codes": Offer(
            units <= codes.MOST_UNITS,
            f"a model of at most {codes.MOST_UNITS:,} units",
            codes.draw_map_codes if is_map else codes.draw_table_codes,
        ),
        "projection": Offer(True, "", projection.draw_projection),
        "relevances": Offer(
            model.metric is not None,
            "a classifier trained by grlvq, gmlvq or lgmlvq",
            classifiers.draw_relevances,
        ),
        "words": Offer(
            few and bool(word_columns(model)),
            f"a classifier of text, or up to {classifiers.MOST_WORD_PANELS} clusters of text",
            classifiers.draw_words,
        ),
        "confusion": Offer(is_classifier, "a classifier", classifiers.draw_confusion),
        "training": Offer(bool(model.history), "a record of the epochs", charts.draw_training),
    }


def kinds_for(model: Model) -> list[str]:
    return [kind for kind, offer in _offers(model).items() if offer.fits]


def settled(options: PlotOptions, model: Model, has_test: bool) -> PlotOptions:
    """`options` with its kind chosen, or a refusal of what does not fit the model."""
    fitting = kinds_for(model)
    kind = options.kind or ("umatrix" if "umatrix" in fitting else "projection")
    if kind not in fitting:
        needs = _offers(model)[kind].needs
        raise InputError(f"--kind {kind} needs {needs}; for this model use {', '.join(fitting)}")
    if options.embedding == "learned" and model.metric is None:
        needs = _offers(model)["relevances"].needs
        raise InputError(f"--embedding learned needs {needs}; for this model use pca or tsne")
    if has_test and kind != "projection":
        raise InputError(f"--test is for --kind projection, not {kind}")
    return PlotOptions.of({**options.given, "kind": kind})


def draw(
    model: Model, options: PlotOptions, table: Table | None = None, test: Table | None = None
) -> Picture:
    """The picture that `options` asks for. Some kinds need no table."""
    options = settled(options, model, test is not None)
    assert options.kind
    for rows in (table, test):
        if rows is not None and not len(rows):
            raise InputError("there are no rows to draw", rows.name)
    with house_style():
        picture = Picture()
        subject = Subject(model, options, table, test)
        title, notes = _offers(model)[options.kind].drawing(picture, subject)
        title = title if options.title is None else named(options.title, _MOST_TITLE_LETTERS)
        picture.finish(title, " ".join(filter(None, notes)))
    return picture
