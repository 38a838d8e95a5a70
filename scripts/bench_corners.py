"""Time every feature on tables of many shapes, at a base size and at ten times that.

Usage: python scripts/bench_corners.py [WORD...]
With words, only the rows whose names hold one of them are run. The word "whole" gives the two whole
commands that are held against a bare peer: `lvq` on an export, and a wide table's JSON report.

The command's time is the whole process: starting, reading the file, and the report. Python's and
the peer's are for data that is in memory, unless reading is the job. Peers get a plain matrix,
with labels spread into columns and zeros in the gaps. The floor of a map is ten passes of bare
float32 products between its rows and its units.
"""

from __future__ import annotations

import io
import json
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import corner_tables as tables
import flowio
import numpy as np
import pandas as pd
import xarray
from benchmarking import (
    COMPLEARN,
    print_head,
    print_row,
    sheet_table,
    time_call,
    time_command,
    write_csv,
)
from corner_tables import Maker, Sample
from matplotlib.figure import Figure
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_distances_argmin
from sklearn.svm import SVC, LinearSVC
from threadpoolctl import threadpool_limits

from competitive_cli import LVQ, SOM, LVQClassifier, load, read

Call = Callable[[Sample], Any]
SIZES = (1, 10)
FAR_OFF = 3  # added to every number, it makes every row an outlier
BUBBLE_TORUS = {"topology": "hexagonal", "toroidal": True, "neighborhood": "bubble"}


class Peer(NamedTuple):
    name: str
    call: Call


class Corner(NamedTuple):
    name: str
    table: Maker
    # DATA is the table's file, and FAR the same far off. MODEL and REPORT are of a map of DATA.
    command: str
    python: Call
    peer: Peer
    side: int = 0  # of MODEL
    trained_with: str = "--no-stats"


def products(units: int, passes: int = 10) -> Peer:
    def multiply(sample: Sample) -> None:
        rows = sample.numbers.astype(np.float32)
        centres = np.ones((rows.shape[1], units), np.float32)
        step = max(64, 2**19 // units)
        starts = list(range(0, rows.shape[0], step)) * passes
        with threadpool_limits(1), ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(lambda start: (rows[start : start + step] @ centres).shape, starts))

    return Peer("products", multiply)


def kmeans(*counts: int) -> Peer:
    def fit(sample: Sample) -> None:
        for count in counts:
            KMeans(count, random_state=0).fit(sample.numbers, sample_weight=sample.weights)

    return Peer("KMeans", fit)


def classifier(kind: Any) -> Peer:
    return Peer(kind.__name__, lambda sample: kind().fit(sample.numbers, sample.y))


def _nearest_by_manhattan(sample: Sample) -> None:
    pairwise_distances_argmin(sample.numbers, sample.numbers[:100], metric="manhattan")


def _scatter(sample: Sample) -> None:
    figure = Figure()
    figure.subplots().scatter(*sample.numbers[:, :2].T, s=2)
    figure.savefig(io.BytesIO())


READ_CSV = Peer("read_csv", lambda sample: pd.read_csv(sample.path))
LOADTXT = Peer("loadtxt", lambda sample: np.loadtxt(sample.path, delimiter=",", skiprows=1))
READ_EXCEL = Peer("read_excel", lambda sample: pd.read_excel(sample.path, engine="calamine"))
FLOWIO = Peer("FlowIO", lambda sample: np.array(flowio.FlowData(str(sample.path)).events))
XARRAY = Peer("xarray", lambda sample: xarray.load_dataset(sample.path))
TO_CSV = Peer("read_csv, to_csv", lambda sample: pd.read_csv(sample.path).to_csv(io.StringIO()))
TO_EXCEL = Peer(
    "to_excel", lambda sample: pd.DataFrame(sample.X).to_excel(io.BytesIO(), engine="xlsxwriter")
)
MANHATTAN = Peer("one argmin", _nearest_by_manhattan)
SCATTER = Peer("a scatter plot", _scatter)
JSON = Peer("json", lambda sample: json.dumps(json.loads(model_path(sample).read_bytes())))
TFIDF_SVM = Peer(
    "tf-idf, LinearSVC",
    lambda sample: LinearSVC().fit(TfidfVectorizer().fit_transform(sample.numbers), sample.y),
)


def model_path(sample: Sample) -> Path:
    return sample.path.with_suffix(".json")


def inspecting(name: str, table: Maker, peer: Peer = READ_CSV) -> Corner:
    return Corner(f"inspect {name}", table, "inspect DATA", lambda s: read(s.path), peer)


def training(name: str, table: Maker, peer: Peer, **options: Any) -> Corner:
    """`name` starts with the command, and `options` are keywords of its estimator."""
    command = name.split()[0]
    kind = {"som": SOM, "lvq": LVQ, "classify": LVQClassifier}[command]
    flags = [f"--{key.removeprefix('n_')} {value}" for key, value in options.items()]
    line = " ".join([command, "DATA", *flags]).replace(" True", "")

    def fit(sample: Sample) -> None:
        kind(**options).fit(sample.X, sample.y, sample_weight=sample.weights)

    return Corner(name, table, line + " --cv 0" * (command == "classify"), fit, peer)


def mapping(name: str, table: Maker, side: int, **options: Any) -> Corner:
    name = f"som {side}×{side} {name}"
    return training(name, table, products(side**2), width=side, height=side, **options)


def using(
    name: str, table: Maker, side: int, flags: str, use: Callable[[Any, Any], Any], peer: Peer
) -> Corner:
    """A command on a saved map; `use` gets the loaded estimator and the rows."""
    command = f"{name.split()[0]} MODEL DATA {flags}"
    return Corner(name, table, command, lambda s: use(load(model_path(s)), s.X), peer, side)


def _text(som: Any, rows: Any) -> str:
    return str(som.report(rows))


def _page(som: Any, rows: Any) -> str:
    return som.report(rows).render("html")


def _workbook(sample: Sample) -> None:
    report = load(model_path(sample)).report(sample.X)
    report.to_excel(sample.path.with_name("book.xlsx"), assignments=True, with_columns=True)


def _picture(kind: str, som: Any, rows: Any) -> None:
    som.plot(kind, rows).savefig(io.BytesIO())


def plotting(kind: str, table: Maker, side: int) -> Corner:
    name, flags = f"plot {kind} {side}×{side}", f"--kind {kind} -o picture.png"
    return using(name, table, side, flags, partial(_picture, kind), SCATTER)


CORNERS = [
    inspecting("tall", tables.tall),
    inspecting("wide", tables.wide, LOADTXT),
    inspecting("nominal", tables.nominal),
    inspecting("export", tables.export),
    inspecting("workbook", tables.workbook, READ_EXCEL),
    inspecting("FCS", tables.cytometry, FLOWIO),
    inspecting("NetCDF", tables.grid, XARRAY),
    mapping("tall", tables.tall, 10),
    mapping("wide", tables.wide, 5),
    mapping("sparse", tables.counts, 8),
    mapping("nominal", tables.nominal, 10),
    mapping("missing", tables.missing, 10),
    mapping("export", tables.export, 10),
    mapping("weights", tables.weighted, 10),
    mapping("cosine", tables.medium, 10, distance="cosine"),
    mapping("cosine missing", tables.missing, 10, distance="cosine"),
    mapping("auto clusters", tables.medium, 20, n_clusters="auto"),
    mapping("huge", tables.medium, 100),
    mapping("bubble torus", tables.medium, 60, **BUBBLE_TORUS),
    mapping("Manhattan", tables.medium, 10, distance="manhattan")._replace(peer=MANHATTAN),
    training("lvq tall", tables.tall, kmeans(12), n_clusters=12),
    training("lvq wide", tables.wide, kmeans(6), n_clusters=6),
    training("lvq sparse", tables.counts, kmeans(8), n_clusters=8),
    training("lvq nominal", tables.nominal, kmeans(8), n_clusters=8),
    training("lvq missing", tables.missing, kmeans(8), n_clusters=8),
    training("lvq auto clusters", tables.medium, kmeans(*range(2, 11)), n_clusters="auto"),
    training("classify 4 classes", tables.labelled, classifier(SVC)),
    training("classify 100 classes", tables.many_classes, classifier(LogisticRegression)),
    training("classify missing", tables.labelled_gaps, classifier(LogisticRegression)),
    training("classify text", tables.text, TFIDF_SVM),
    Corner(
        "sweep lvq",
        tables.medium,
        "sweep lvq DATA --clusters 2..7",
        lambda sample: [LVQ(n_clusters=count).fit(sample.X) for count in range(2, 8)],
        kmeans(*range(2, 8)),
    ),
    using("predict tall", tables.tall, 10, "", SOM.predict, READ_CSV),
    using("predict export", tables.export, 10, "--with-columns", SOM.assignments, TO_CSV),
    using("predict wide", tables.wide, 3, "", SOM.predict, LOADTXT),
    using("predict a column", tables.tall, 10, "", SOM.assignments, READ_CSV)._replace(
        trained_with="--profile a0"
    ),
    Corner(
        "predict outliers",
        tables.tall,
        "predict MODEL FAR",
        lambda sample: load(model_path(sample)).assignments(sample.X + FAR_OFF),
        READ_CSV,
        side=10,
    ),
    Corner(
        "report workbook",
        tables.workbook,
        "report MODEL DATA -o book.xlsx --assignments book.xlsx --with-columns",
        _workbook,
        TO_EXCEL,
        side=10,
    ),
    Corner(
        "export wide",
        tables.wide,
        "export MODEL",
        lambda sample: load(model_path(sample)).export(sample.path.with_name("codebook.csv")),
        JSON,
        side=3,
    ),
    Corner(
        "check tall",
        tables.tall,
        "check REPORT",
        lambda sample: SOM(width=10, height=10).fit(read(sample.path)),
        READ_CSV,
        side=10,
    ),
    using("report wide", tables.wide, 3, "", _text, LOADTXT),
    using("report page 40×40", tables.medium, 40, "-o page.html", _page, products(1600, 1)),
    plotting("components", tables.medium, 40),
    plotting("projection", tables.tall, 10),
    Corner(
        "save and load wide",
        tables.wide,
        "som DATA --width 3 --height 3 --no-stats --save copy.json",
        lambda sample: load(model_path(sample)).save(sample.path.with_name("copy.json")),
        JSON,
        side=3,
    ),
]


def measure(corner: Corner, sample: Sample) -> tuple[float, ...]:
    """The command's seconds and megabytes, Python's seconds, and the peer's."""
    files = {"DATA": sample.path, "MODEL": model_path(sample)}
    files["REPORT"] = sample.path.with_name("report.json")
    if corner.side:
        size = ["--width", str(corner.side), "--height", str(corner.side)]
        train = [*COMPLEARN, "som", files["DATA"], *size, "--save", files["MODEL"]]
        subprocess.run([*train, "-o", files["REPORT"], *corner.trained_with.split()], check=True)
    if "FAR" in corner.command:
        files["FAR"] = write_csv(sample.path.with_name("far.csv"), sample.X + FAR_OFF)
    words = [files.get(word, word) for word in corner.command.split()]
    seconds, megabytes = time_command([*COMPLEARN, *words], 1, sample.path.parent)
    calls = (partial(call, sample) for call in (corner.python, corner.peer.call))
    return seconds, megabytes, *map(_seconds, calls)


def _seconds(call: Callable[[], Any]) -> float:
    """A short call is made again, because the first pays for imports."""
    first = time_call(call, 1)[0]
    return first if first > 0.7 else min(first, time_call(call, 1)[0])


def whole_commands(folder: Path, export: Sample) -> None:
    print_head("Whole commands", "job", "s", "peak, MB", "peer", "peer, s", "ratio")
    ours = time_command([*COMPLEARN, "lvq", export.path], 5)
    reading = f"import pandas; pandas.read_csv({str(export.path)!r})"
    peer = time_command([sys.executable, "-c", reading], 5).seconds
    job = f"`lvq` on an export of {len(export.X):,} rows"
    print_row(job, *ours, "a process that reads it with pandas", peer, ours.seconds / peer)

    data, report = write_csv(folder / "w.csv", sheet_table(150, 30_000)), folder / "report.json"
    ours = time_command([*COMPLEARN, "som", data, "--width", 5, "--height", 5, "-o", report])
    peer = time_call(partial(json.dumps, json.loads(report.read_bytes())), 2)[0]
    job = "`som` 5 × 5 on 150 × 30,000, to JSON"
    print_row(job, *ours, "`json.dumps` of the report", peer, ours.seconds / peer)
    print(f"\nThat is {1e6 * ours.megabytes / 25 / 30_000:.0f} bytes for each unit and column.")


def main(words: list[str], folder: Path) -> None:
    @cache
    def sample(table: Maker, times: int) -> Sample:
        return table(folder / f"{table.__name__}{times}", times)

    if not words or "whole" in words:
        whole_commands(folder, sample(tables.export, 10))
    title = "Each cell gives the base size, then ten times its rows (for wide, its columns)"
    print_head(title, "job", "base size", "command, s", "peak, MB", "Python, s", "peer", "peer, s")
    for corner in CORNERS:
        if words and not any(word in corner.name for word in words):
            continue
        samples = [sample(corner.table, times) for times in SIZES]
        figures = zip(*(measure(corner, each) for each in samples), strict=True)
        pairs = zip(figures, (".2f", ".0f", ".2f", ".2f"), strict=True)
        *ours, peer = (" → ".join(format(figure, form) for figure in pair) for pair, form in pairs)
        size = "{:,} × {:,}".format(*samples[0].X.shape)
        print_row(corner.name, size, *ours, corner.peer.name, peer)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1:], Path(scratch))
