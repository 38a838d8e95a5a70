"""Generated tables of many shapes, each in memory and as a file, at any multiple of a base size."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from benchmarking import sheet_table
from made_up_lab import pressure, write_sample
from pyarrow import csv
from scipy import sparse

from competitive_cli import read


class Sample(NamedTuple):
    path: Path
    X: Any  # the features, as a Python user would hold them
    numbers: Any  # the same as a matrix without gaps, which is what the peers take
    y: np.ndarray | None = None
    weights: np.ndarray | None = None


Maker = Callable[[Path, int], Sample]


def _as_csv(stem: Path, frame: pd.DataFrame, y: np.ndarray | None = None) -> Path:
    table = pa.Table.from_pandas(frame if y is None else frame.assign(label=y))
    path = stem.with_suffix(".csv")
    csv.write_csv(table, path, csv.WriteOptions(quoting_style="none"))
    return path


def _numeric(stem: Path, values: np.ndarray, y: np.ndarray | None = None) -> Sample:
    values = values.astype(float).round(4)
    path = stem.with_suffix(".csv")
    if values.shape[1] > len(values):
        header = ",".join(f"a{column}" for column in range(values.shape[1]))
        np.savetxt(path, values, "%.4f", ",", header=header, comments="")
    else:
        _as_csv(stem, pd.DataFrame(values).add_prefix("a"), y)
    return Sample(path, values, np.nan_to_num(values), y)


def _classes(values: np.ndarray, count: int) -> np.ndarray:
    """Each row's nearest among the first rows, by name."""
    nearness = values @ values[:count].T - (values[:count] ** 2).sum(axis=1) / 2
    return np.char.add("c", nearness.argmax(axis=1).astype(str))


def _with_gaps(values: np.ndarray, share: float) -> np.ndarray:
    return np.where(np.random.default_rng(1).random(values.shape) < share, np.nan, values)


def tall(stem: Path, times: int) -> Sample:
    return _numeric(stem, sheet_table(50_000 * times, 12))


def medium(stem: Path, times: int) -> Sample:
    return _numeric(stem, sheet_table(10_000 * times, 24))


def wide(stem: Path, times: int) -> Sample:
    return _numeric(stem, sheet_table(100, 5_000 * times))


def workbook(stem: Path, times: int) -> Sample:
    values, path = sheet_table(2_000 * times, 12).astype(float).round(4), stem.with_suffix(".xlsx")
    pd.DataFrame(values).add_prefix("a").to_excel(path, index=False)
    return Sample(path, values, values)


def _as_read(path: Path) -> Sample:
    dataset = read(path)
    return Sample(path, dataset, np.nan_to_num(dataset.values))


def cytometry(stem: Path, times: int) -> Sample:
    write_sample(path := stem.with_suffix(".fcs"), 80_000 * times, seed=1)
    return _as_read(path)


def grid(stem: Path, times: int) -> Sample:
    pressure(400 * times, step=2)[0].to_netcdf(path := stem.with_suffix(".nc"))
    return _as_read(path)


def missing(stem: Path, times: int) -> Sample:
    return _numeric(stem, _with_gaps(sheet_table(10_000 * times, 40), 0.7))


def labelled(stem: Path, times: int, classes: int = 4, gaps: float = 0) -> Sample:
    values = sheet_table(2_000 * times, 16)
    return _numeric(stem, _with_gaps(values, gaps), _classes(values, classes))


def many_classes(stem: Path, times: int) -> Sample:
    return labelled(stem, times, classes=100)


def labelled_gaps(stem: Path, times: int) -> Sample:
    return labelled(stem, times, classes=20, gaps=0.1)


def nominal(stem: Path, times: int) -> Sample:
    """A survey: thirty questions with 3 to 12 answers each."""
    values = sheet_table(10_000 * times, 30)
    answers = {
        f"q{at}": pd.cut(column, 3 + at % 10, labels=list("abcdefghijkl")[: 3 + at % 10])
        for at, column in enumerate(values.T)
    }
    frame = pd.DataFrame(answers)
    return Sample(_as_csv(stem, frame), frame, pd.get_dummies(frame).to_numpy(np.float32))


def _words(rows: int, length: int, vocabulary: int) -> tuple[np.ndarray, np.ndarray]:
    """Word numbers by Zipf's law, of which a third are the row's topic's own; and the topics."""
    random = np.random.default_rng(2)
    topics = random.integers(8, size=rows)
    ranks = (vocabulary ** random.random((rows, length))).astype(int)
    shifted = ranks + 97 * topics[:, None] * (random.random(ranks.shape) < 1 / 3)
    return shifted % vocabulary, np.char.add("t", topics.astype(str))


def _sentences(words: np.ndarray) -> list[str]:
    spelling = str.maketrans("0123456789", "bakotimuln")
    spelt = np.array([f"w{word}".translate(spelling) for word in range(words.max() + 1)], object)
    return [" ".join(row) for row in spelt[words].tolist()]


def text(stem: Path, times: int) -> Sample:
    words, topics = _words(2_000 * times, 60, 20_000)
    frame = pd.DataFrame({"body": _sentences(words)})
    return Sample(_as_csv(stem, frame, topics), frame, frame["body"], topics)


def counts(stem: Path, times: int) -> Sample:
    """Sparse ARFF, with 10,000 columns."""
    words, _ = _words(2_000 * times, 50, 10_000)
    rows = np.repeat(np.arange(len(words), dtype=np.int32), words.shape[1])
    matrix = sparse.csr_array((np.ones(words.size), (rows, words.ravel().astype(np.int32))))
    cells = [f"{at} {count:g}" for at, count in zip(matrix.indices, matrix.data, strict=True)]
    bounds = zip(matrix.indptr, matrix.indptr[1:], strict=False)
    lines = ["{" + ",".join(cells[start:end]) + "}" for start, end in bounds]
    return Sample(_as_arff(stem, matrix.shape[1], lines), matrix, matrix)


def weighted(stem: Path, times: int) -> Sample:
    plain = medium(stem, times)
    weights = np.random.default_rng(3).integers(1, 9, len(plain.X)) / 2
    rows = plain.path.read_text().splitlines()[1:]
    lines = [f"{row},{{{weight}}}" for row, weight in zip(rows, weights, strict=True)]
    return plain._replace(path=_as_arff(stem, plain.X.shape[1], lines), weights=weights)


def _as_arff(stem: Path, width: int, lines: list[str]) -> Path:
    header = ["@relation r", *(f"@attribute a{at} numeric" for at in range(width)), "@data"]
    path = stem.with_suffix(".arff")
    path.write_text("\n".join([*header, *lines, ""]))
    return path


def export(stem: Path, times: int) -> Sample:
    """What a customer database gives: ids, addresses, dates in two styles, money and remarks."""
    rows, random = 30_000 * times, np.random.default_rng(4)
    values = sheet_table(rows, 6).astype(float).round(3)
    seconds = np.datetime64("2019-01-01T00:00:00") + random.integers(2 * 10**8, size=rows)
    days = pd.date_range("2015-01-01", periods=3000).strftime("%m/%d/%Y").to_numpy()
    frame = pd.DataFrame(values).add_prefix("score")
    frame = frame.assign(
        customer_id=[f"{key:016x}" for key in random.integers(2**62, size=rows).tolist()],
        email=[f"user{number}@example.org" for number in range(rows)],
        joined=random.choice(days, rows),
        last_seen=np.char.replace(seconds.astype(str), "T", " "),
        plan=random.choice(["basic", "plus", "family"], rows),
        spend=random.lognormal(4, 1, rows).round(2),
        remark=_sentences(_words(rows, 7, 2_000)[0]),
    )
    written = frame.assign(spend=frame["spend"].map("${:.2f}".format))
    return Sample(_as_csv(stem, written), frame, values)
