import os
import sys
from contextlib import ExitStack
from typing import Any

import click

from competitive_cli.analysis.assignments import unseen_in, unseen_notes
from competitive_cli.api.reading import read_for
from competitive_cli.cli import parameters
from competitive_cli.cli.drawing import load_matplotlib
from competitive_cli.cli.progress import progress_bar
from competitive_cli.model.files import load_model
from competitive_cli.options.plotting import PICTURE_FORMATS, PlotOptions
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.support.errors import InputError
from competitive_cli.support.outputs import print_notes, writing


@parameters.command(
    "Draw a picture of a saved model.",
    *parameters.model_parameters(
        click.Argument(["data"], nargs=-1, type=parameters.PATH, metavar="[DATA...]"),
        *parameters.flags(PlotOptions),
        parameters.file_option("--test", help="projection: test rows to draw with those of DATA."),
        *parameters.output_parameters(PICTURE_FORMATS),
    ),
)
def command(**values: Any) -> None:
    """\b
    Examples:
      complearn plot map.json iris.arff --kind umatrix -o umatrix.png
      complearn plot map.json iris.arff --kind components --attribute petalwidth -o planes.svg
      complearn plot model.json train.csv --kind projection --test test.csv -o rows.pdf

    Draw MODEL, which som, lvq or classify wrote with --save, as PNG, SVG or PDF. The kinds
    marked * count or show rows, and need DATA.

    \b
      umatrix      Map: each unit's distance to its neighbours, with cluster borders.
      components   Map: a plane for each attribute, in the data's units.
      clusters *   Map with --clusters: the clusters, and what sets them apart.
      hits *       The rows that each unit wins.
      classes *    The classes of each unit's rows.
      codes        Each unit's profile.
      projection * Rows and prototypes on one plane.
      relevances   Classifier with a learned metric: how much it relies on each attribute.
      words        Text: the words that set each class or cluster apart.
      confusion *  Classifier: true against predicted classes.
      roc *        Classifier: what it catches of each class, against its false alarms.
      matrix       Classifier with a learned metric: the relevance matrix and its eigenvalues.
      training     The error by epoch.
      tree         The units' minimum spanning tree, with a star chart at each.
      heatmap *    Clusters by attribute, with their shares of the rows.
      sammon       The units laid out by their distances, with the map's links.
      labels *     The names of each unit's rows.
      fields       A grid, or --field: each unit as its field or curve, with its share.
    """
    options = parameters.options_from(PlotOptions, values)
    format = _picture_format(values["format"], values["output"])
    tests = [] if values["test"] is None else [values["test"]]
    running = parameters.options_from(RunOptions, values)
    reading = parameters.options_from(ColumnOptions, values)
    if not values["data"]:
        running.refuse(["memory", "scheduler"], "needs DATA to work on")
        reading.refuse(reading.given, "needs DATA to read")
    parameters.check_model_paths(values, *tests)
    model = load_model(values["model"]).model
    load_matplotlib()
    from competitive_cli.render.plots import draw, resolve_options

    options = resolve_options(options, model, bool(tests))
    with ExitStack() as opened:
        table, test = (
            opened.enter_context(read_for(model, paths, reading, running, progress_bar))
            if paths
            else None
            for paths in (values["data"], tests)
        )
        with progress_bar("Drawing"):
            content = draw(model, options, table, test).as_bytes(format)
        for rows in filter(None, (table, test)):
            print_notes(unseen_notes(unseen_in(model.encoding, rows)))
    with writing(values["output"]) as stream:
        stream.write(content)


def _picture_format(format: str | None, output: str) -> str:
    if output == "-" and format != "svg" and sys.stdout.isatty():
        raise InputError("a terminal cannot show the picture; name a file, as in -o map.png")
    format = format or os.path.splitext(output)[1][1:].lower() or PICTURE_FORMATS[0]
    if format not in PICTURE_FORMATS:
        raise InputError("must end in .png, .svg or .pdf, unless --format says which", output)
    return format
