"""How well the default clusters match known groups, and how well maps are ordered, beside peers.

    pip install genieclust    # and R with its package kohonen, for `maps`
    python scripts/bench_clusters.py FOLDER [shapes] [tables] [customers] [cytometry] [maps]

FOLDER holds shapes/ and tables/, of ARFF files whose last column is the known group, and
cytometry/gated.csv.gz. Scores are adjusted Rand indices. Rows labelled `noise` are clustered but
not scored.
"""

from __future__ import annotations

import argparse
import io
import subprocess
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import made_up
import numpy as np
import pandas as pd
from benchmarking import print_head, print_row
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import PowerTransformer, StandardScaler

from competitive_cli import LVQ, SOM, read

UNSCORED = ("noise", "unlabeled", "unlabelled")


class Case(NamedTuple):
    name: str
    frame: pd.DataFrame
    truth: np.ndarray

    @property
    def scored(self) -> np.ndarray:
        return ~np.isin(np.char.lower(self.truth.astype(str)), UNSCORED)

    @property
    def groups(self) -> int:
        return len(set(self.truth[self.scored]))

    def score(self, clusters: np.ndarray) -> float:
        return adjusted_rand_score(self.truth[self.scored], clusters[self.scored])


Method = Callable[[Case, int], np.ndarray]


def case_in(path: Path) -> Case:
    data = read(path)
    frame = pd.DataFrame(data.rows(), columns=data.names)
    for name, kind, _ in data.attributes:
        frame[name] = frame[name].astype(float if kind == "numeric" else "category")
    truth = frame.pop(data.names[-1]).astype(object).fillna(UNSCORED[0]).to_numpy(str)
    return Case(path.name.split(".arff")[0], frame, truth)


def ours(kind: type, auto: bool = False, **keywords: object) -> Method:
    def cluster(case: Case, seed: int) -> np.ndarray:
        count = "auto" if auto else case.groups
        model = kind(n_clusters=count, class_column="none", random_state=seed, **keywords)
        return model.fit(case.frame).labels_

    return cluster


def prepared(frame: pd.DataFrame, scaler: type = StandardScaler) -> np.ndarray:
    """Scaled numbers, with the median in their gaps, beside one-hot labels."""
    numbers = frame.select_dtypes("number")
    numbers = numbers.loc[:, numbers.nunique() > 1]
    parts = [scaler().fit_transform(numbers.fillna(numbers.median()))] if numbers.shape[1] else []
    if (labels := frame.select_dtypes(exclude="number")).shape[1]:
        parts.append(pd.get_dummies(labels).to_numpy(float))
    return np.hstack(parts)


def kmeans(case: Case, seed: int, scaler: type = StandardScaler) -> np.ndarray:
    peer = KMeans(case.groups, n_init=10, random_state=seed)
    return peer.fit_predict(prepared(case.frame, scaler))


def recipe(case: Case, seed: int) -> np.ndarray:
    return kmeans(case, seed, PowerTransformer)


def genie(case: Case, seed: int) -> np.ndarray:
    from genieclust import Genie

    return Genie(case.groups).fit_predict(prepared(case.frame))


def mixture(case: Case, seed: int) -> np.ndarray:
    shape = "full" if case.frame.shape[1] <= 10 else "diag"
    peer = GaussianMixture(case.groups, covariance_type=shape, random_state=seed, reg_covar=1e-4)
    return peer.fit_predict(prepared(case.frame))


def hdbscan(case: Case, seed: int) -> np.ndarray:
    least = max(5, len(case.frame) // 100)
    return HDBSCAN(min_cluster_size=least, copy=True).fit_predict(prepared(case.frame))


PEERS = {"k-means": kmeans, "Yeo-Johnson, k-means": recipe, "Genie": genie, "mixture": mixture}
MAPS = {"som K": ours(SOM, size="auto"), "som auto": ours(SOM, True, size="auto")}
NETWORKS = {"lvq K": ours(LVQ), "lvq auto": ours(LVQ, True)}


def compare(title: str, cases: Iterable[Case], methods: dict[str, Method], run: argparse.Namespace):
    if run.alone:
        methods = {name: each for name, each in methods.items() if name[:3] in ("som", "lvq")}
    print_head(title, "set", "groups", *methods)
    scores = []
    for case in cases:
        by_seed = [[case.score(each(case, s)) for each in methods.values()] for s in run.seeds]
        scores.append(np.mean(by_seed, axis=0))
        if run.each:
            print_row(case.name, case.groups, *(f"{score:.3f}" for score in scores[-1]))
    print_row(f"mean of {len(scores)}", "", *(f"{s:.3f}" for s in np.mean(scores, axis=0)))


def shapes(run: argparse.Namespace) -> None:
    cases = map(case_in, sorted(run.folder.glob("shapes/*.arff*")))
    compare("Shapes", cases, MAPS | PEERS | {"HDBSCAN": hdbscan}, run)


def tables(run: argparse.Namespace) -> None:
    cases = map(case_in, sorted(run.folder.glob("tables/*.arff*")))
    compare("Tables", cases, NETWORKS | MAPS | PEERS, run)


def customers(run: argparse.Namespace) -> None:
    seeds = range(run.first_table, run.first_table + 30)
    cases = (Case(f"seed {seed}", *made_up.customers(seed)) for seed in seeds)
    compare("Made-up customers", cases, NETWORKS | MAPS | PEERS, run)


def cytometry(run: argparse.Namespace) -> None:
    methods = {"som 10 x 10": ours(SOM, width=10, height=10)} | PEERS
    gated = case_in(run.folder / "cytometry/gated.csv.gz")
    tenfold = type("Gated", (Case,), {"groups": 10})(*gated)
    compare("Gated cells, in 10 clusters", [tenfold], methods, run)
    tables = (made_up.populations(run.first_table + seed) for seed in range(3))
    cases = (Case("populations", pd.DataFrame(rows), truth) for rows, truth in tables)
    compare("Made-up populations", cases, methods, run)


_KOHONEN = """
library(kohonen); data(wines); data(yeast)
rows <- scale(if ("{name}" == "wines") wines else na.omit(yeast$alpha))
write.table(rows, col.names=FALSE, row.names=FALSE)
for (seed in 1:{seeds}) {{
  set.seed(seed)
  write.table(getCodes(som(rows, somgrid(8, 8, "hexagonal"))), col.names=FALSE, row.names=FALSE)
}}
"""


def hexagonal_errors(rows: np.ndarray, units: np.ndarray, odd_shift: float) -> list[float]:
    """The quantization and topographic errors of an 8 x 8 map."""
    distances = np.linalg.norm(rows[:, None] - units, axis=2)
    y, x = np.divmod(np.argsort(distances, axis=1)[:, :2], 8)
    apart = np.diff(x + odd_shift * (y % 2)) ** 2 + 0.75 * np.diff(y) ** 2
    return [distances.min(axis=1).mean(), (apart > 1.01).mean()]


def maps(run: argparse.Namespace) -> None:
    print_head("Small maps of made-up rainfall", "map", "topographic error", "empty units")
    for width, height in (4, 3), (4, 4), (5, 4), (5, 5):
        som = SOM(width=width, height=height)
        reports = [som.fit(made_up.rainfall(run.first_table + s)).report() for s in range(5)]
        torn = [report["quality"]["topographic_error"] for report in reports]
        empty = sum(not cluster["size"] for each in reports for cluster in each["clusters"])
        print_row(f"{width} x {height}", f"{min(torn):.2f} to {max(torn):.2f}", empty)

    print_head("Hexagonal 8 x 8 maps of z-scores", "data", "tool", "QE", "TE")
    for name in "wines", "yeast":
        script = _KOHONEN.format(name=name, seeds=10)
        numbers = np.loadtxt(io.BytesIO(subprocess.check_output(["Rscript", "-e", script])))
        rows, theirs = numbers[:-640], numbers[-640:].reshape(10, 64, -1)
        som = SOM(width=8, height=8, topology="hexagonal", scale="none")
        own = [som.set_params(random_state=s).fit(rows).cluster_centers_ for s in range(10)]
        for tool, fits, shift in ("complearn", own, 0.5), ("kohonen", theirs, -0.5):
            errors = np.mean([hexagonal_errors(rows, units, shift) for units in fits], axis=0)
            print_row(name, tool, f"{errors[0]:.3f}", f"{errors[1]:.3f}")

    print_head("2 x 2 maps of four blobs", "rows", "the worst of 20 squared errors over lvq's")
    for count in 2_000, 100_000:
        ratios = []
        for seed in range(run.first_table, run.first_table + 20):
            rows = make_blobs(count, 2 + seed % 7, centers=4, random_state=seed)[0]
            models = SOM(), LVQ(n_clusters=4)
            errors = [model.fit(rows).report()["quality"]["sse"] for model in models]
            ratios.append(errors[0] / errors[1])
        print_row(f"{count:,}", f"{max(ratios):.3f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (shapes, tables, customers, cytometry, maps)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    parser.add_argument("--seeds", nargs="+", type=int, default=[0], help="of training")
    parser.add_argument("--first-table", type=int, default=0, help="the made-up tables' seed")
    parser.add_argument("--each", action="store_true", help="print every set's scores")
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in arguments.parts or parts:
        parts[name](arguments)
