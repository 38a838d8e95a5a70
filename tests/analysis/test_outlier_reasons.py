"""`outlier_reason`: the right column, in the data's units, in every format."""

import json

import numpy as np
import pandas as pd
import pytest

from competitive_cli import LVQ, read


@pytest.fixture(scope="module")
def shop():
    random = np.random.default_rng(0)
    large = np.arange(600) % 2
    rows = pd.DataFrame(
        {
            "age": random.normal(30 + 30 * large, 2).round(),
            "spend, net": random.normal(100 + 900 * large, 20).round(2),
            "plan": np.where(large, "gold", "basic"),
            "region": np.where(large, "north", random.choice(["south"] * 99 + ["east"], 600)),
        }
    )
    model = LVQ(n_clusters=2, class_column="none", method="batch").fit(rows)
    new = pd.DataFrame(
        [
            (30, 100, "basic", "south"),
            (45, 100, "basic", "south"),
            (None, 12345678, "basic", "north"),
            (60, 1000, "basic", "north"),
            (60, 1000, "gold", "east"),
            (None, None, None, None),
        ],
        columns=rows.columns,
    )
    return model, rows, new


def test_the_furthest_column_is_named_with_its_value_and_the_usual_one(shop):
    model, rows, new = shop
    means = rows.groupby("plan")[["age", "spend, net"]].mean()
    assert model.assignments(new)["outlier_reason"].tolist() == [
        None,
        f"age is 45, usually {means['age']['basic']:.4g}",
        f"spend, net is 12345678, usually {means['spend, net']['gold']:.4g}",
        "plan is basic, usually gold",
        "region is east, usually north",
        None,
    ]


def test_a_row_has_the_same_reason_in_any_company_and_format(shop, complearn, tmp_path):
    model, _, new = shop
    expected = [model.assignments(new[at : at + 1])["outlier_reason"][0] for at in range(len(new))]
    model.save(saved := tmp_path / "model.json")
    new.assign(note="x").to_csv(data := tmp_path / "new.csv", index=False)
    for format in "csv", "json", "arff":
        complearn("predict", saved, data, "--with-columns", "-o", tmp_path / f"rows.{format}")
    for written in read(tmp_path / "rows.csv"), read(tmp_path / "rows.arff"):
        assert written.names[3:6] == ["outlier", "outlier_reason", "age"]
        assert written.cells(4) == expected
    rows = json.loads((tmp_path / "rows.json").read_text())
    assert [row["outlier_reason"] for row in rows] == expected


def test_a_text_names_its_unusual_word():
    texts = ["late parcel", "parcel late again"] * 50 + ["refund invoice"] * 50
    model = LVQ(n_clusters=2, text=["body"], method="batch").fit(pd.DataFrame({"body": texts}))
    found = model.assignments(pd.DataFrame({"body": ["late parcel refund", "zebra"]}))
    assert found["outlier_reason"].tolist() == [
        "body has 'refund', which is unusual",
        "body lacks the usual words",
    ]
