"""How often drift is raised between random parts of one table, and how often a real move is.

python scripts/bench_drift.py SPLITS FILE...
"""

import sys
import warnings
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from competitive_cli import LVQ, SOM, LVQClassifier, read
from competitive_cli.analysis.drift import has_moved
from competitive_cli.api.drift import drift_part, with_row_summary
from competitive_cli.data.dataset import with_columns
from competitive_cli.data.table import Table

BATCHES = (1, 5, 30)
FEW_ROWS = 100


def trials(rows, seed):
    """Each seed tries one kind of model, on half the rows or on few."""
    random = np.random.default_rng(seed)
    rows = rows[random.permutation(len(rows))]
    half = len(rows) // 2
    training = rows[: min(half, FEW_ROWS) if seed % 2 else half]
    name, estimator = [
        ("lvq", LVQ(n_clusters=2 + seed % 7, method="batch")),
        ("map", SOM(width=10, height=10, method="batch", epochs=10)),
        ("classify", LVQClassifier(algorithm="glvq", epochs=5, cv=0)),
    ][seed % 3]
    try:
        model = with_row_summary(estimator.fit(training).model_, Table.of(training))
    except ValueError:  # a table with no class
        return

    def drift(new):
        return drift_part(model, Table.of(new)).get("drift")

    for size in (*BATCHES, None):
        yield f"{name}, {size or 'half'}", has_moved(drift(rows[half:][:size]))

    numbers = [each.name for each in model.encoding.features if each.kind == "numeric"]
    if numbers:
        moved = str(random.choice(numbers))
        at = rows.names.index(moved)
        step = np.nanstd(rows.column(at)) / 2
        for fault, change in ("cents", lambda x: 100 * x), ("half a deviation", lambda x: x + step):
            new = replace(rows, values=with_columns(rows.values, {at: change}))[half:]
            yield (
                f"{fault}, trained on {'few' if seed % 2 else 'half'}",
                (drift(new)["drifted"] == [moved]),
            )


def main(splits, *paths):
    warnings.simplefilter("ignore")
    tried, raised = Counter(), Counter()
    for path in paths:
        rows = read(path)
        found = [each for seed in range(int(splits)) for each in trials(rows, seed)]
        tried.update(case for case, _ in found)
        raised.update(case for case, alarm in found if alarm)
        alarms = Counter(case for case, alarm in found if alarm and "trained" not in case)
        print(Path(path).name, rows.shape, "false alarms:", dict(alarms), flush=True)
    for case in sorted(tried):
        print(f"{case}: {raised[case]} of {tried[case]} ({raised[case] / tried[case]:.2%})")


if __name__ == "__main__":
    main(*sys.argv[1:])
