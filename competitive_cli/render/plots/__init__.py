"""Pictures of a model: which kinds fit it, and the way to draw one."""

from __future__ import annotations

from collections.abc import Callable

from competitive_cli.data.table import Table
from competitive_cli.errors import InputError
from competitive_cli.model import Model
from competitive_cli.options.plotting import KINDS, PlotOptions
from competitive_cli.render.plots import charts, codes, components, maps, projection
from competitive_cli.render.plots.keys import named
from competitive_cli.render.plots.picture import Picture, house_style
from competitive_cli.render.plots.subject import Caption, Subject

Drawing = Callable[[Picture, Subject], Caption]

_MOST_TITLE_LETTERS = 300
_NEEDS = {
    "umatrix": "a map of at least two units",
    "hits": "a map or an LVQ clustering",
    "components": "a map",
    "classes": "a clustering of data with a class",
    "clusters": "a map that was trained with --clusters",
    "codes": f"at most {codes.MOST_UNITS:,} units",
    "relevances": "a classifier",
    "words": "a classifier of text",
    "confusion": "a classifier",
    "training": "a model that holds its error by epoch",
}


def drawings_for(model: Model) -> dict[str, Drawing]:
    """The kinds that fit `model`."""
    codebook = model.codebook
    is_map, units = codebook.lattice is not None, len(codebook.weights)
    offers: dict[str, tuple[object, Drawing]] = {
        "umatrix": (is_map and units > 1, maps.draw_umatrix),
        "hits": (True, maps.draw_hits if is_map else charts.draw_sizes),
        "components": (is_map, components.draw_components),
        "classes": (
            model.roles.class_labels,
            maps.draw_classes if is_map else charts.draw_class_bars,
        ),
        "clusters": (codebook.clusters is not None, maps.draw_clusters),
        "codes": (
            units <= codes.MOST_UNITS,
            codes.draw_map_codes if is_map else codes.draw_table_codes,
        ),
        "projection": (True, projection.draw_projection),
        "training": (model.history, charts.draw_training),
    }
    return {kind: drawing for kind, (fits, drawing) in offers.items() if fits}


def settled(options: PlotOptions, model: Model, has_test: bool) -> PlotOptions:
    """`options` with its kind chosen, or a refusal of what does not fit the model."""
    fitting = drawings_for(model)
    kind = options.kind or ("umatrix" if "umatrix" in fitting else "projection")
    if kind not in fitting:
        others = ", ".join(other for other in KINDS if other in fitting)
        raise InputError(f"--kind {kind} needs {_NEEDS[kind]}; this model has {others}")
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
        if rows is not None:
            model.encoding.columns_in(rows.attributes, rows.name)
            if not len(rows):
                raise InputError("there are no rows to draw", rows.name)
    with house_style():
        picture = Picture()
        title, notes = drawings_for(model)[options.kind](
            picture, Subject(model, options, table, test)
        )
        title = title if options.title is None else named(options.title, _MOST_TITLE_LETTERS)
        picture.finish(title, " ".join(filter(None, notes)))
    return picture
