import csv
from pathlib import Path

import pytest

STORED = Path(__file__).parent / "weka"


def cases(folder):
    with open(folder / "cases.tsv", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return [pytest.param(row["case"], row["arguments"].split(), id=row["case"]) for row in rows]


@pytest.mark.parametrize(("case", "arguments"), cases(STORED))
def test_prints_wekas_bytes(case, arguments, complearn, datasets, monkeypatch):
    monkeypatch.chdir(datasets)
    code, out, _ = complearn("weka", *arguments)
    assert (code, out) == (0, (STORED / "expected" / f"{case}.txt").read_bytes().decode())
