"""Our supervised map beside `xyf` of R's kohonen, on that package's `wines` and `nir`.

    python scripts/bench_kohonen.py [SPLITS]

It needs Rscript with the package, which Debian has as r-cran-kohonen. Both sides train a hexagonal
map of the same size on the same random splits, and predict the other rows from the features alone.

`xyf` predicts by its units' means, which leaves a row in an empty unit blank, or by its codes. A
blank counts as a wrong label, but is left out of an RMSE. Each ± is the standard error of the
difference from the codes.
"""

from __future__ import annotations

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from benchmarking import print_head, print_row

from competitive_cli import SOM

# As in bench_kohonen.R: the map's side, the scaling, and the outcome's weight against the features.
TASKS = {
    "wines": (5, "zscore", 1),
    "ethanol": (6, "none", 1),
    "water": (6, "none", 1),
    "isopropanol": (6, "none", 1),
    "temperature": (6, "none", 3),
}


def error(predicted: np.ndarray, truth: pd.Series) -> float:
    """The percentage of wrong labels, or the root mean squared error of the rows with an answer."""
    if truth.dtype.kind in "fi":
        return float(np.sqrt(np.nanmean((predicted - truth.to_numpy()) ** 2)))
    return 100 * float(np.mean(predicted != truth.to_numpy()))


def weight_like_xyf(training: pd.DataFrame, scale: str, ratio: float) -> float:
    """`xyf` divides each layer by its mean squared distance, and then applies the user's ratio."""
    features, outcome = training.drop(columns="y"), training["y"]
    spread = features.shape[1] if scale == "zscore" else features.var().sum()
    if outcome.dtype.kind in "fi":
        return float(np.sqrt(ratio * spread / outcome.var()))
    # Two different labels are 2 apart.
    unlike = 1 - (outcome.value_counts(normalize=True) ** 2).sum()
    return float(np.sqrt(ratio * spread / (2 * unlike)))


def split_errors(task: str, table: pd.DataFrame, split: int, xyf: pd.DataFrame) -> list[float]:
    side, scale, ratio = TASKS[task]
    training, test = table.drop(index=xyf["row"]), table.loc[xyf["row"]]
    settings = [
        (scale, weight_like_xyf(training, scale, ratio)),
        # The manual's advice: the outcome counts half as much as all the features.
        (scale, weight_like_xyf(training, scale, 0.5)),
        ("auto", np.sqrt((table.shape[1] - 1) / 2)),
    ]
    predictions = [xyf["means"].to_numpy(), xyf["codes"].to_numpy()]
    for scale, weight in settings:
        som = SOM(width=side, height=side, topology="hexagonal", scale=scale, random_state=split)
        som.set_params(class_column="none", profile="y", weight={"y": weight}).fit(training)
        predictions.append(som.assignments(test.drop(columns="y"))["predicted_y"])
    return [error(predicted, test["y"]) for predicted in predictions]


def main(splits: int) -> None:
    title = f"Mean error over {splits} splits: % wrong for wines, else RMSE"
    ours = ("ours, as xyf", "ours, as advised", "ours, as advised, auto scale")
    print_head(title, "task", "xyf, unit means", "xyf, codes", *ours)
    with tempfile.TemporaryDirectory() as folder:
        script = Path(__file__).with_suffix(".R")
        subprocess.run(["Rscript", script, folder, str(splits)], check=True)
        for task in TASKS:
            table, xyf = (pd.read_csv(f"{folder}/{task}-{part}.csv") for part in ("table", "xyf"))
            errors = np.array([split_errors(task, table, *each) for each in xyf.groupby("split")])
            means, codes, *mine = errors.mean(axis=0).tolist()
            doubts = (errors[:, 2:] - errors[:, [1]]).std(axis=0, ddof=1) / np.sqrt(splits)
            cells = [f"{mean:.3g} ± {doubt:.2g}" for mean, doubt in zip(mine, doubts, strict=True)]
            print_row(task, f"{means:.3g} ({xyf['means'].isna().mean():.0%} blank)", codes, *cells)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
