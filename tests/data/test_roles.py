from itertools import islice, product

import numpy as np
import pandas as pd
import pytest
from helpers.reading import load, saved

from competitive_cli.data.roles import assign_roles
from competitive_cli.data.table import Table
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.reading.frames import as_dataset
from competitive_cli.support.errors import InputError

ROWS = 600
RANDOM = np.random.default_rng(0)
SIZES = RANDOM.random(ROWS)
DISTINCT = RANDOM.permutation(ROWS) * 37 + 1000
PLANS = RANDOM.choice(["a", "b"], ROWS)
SENTENCES = [f"we saw {count} birds today" for count in range(ROWS)]


def roles(columns, supervised=False, **given):
    table = Table.of(as_dataset(pd.DataFrame(columns)))
    return assign_roles(table, ColumnOptions.of(given), supervised)


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        *[(name, DISTINCT, "id") for name in ("id", "OrderID", "customer_no", "userid", "", "#")],
        *[(name, DISTINCT, "feature") for name in ("income", "amount_paid", "number of visits")],
        ("id", SIZES * 1000, "feature"),
        ("x", np.arange(ROWS), "id"),
        ("customer_id", DISTINCT % 200, "unused"),
        ("store_id", DISTINCT % 4, "feature"),
        ("who", [f"u{n}@example.org" for n in range(ROWS)], "id"),
        ("town", [f"t{n % 250}" for n in range(ROWS)], "unused"),
        ("land", [f"t{n % 40}" for n in range(ROWS)], "feature"),
        ("seen", pd.date_range("2020", periods=ROWS), "unused"),
        ("seen", ["2021-03-04", "2021-03-05"] * (ROWS // 2), "unused"),
        ("order date", 44000 + DISTINCT % 300, "unused"),
        ("day", DISTINCT % 7, "feature"),
        ("note", SENTENCES, "unused"),
        ("gone", [np.nan] * ROWS, "unused"),
    ],
)
def test_the_first_column_s_role(name, cells, role):
    found = roles({name: cells, "size": SIZES})
    assert list(found.by_name.values()) == [role, "feature"]
    assert len(found.reasons) == (role != "feature")


def test_a_few_rows_are_distinct_by_chance():
    assert roles({"x": [1, 2, 3], "hue": ["r", "g", "b"], "y": [4, 9, 2]}).reasons == {}


def test_each_file_may_count_its_own_rows(tmp_path):
    path = saved(tmp_path, "n,v\n" + "".join(f"{n},{n % 2}\n" for n in range(6)))
    assert assign_roles(Table.of(load(*[path] * 5)), ColumnOptions()).named("id") == ["n"]


@pytest.mark.parametrize(
    ("columns", "given", "name"),
    [
        ({"Target": PLANS, "label": PLANS, "size": SIZES}, {}, "label"),
        ({"size": SIZES, "plan": PLANS}, {}, "plan"),
        ({"who": [f"u{n}" for n in range(ROWS)], "size": SIZES, "plan": PLANS}, {}, "plan"),
        ({"sex": PLANS, "size": SIZES, "plan": PLANS}, {}, None),
        ({"plan": PLANS, "size": SIZES}, {}, None),
        ({"size": SIZES, "class": PLANS}, {"class": "none"}, None),
        ({"size": SIZES, "class": PLANS}, {"ignore": "class"}, None),
        ({"plan": PLANS, "size": SIZES}, {"class": "first"}, "plan"),
        ({"plan": PLANS, "size": SIZES}, {"class": "2"}, "size"),
    ],
)
def test_the_class(columns, given, name):
    assert roles(columns, **given).class_name == name


def test_a_numeric_class_is_labels_only_if_it_has_few_whole_values():
    assert roles({"u": SIZES, "v": DISTINCT % 3 * 5}, True).class_labels == ["0", "5", "10"]
    assert not roles({"u": SIZES, "class": DISTINCT}).class_labels
    with pytest.raises(InputError, match="'v' is a measurement"):
        roles({"u": SIZES, "v": SIZES}, True)
    with pytest.raises(InputError, match="no class"):
        roles({"u": SIZES, "v": PLANS}, True, **{"class": "none"})


def test_text_is_a_feature_when_it_is_asked_for():
    columns = {"note": SENTENCES, "plan": PLANS}
    assert roles(columns, True).named("feature") == roles(columns, text="1").named("feature")
    assert roles(columns, True).named("feature") == ["note"]


def test_options_overrule():
    columns = {"town": [f"t{n % 250}" for n in range(ROWS)], "size": SIZES, "u": SIZES}
    found = roles(columns, nominal="town", id="size", ignore="3")
    assert found.by_name == {"town": "feature", "size": "id", "u": "unused"}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"ignore": "sise"}, "did you mean 'size'"),
        ({"class": "3"}, "from 1 to 2"),
        ({"id": "size", "class": "size"}, "--class and --id"),
    ],
)
def test_bad_names(given, cause):
    with pytest.raises(InputError, match=cause):
        roles({"size": SIZES, "plan": PLANS}, **given)


def test_a_bag_of_words_is_told_from_pixels_and_answers():
    words = ["label", *map("".join, islice(product("abcdefgh", repeat=3), 99))]
    rare = (np.random.default_rng(1).random((60, 100)) < 0.05).astype(int)
    bag = roles(pd.DataFrame(rare, columns=words))
    assert bag.bag_of_words and bag.class_name is None
    assert not roles(pd.DataFrame(rare).add_prefix("pixel")).bag_of_words
    assert not roles(pd.DataFrame(1 - rare, columns=words)).bag_of_words


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("Churn", ["Yes", "No"], "class"),
        ("Exited", [0, 1], "class"),
        ("default.payment.next.month", [0, 1], "class"),
        ("is_fraud", [True, False], "class"),
        ("y", ["yes", "no"], "class"),
        ("y", [0.5, 1.5], "feature"),
        ("response_time", [1, 2], "feature"),
        ("churn", range(20), "feature"),
        ("booking_status", ["kept", "lost"], "class"),
        ("churn30days", [0, 1], "class"),
        ("target_market", ["north", "south"], "feature"),
        ("default_payment_method", ["card", "cash"], "feature"),
        ("previous_default", [0, 1], "feature"),
        ("status", ["single", "married"], "feature"),
        ("Region", ["north", "south"], "feature"),
    ],
)
def test_a_last_column_that_is_named_like_an_outcome_is_the_class(
    report, complearn, tmp_path, name, cells, role
):
    rows = [f"{at * at % 17},{'ab'[at % 3 == 0]}" for at in range(40)]
    path, model = tmp_path / "t.csv", tmp_path / "model.json"
    ends = [f"{row},{cells[at % len(cells)]}" for at, row in enumerate(rows)]
    path.write_text("\n".join([f"spend,plan,{name}", *ends]))
    assert report("lvq", path, "--save", model)["data"]["attributes"][-1]["role"] == role
    path.write_text("\n".join(["spend,plan", *rows]))
    assert complearn("predict", model, path).code == (0 if role == "class" else 2)


def test_an_outcome_may_be_followed_by_columns_that_are_left_out(report, tmp_path):
    rows = [f"{at * at % 17},{at % 2},2024-01-{at + 1:02}" for at in range(28)]
    (tmp_path / "t.csv").write_text("\n".join(["spend,churn,seen", *rows]))
    column = report("lvq", tmp_path / "t.csv")["data"]["attributes"][1]
    assert column["role"] == "class" and "--class none" in column["reason"]
