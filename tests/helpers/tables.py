"""Small tables for tests."""

import numpy as np


def blobs(count, rows=60, columns=4, seed=0):
    """Well-separated clusters, sorted, with each row's cluster."""
    random = np.random.default_rng(seed)
    centres = []
    while len(centres) < count:
        centre = random.uniform(0, 100, columns)
        if all(np.linalg.norm(centre - other) > 35 for other in centres):
            centres.append(centre)
    members = np.repeat(np.arange(count), rows)
    return np.array(centres)[members] + 2 * random.normal(size=(len(members), columns)), members


def with_gaps(values, share, seed=0):
    return np.where(np.random.default_rng(seed).random(values.shape) < share, np.nan, values)


def write_arff(path, attributes, rows):
    """`attributes` maps names to ARFF types; a row is its line, or its cells."""
    lines = ["@relation test", *(f"@attribute {name} {kind}" for name, kind in attributes.items())]
    lines.append("@data")
    for row in rows:
        cells = [row] if isinstance(row, str) else ["?" if c != c else str(c) for c in row]
        lines.append(",".join(cells))
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def write_numbers(path, values):
    names = {f"a{column}": "numeric" for column in range(values.shape[1])}
    return write_arff(path, names, values.tolist())


def centres(report):
    return np.array(
        [[cell["value"] for cell in c["attributes"].values()] for c in report["clusters"]]
    )


def sizes(report):
    return [cluster["size"] for cluster in report["clusters"]]


def labels_of(model, name):
    """Those that a model's feature was trained on."""
    return next(feature.labels for feature in model.encoding.features if feature.name == name)
