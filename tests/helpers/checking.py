"""Edits to saved reports and their data, for `complearn check` to find."""

import json
from pathlib import Path


def edit(path, *steps, to):
    """Set the value at the end of `steps` to a value, or to a function of the old one."""
    parent = document = json.loads(path.read_text())
    for step in steps[:-1]:
        parent = parent[step]
    parent[steps[-1]] = to(parent[steps[-1]]) if callable(to) else to
    path.write_text(json.dumps(document))


def move_a_mean(path, factor=1.25):
    edit(path, "clusters", 1, "attributes", "petalwidth", "mean", to=lambda mean: mean * factor)


def replace_in(path, old, new):
    Path(path).write_text(Path(path).read_text().replace(old, new, 1))
