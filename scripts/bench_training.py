"""Training beside its peers: online, batch maps, and LVQ clustering.

    pip install fastersom minisom numbasom faiss-cpu superkmeans
    python scripts/bench_training.py [online] [maps] [shapes] [large_map] [clusters] [pictures]
                                     [sizes] [scaling] [command]
    python scripts/bench_training.py quality FOLDER    # squared error on a folder's ARFF files

Times are of `fit` alone, the least of several runs. QE and TE are measured here, the same way
for every tool.
"""

from __future__ import annotations

import contextlib
import io
import sys
import tempfile
import time
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from benchmarking import (
    COMPLEARN,
    print_head,
    print_row,
    sheet_table,
    time_call,
    time_command,
    write_csv,
)
from sklearn.cluster import KMeans
from sklearn.datasets import load_sample_image
from sklearn.feature_extraction.image import extract_patches_2d
from sklearn.metrics import pairwise_distances_argmin_min

from competitive_cli import LVQ, SOM, read
from competitive_cli.support.arrays import dense

# Rows, attributes and the map's side.
MAPS = [(100_000, 32, 20), (1_000_000, 8, 10), (20_000, 784, 20)]
SHAPES = [(500_000, 3, 15), (50_000, 200, 16), (1_000_000, 16, 5), (100_000, 16, 50)]
# Rows, attributes and clusters.
CLUSTERS = [
    (100_000, 32, 20),
    (1_000_000, 8, 40),
    (500_000, 16, 256),
    (200_000, 128, 1024),
    (100_000, 768, 256),
    (50_000, 384, 20),
    (2000, 5000, 8),
]
QUALITY_ROWS = 100_000
# A call that takes this many seconds is not repeated.
LONG = 2


def two_nearest(rows: np.ndarray, units: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's two nearest units, and its distance to the first."""
    units = np.asarray(units, float).reshape(-1, rows.shape[1])
    pairs = [
        np.argpartition((units**2).sum(axis=1) - 2 * piece @ units.T, 1)[:, :2]
        for piece in np.array_split(rows, -(-len(rows) // 4000))
    ]
    nearest = np.concatenate(pairs)
    return nearest, np.linalg.norm(rows - units[nearest[:, 0]], axis=1)


def map_errors(rows: np.ndarray, units: np.ndarray, side: int) -> str:
    nearest, distances = two_nearest(rows[:QUALITY_ROWS], units)
    steps = np.abs(np.diff(np.divmod(nearest, side), axis=2)).max(axis=0)
    return f"{distances.mean():.4g}, {(steps > 1).mean():.3f}"


def settled(call, repeats: int = 5):
    """`time_call`, once the threads of the last library have stopped spinning."""
    time.sleep(0.5)
    first = time_call(call, 1)
    if first[0] > LONG or repeats == 1:
        return first
    seconds, result = time_call(call, repeats - 1)
    return min(first[0], seconds), result


def online() -> None:
    from minisom import MiniSom
    from numbasom import SOM as NumbaSom

    rows, steps = sheet_table(5000, 16).astype(float), 500_000
    epochs = steps // len(rows)
    ours = SOM(width=10, height=10, scale="none", ordering_epochs=epochs - 1, convergence_epochs=1)

    def numbasom() -> np.ndarray:
        with contextlib.redirect_stdout(io.StringIO()):
            return NumbaSom((10, 10)).train(rows, steps)

    def minisom() -> np.ndarray:
        som = MiniSom(10, 10, 16, sigma=3, random_seed=0)
        som.train(rows, steps, random_order=True)
        return som.get_weights()

    print_head("500,000 online steps, 10x10, 16 attributes", "tool", "s", "QE, TE", "times ours")
    own, _ = settled(partial(ours.fit, rows))
    print_row("complearn", own, map_errors(rows, ours.cluster_centers_, 10), "")
    for peer, repeats in ((numbasom, 3), (minisom, 1)):
        seconds, units = settled(peer, repeats)
        print_row(peer.__name__, seconds, map_errors(rows, units, 10), seconds / own)


def maps(cases=MAPS, seed: int = 0) -> None:
    import fastersom

    print_head(
        "Batch maps",
        *("rows x attributes, map", "run", "s", "QE, TE"),
        *("times faster", "share of floor"),
    )
    for count, width, side in cases:
        rows = sheet_table(count, width, seed)
        peer = fastersom.SOM(side, side, random_state=0, device="cpu")
        theirs, _ = settled(partial(peer.fit, rows))
        floor, _ = settled(partial(ten_products, rows, np.ascontiguousarray(rows[: side**2].T)))
        case = f"{count:,} x {width}, {side}x{side}"
        errors = map_errors(rows, peer.weights_, side)
        print_row(case, "fastersom", theirs, errors, "", theirs / floor)
        for run, given in (
            ("epochs=10", {"epochs": 10}),
            ("default", {}),
            ("quick", {"quick": True}),
        ):
            som = SOM(width=side, height=side, scale="none", **given)
            own, _ = settled(partial(som.fit, rows), 9)
            errors = map_errors(rows, som.cluster_centers_, side)
            print_row("", run, own, errors, theirs / own, own / floor)


def ten_products(rows: np.ndarray, units: np.ndarray, block: int = 4096) -> None:
    out = np.empty((block, units.shape[1]), np.float32)
    for start in list(range(0, len(rows), block)) * 10:
        piece = rows[start : start + block]
        np.matmul(piece, units, out=out[: len(piece)])


def shapes() -> None:
    maps(SHAPES, seed=11)


def large_map() -> None:
    maps([(100_000, 24, 100)])


def by_faiss(rows: np.ndarray, count: int) -> np.ndarray:
    import faiss

    model = faiss.Kmeans(rows.shape[1], count)
    model.train(rows)
    model.index.search(rows, 1)
    return model.centroids


def by_superkmeans(rows: np.ndarray, count: int) -> np.ndarray:
    from superkmeans import SuperKMeans

    model = SuperKMeans(count, rows.shape[1])
    centres = model.train(rows)
    model.assign_training_points(rows, centres)
    return centres


def by_scikit_learn(rows: np.ndarray, count: int) -> np.ndarray:
    return KMeans(count, random_state=0).fit(rows).cluster_centers_


def by_lvq(rows: np.ndarray, count: int, quick: bool = False) -> np.ndarray:
    return LVQ(n_clusters=count, scale="none", quick=quick).fit(rows).cluster_centers_


def compare_clusters(cases: Iterable[tuple[str, np.ndarray, int]]) -> None:
    """Every tool trains at its defaults, and then assigns every row."""
    tools = {
        "default": by_lvq,
        "quick": partial(by_lvq, quick=True),
        "faiss": by_faiss,
        "SuperKMeans": by_superkmeans,
        "scikit-learn": by_scikit_learn,
    }
    print_head("Seconds (squared error over the default's)", "table, clusters", *tools)
    ratios = []
    for name, rows, count in cases:
        runs = [settled(partial(tool, rows, count)) for tool in tools.values()]
        errors = [squared_error(rows, centres) for _, centres in runs]
        cells = (f"{s:.3g} ({e / errors[0]:.3f})" for (s, _), e in zip(runs, errors, strict=True))
        print_row(f"{name}, {count:,}", *cells)
        ratios.append(runs[2][0] / runs[0][0])
    print(
        f"\nThe default is {geometric_mean(ratios):.2f} times as fast as faiss, by geometric mean"
    )


def squared_error(rows: np.ndarray, centres: np.ndarray) -> float:
    pieces = np.array_split(rows, -(-len(rows) // 4000))
    nearest = (pairwise_distances_argmin_min(piece, centres)[1] for piece in pieces)
    return sum(float(np.square(distances, dtype=float).sum()) for distances in nearest)


def clusters() -> None:
    compare_clusters(
        (f"{count:,} x {width:,}", sheet_table(count, width), units)
        for count, width, units in CLUSTERS
    )


def pictures() -> None:
    """Real rows: the pixels and the patches of a photograph that comes with scikit-learn."""
    image = load_sample_image("flower.jpg")

    def case(side: int, count: int, units: int) -> tuple[str, np.ndarray, int]:
        patches = extract_patches_2d(image, (side, side), max_patches=count, random_state=0)
        rows = np.ascontiguousarray(patches.reshape(count, -1), np.float32)
        return f"{side} x {side} patches: {count:,} x {rows.shape[1]}", rows, units

    compare_clusters([case(1, 250_000, 64), case(4, 150_000, 512), case(10, 60_000, 200)])


def sizes() -> None:
    counts = (150, 1000, 3000, 10_000, 30_000, 80_000, 400_000)
    print_head("Seconds at the defaults, by rows of 3 attributes", "", *(f"{n:,}" for n in counts))
    rows = sheet_table(counts[-1], 3)
    for model in SOM(), SOM(width=10, height=10), LVQ(), LVQ(n_clusters=100):
        print_row(model, *(time_call(partial(model.fit, rows[:n]), 3)[0] for n in counts))


def quality(folder: str) -> None:
    counts = (2, 3, 7, 15)
    print_head("Squared error over KMeans(n_init=10)'s", "file", *(f"{k} clusters" for k in counts))
    for path in sorted(Path(folder).glob("*.arff")):
        data = read(path)
        if any(attribute.kind == "text" for attribute in data.attributes) or len(data) < 30:
            continue
        ratios = []
        for count in counts:
            ours = LVQ(n_clusters=count).fit(data)
            rows = dense(ours.model_.encoding.encode(data))
            rows = rows[~np.isnan(rows).any(axis=1)]
            if len(rows) == len(data):
                peer = KMeans(count, n_init=10, random_state=0).fit(rows)
                ratios.append(f"{ours.report(data)['quality']['sse'] / peer.inertia_:.3f}")
        if ratios:
            print_row(path.stem, *ratios)


def scaling() -> None:
    print_head("A 20x20 map, 10 epochs, 32 attributes", "change", "s", "times the first")
    rows, tenfold = sheet_table(100_000, 32), sheet_table(1_000_000, 32)
    gapped = np.where(np.random.default_rng(0).random(rows.shape) < 0.1, np.nan, rows)
    cases = [
        ("100,000 rows, 2 threads", rows, 2),
        ("1 thread", rows, 1),
        ("10% missing", gapped, 2),
        ("ten times the rows", tenfold, 2),
    ]
    fits = [
        partial(SOM(width=20, height=20, scale="none", epochs=10, n_jobs=threads).fit, values)
        for _, values, threads in cases
    ]
    # In turns, so that a busy spell of the machine does not fall on one case alone.
    times = np.min([[time_call(fit, 1)[0] for fit in fits] for _ in range(9)], axis=0).tolist()
    for (name, _, _), seconds in zip(cases, times, strict=True):
        print_row(name, seconds, seconds / times[0])


def command() -> None:
    print_head("A 1,000,000 x 8 CSV, whole process", "command", "s", "MB")
    with tempfile.TemporaryDirectory() as folder:
        path = write_csv(Path(folder, "table.csv"), sheet_table(1_000_000, 8))
        pandas = [sys.executable, "-c", f"import pandas; pandas.read_csv({str(path)!r})"]
        print_row("import pandas and read_csv", *time_command(pandas))
        som = ["som", "--width", 10, "--height", 10, path]
        print_row("complearn som, 10x10", *time_command(COMPLEARN + som))


if __name__ == "__main__":
    every = (online, maps, shapes, large_map, clusters, pictures, sizes, scaling, command)
    parts = {part.__name__: part for part in every}
    if sys.argv[1:2] == ["quality"]:
        quality(sys.argv[2])
    else:
        for name in sys.argv[1:] or parts:
            parts[name]()
