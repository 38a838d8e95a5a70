"""Time every feature on tables of many shapes, at a base size and at ten times that.

Usage: python scripts/bench_corners.py [WORD...]
With words, only the rows whose names hold one of them are run.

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
import numpy as np
import pandas as pd
from benchmarking import COMPLEARN, print_head, print_row, time_call, time_command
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
BUBBLE_TORUS = {"topology": "hexagonal", "toroidal": True, "neighborhood": "bubble"}


class Peer(NamedTuple):
    name: str
    call: Call


class Corner(NamedTuple):
    name: str
    table: Maker
    command: str  # DATA is the table's file, and MODEL a map that was trained on it
    python: Call
    peer: Peer
    side: int = 0  # of MODEL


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
    using("predict export", tables.export, 10, "--with-columns", SOM.assignments, READ_CSV),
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
    if corner.side:
        size = ["--width", str(corner.side), "--height", str(corner.side)]
        train = [*COMPLEARN, "som", files["DATA"], *size, "--no-stats", "--save", files["MODEL"]]
        subprocess.run(train, check=True, stdout=subprocess.DEVNULL)
    words = [files.get(word, word) for word in corner.command.split()]
    seconds, megabytes = time_command([*COMPLEARN, *words], 1, sample.path.parent)
    calls = (partial(call, sample) for call in (corner.python, corner.peer.call))
    return seconds, megabytes, *map(_seconds, calls)


def _seconds(call: Callable[[], Any]) -> float:
    """A short call is made again, because the first pays for imports."""
    first = time_call(call, 1)[0]
    return first if first > 0.7 else min(first, time_call(call, 1)[0])


def main(words: list[str], folder: Path) -> None:
    @cache
    def sample(table: Maker, times: int) -> Sample:
        return table(folder / f"{table.__name__}{times}", times)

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
