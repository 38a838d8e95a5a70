"""The classifier's accuracy and speed, with default options, beside scikit-learn's RBF SVM.

    python scripts/bench_classify.py FOLDER

FOLDER holds the ARFF files named below: WEKA's examples and Reuters extracts, and from the UCI
repository segment, vehicle, sonar, letter and DBWorld. Those that it lacks are skipped.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from benchmarking import COMPLEARN, print_head, print_row, time_call, time_command
from sklearn import datasets
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVC

from competitive_cli import Dataset, LVQClassifier, read
from competitive_cli.core.matrices import filled
from competitive_cli.reading.frames import as_dataset
from competitive_cli.support.arrays import dense
from competitive_cli.training.splits import Splits

TABLES = ("iris", "diabetes", "ionosphere", "glass", "segment", "vehicle", "sonar")
OTHER_TABLES = ("vote", "soybean", "credit-g", "labor", "breast-cancer")
DBWORLD = ("subjects_stemmed", "subjects", "bodies_stemmed", "bodies")
PUBLISHED = {"algorithm": "lvq1", "prototypes": 1, "epochs": 150, "learning_rate": 0.1}
SEEDS = range(5)


def found(folder: Path, names: tuple[str, ...], prefix: str = "") -> Iterator[tuple[str, Dataset]]:
    for name in names:
        if (path := folder / f"{prefix}{name}.arff").exists():
            yield name, read(path)


def bundled() -> Iterator[tuple[str, Dataset]]:
    for name in ("wine", "breast_cancer", "digits"):
        columns = np.column_stack(getattr(datasets, f"load_{name}")(return_X_y=True))
        yield f"scikit-learn's {name}", as_dataset(columns)


def evaluation(rows: Dataset, **keywords: Any) -> dict[str, Any]:
    return LVQClassifier(**keywords).fit(rows).report()["evaluation"]


def accuracies(rows: Dataset, **keywords: Any) -> list[float]:
    return [100 * evaluation(rows, random_state=seed, **keywords)["accuracy"] for seed in SEEDS]


def svm_accuracy(rows: Dataset, fitted: LVQClassifier, seed: int) -> float:
    """On our folds. The SVM is given rows that were scaled, and filled, all together."""
    values = dense(fitted.model_.encoding.encode(rows))
    values = filled(values, np.nanmean(values, axis=0))
    classes = rows.coded(len(rows.attributes) - 1)[0]
    splits = Splits(folds=5, repeats=1, seed=seed)
    folds = PredefinedSplit(np.argmax([splits.tested_rows(classes, at) for at in range(5)], axis=0))
    return 100 * float(np.mean(cross_val_predict(SVC(), values, classes, cv=folds) == classes))


def tables(title: str, named: list[tuple[str, Dataset]]) -> None:
    head = ("data", "algorithm", "%, seed 0", f"%, {len(SEEDS)} seeds", "RBF SVM", "s a fit")
    print_head(f"{title}, 5 folds", *head)
    figures = []
    for name, rows in named:
        seconds, fitted = time_call(partial(LVQClassifier().fit, rows), 3)
        ours = accuracies(rows, cv=5)
        svm = np.mean([svm_accuracy(rows, fitted, seed) for seed in SEEDS])
        figures.append((ours[0], np.mean(ours), svm, seconds))
        print_row(name, fitted.model_.options.algorithm, *figures[-1])
    if figures:
        print_row(
            "mean; time summed", "", *np.mean(figures, axis=0)[:3], np.sum(figures, axis=0)[3]
        )


def dbworld(folder: Path) -> None:
    head = ("%, seed 0", f"%, {len(SEEDS)} seeds", "naive Bayes, seed 0", "ms a fit")
    print_head("DBWorld, 3 folds 5 times", "data", "options", *head)
    for name, rows in found(folder, DBWORLD, "dbworld_"):
        for title, keywords in {"default": {}, "published LVQ1": PUBLISHED}.items():
            ours = accuracies(rows, cv=3, repeats=5, **keywords)
            bayes = evaluation(rows, cv=3, repeats=5, compare=True)["comparison"]["naive_bayes"]
            seconds = time_call(partial(LVQClassifier(**keywords).fit, rows), 20)[0]
            print_row(name, title, ours[0], np.mean(ours), 100 * bayes["accuracy"], 1000 * seconds)


def reuters(folder: Path) -> None:
    head = ("topic", "ours", "naive Bayes", "linear SVM", "s, whole command", "MB")
    print_head("Reuters, F1 of the topic on the test file", *head)
    for topic in ("Corn", "Grain"):
        train, test = (folder / f"Reuters{topic}-{part}.arff" for part in ("train", "test"))
        if train.exists() and test.exists():
            ours = evaluation(read(train), test=str(test), compare=True)
            every = (ours, ours["comparison"]["naive_bayes"], ours["comparison"]["linear_svm"])
            cost = time_command([*COMPLEARN, "classify", train, "--test", test])
            print_row(topic, *(scores["per_class"]["1"]["f1"] for scores in every), *cost)


def commands(folder: Path) -> None:
    print_head("complearn classify FILE, with its 10 folds", "file", "accuracy, %", "s", "MB")
    for name, rows in found(folder, ("iris", "segment", "ReutersGrain-train", "letter")):
        cost = time_command([*COMPLEARN, "classify", folder / f"{name}.arff"], 2)
        print_row(name, 100 * evaluation(rows)["accuracy"], *cost)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    tables("Tables", list(found(folder, TABLES)))
    tables("Other tables", [*found(folder, OTHER_TABLES), *bundled()])
    dbworld(folder)
    reuters(folder)
    commands(folder)


if __name__ == "__main__":
    main()
