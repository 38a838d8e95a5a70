"""Twenty made-up FCS files to a table of counts by file and cluster, beside the flowsom package.

    python scripts/bench_cytometry.py FOLDER [CELLS [PEER_PYTHON]]

PEER_PYTHON is the Python of an environment that has flowsom. Both programs read, compensate,
transform and cluster every cell. Time is that of the whole process. The adjusted Rand index is
against the made-up populations, in the first file.
"""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np
from benchmarking import COMPLEARN, print_head, print_row, time_command
from made_up_lab import MARKERS, POPULATIONS, write_sample
from sklearn.metrics import adjusted_rand_score

from competitive_cli import load, read

FILES = 20

PEER = """
import sys
import anndata, flowsom, numpy as np, pandas as pd

clusters, labels, *paths = sys.argv[1:]
parts = []
for path in paths:
    sample = flowsom.io.read_FCS(path)
    spillover = sample.uns["meta"]["spill"]
    light = sample.X[:, -len(spillover):] @ np.linalg.inv(spillover.to_numpy(float))
    parts.append(np.arcsinh(light / 150).astype(np.float32))
files = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
cells = anndata.AnnData(np.concatenate(parts))
found = flowsom.FlowSOM(cells, n_clusters=int(clusters), xdim=10, ydim=10, seed=0)
found = found.get_cell_data().obs["metaclustering"].to_numpy()
print(pd.crosstab(files, found))
np.save(labels, found[: len(parts[0])].astype(int))
"""


def main(folder: Path, cells: int, peer: str | None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"sample-{number:02}.fcs" for number in range(FILES)]
    kinds, *_ = (write_sample(path, cells // FILES, seed) for seed, path in enumerate(paths))
    clusters, model = len(POPULATIONS), folder / "map.json"

    print_head(f"{cells:,} cells in {FILES} files", "program", "seconds", "MB", "ARI")
    command = [*COMPLEARN, "som", *paths, "--use", ",".join(MARKERS), "--clusters", clusters]
    command += ["--width", 10, "--height", 10]
    ours = time_command(command)
    time_command([*command, "--save", model], repeats=1)
    found = load(model).predict(read(paths[0]))
    print_row("complearn", ours.seconds, round(ours.megabytes), adjusted_rand_score(kinds, found))
    if peer:
        labels = folder / "labels.npy"
        theirs = time_command([peer, "-c", PEER, clusters, labels, *paths], repeats=1)
        score = adjusted_rand_score(kinds, np.load(labels))
        print_row("flowsom", theirs.seconds, round(theirs.megabytes), score)
        print(f"\n{theirs.seconds / ours.seconds:.1f} times as fast")


if __name__ == "__main__":
    if not 1 < len(sys.argv) < 5:
        sys.exit(__doc__)
    size = int(sys.argv[2]) if sys.argv[2:] else 10_000_000
    main(Path(sys.argv[1]), size, sys.argv[3] if sys.argv[3:] else None)
