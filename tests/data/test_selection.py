"""COLUMNS, --use and --profile."""

import io
import json
import shlex
import time

import numpy as np
import pandas as pd
import pytest

from competitive_cli import LVQ, LVQClassifier, load, read
from competitive_cli.data.selection import ColumnFinder, select
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.support.errors import InputError

NAMES = ["id", "CD3", "CD4", "a,b", "2", "x..y", "CD*", "mass [kg]", "last."]


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": [f"c{at}" for at in range(60)],
            "joined": pd.date_range("2020-01-01", periods=60).astype(str),
            "q1": rng.normal(size=60).round(2),
            "q2": rng.normal(size=60).round(2),
            "q3": rng.normal(size=60).round(2),
            "region": rng.choice(["North", "South", "West"], 60),
            "spend": rng.lognormal(size=60).round(2),
            "churn": rng.choice(["no", "yes"], 60),
        }
    )
    frame.to_csv("shop.csv", index=False)
    return frame


def columns(report):
    return {column["name"]: column for column in report["data"]["attributes"]}


def having(report, role):
    return [name for name, column in columns(report).items() if column["role"] == role]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("CD4", ["CD4"]),
        ("3", ["CD4"]),
        ("2", ["2"]),
        ("a,b", ["a,b"]),
        ("x..y", ["x..y"]),
        ("CD*", ["CD*"]),
        ("CD?", ["CD3", "CD4", "CD*"]),
        ("CD[0-3]", ["CD3"]),
        ("* [kg]", ["mass [kg]"]),
        ("id, CD3..3", ["id", "CD3", "CD4"]),
        ("x..y..7", ["x..y", "CD*"]),
        ("last...9", ["last."]),
    ],
)
def test_every_form(text, expected):
    assert ColumnFinder(NAMES).names_of([text], "--use") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cd3", "did you mean 'CD3'"),
        ("id,", "no column ''"),
        ("3..10", "from 1 to 9"),
        ("3..", "no column '3..'"),
        ("CD4..id", "runs backwards"),
        ("z*", "no column matches"),
    ],
)
def test_what_matches_nothing_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        ColumnFinder(NAMES).names_of([text], "--use")


def test_many_columns_take_linear_time():
    names = [f"g{at}" for at in range(200_000)]
    given = {"use": ",".join(names[:100_000]), "ignore": "100001..200000", "nominal": "g1*"}
    start = time.process_time()
    assert len(select(names, ColumnOptions.of(given)).flags) == len(names)
    assert time.process_time() - start < 20


def test_use_is_ignore_of_the_rest(shop, report):
    used = report("lvq", "shop.csv", "--use", "q1..q2,spend")
    assert used["clusters"] == report("lvq", "shop.csv", "--ignore", "q3,region")["clusters"]
    assert (having(used, "id"), having(used, "class")) == (["id"], ["churn"])
    assert {columns(used)[name]["reason"] for name in ("joined", "q3")} == {"not in --use"}
    assert LVQ(use=["q1..q2", "spend"]).fit(shop).report()["clusters"] == used["clusters"]


@pytest.mark.parametrize("command", ["lvq", "classify"])
def test_a_glob_leaves_the_guesses_be(shop, report, command):
    plain, globbed = report(command, "shop.csv"), report(command, "shop.csv", "--use", "*")
    assert plain["data"] == globbed["data"]


def test_a_name_overrules_a_guess_and_a_glob(shop, report):
    found = report("inspect", "shop.csv", "--use", "churn,q1", "--ignore", "q*", "--id", "q3")
    assert (having(found, "feature"), having(found, "class")) == (["q1", "churn"], [])
    assert having(found, "id") == ["id", "q3"]


def test_with_y_the_other_columns_stay_out(shop):
    fitted = LVQClassifier(use="q*").fit(shop.drop(columns="churn"), shop.churn)
    assert fitted.model_.roles.named("feature") == ["q1", "q2", "q3"]


def test_a_bad_cell_is_an_error_only_where_it_is_used(shop, complearn, refusal):
    shop.astype({"spend": object}).replace({shop.spend[7]: "oops"}).to_csv("bad.csv", index=False)
    assert complearn("lvq", "bad.csv", "--use", "q*")[::2] == (0, "")
    assert "'oops'" in refusal("lvq", "bad.csv", "--use", "q*", "--profile", "spend")
    complearn("lvq", "shop.csv", "--profile", "spend", "--save", "m.json")
    assert complearn("predict", "m.json", "bad.csv").code == 0
    assert "'oops'" in refusal("report", "m.json", "bad.csv")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lvq --use joined", "is a date column"),
        ("lvq --use id", "--nominal or --text"),
        ("lvq --use q1 --ignore 3", "both name the column 'q1'"),
        ("lvq --id q* --ignore q1..q2", "both name the column 'q1'"),
        ("lvq --nominal r* --text re*", "both name the column 'region'"),
        ("lvq --use q1 --text region", "which --use leaves out"),
        ("classify --use q1,churn", "--class"),
        ("lvq --profile joined", "is a date column"),
        ("lvq --profile id", "too many different labels"),
        ("lvq --profile j*", "only columns that are left out"),
        ("lvq --profile file", "only one file"),
        ("classify --profile spend", "--profile"),
    ],
)
def test_refusals(shop, refusal, line, message):
    assert message in refusal(*line.split(), "shop.csv")


def test_a_model_keeps_the_names_that_matched(shop, complearn):
    shop.assign(q2=shop.q2.round()).to_csv("old.csv", index=False)
    complearn("lvq", "old.csv", "--id", "1..2", "--nominal", "q[2]", "--save", "m.json")
    new = shop.assign(q2=shop.q2.round(), extra=1).iloc[:, ::-1]
    new.to_csv("new.csv", index=False)
    old, new = (
        pd.read_csv(io.StringIO(complearn("predict", "m.json", name).out))
        for name in ("old.csv", "new.csv")
    )
    assert {"id", "joined"} < set(new) and new[list(old)].equals(old)


def test_predict_and_the_page_take_globs_of_ids(shop, complearn):
    page = complearn(
        "som", "shop.csv", "--id", "i*", "--examples", 1, "--format", "html", "--save", "m.json"
    )
    assert page.code == 0
    assert complearn("predict", "m.json", "shop.csv", "--id", "q*").out.startswith(
        "row,id,q1,q2,q3,"
    )


def test_profile_columns_are_not_trained_on_and_keep_their_kinds(shop, report, complearn):
    options = ("--profile", "region..churn,q3", "--nominal", "q3", "--save", "m.json")
    found = report("lvq", "shop.csv", *options)
    assert (having(found, "profile"), having(found, "class")) == (
        ["q3", "region", "spend"],
        ["churn"],
    )
    assert found["quality"] == report("lvq", "shop.csv", "--use", "q1,q2")["quality"]
    assert "Profiled: q3, region, spend\n" in complearn("report", "m.json", "shop.csv").out

    shop.drop(columns="spend").replace("North", "north").to_csv("new.csv", index=False)
    new = columns(report("report", "m.json", "new.csv"))
    assert (new["q3"]["kind"], new["region"]["respelt"]) == ("nominal", {"north": "North"})
    assert columns(load("m.json").report(shop))["q3"]["kind"] == "nominal"


@pytest.mark.parametrize("paths", [["parts"], ["parts/a.csv", "./parts/sub/A.csv"]])
def test_file_names_each_rows_own(shop, tmp_path, report, paths):
    (tmp_path / "parts" / "sub").mkdir(parents=True)
    shop[:20].to_csv("parts/a.csv", index=False)
    shop[20:].to_csv("parts/sub/A.csv", index=False)
    found = report("inspect", *paths, "--profile", "file", "--class", "last")
    assert columns(found)["file"]["commonest"] == {"sub/A.csv": 40, "a.csv": 20}
    assert (having(found, "profile"), having(found, "class")) == (["file"], ["churn"])

    trained = report("lvq", *paths, "--profile", "file", "--save", "m.json")
    assert having(report("report", "m.json", "shop.csv"), "profile") == ["file"]
    fitted = LVQ(profile="file").fit(read(paths, profile="file"))
    assert fitted.report()["clusters"] == trained["clusters"]


def test_a_column_named_file_is_used_as_it_is(shop, report):
    shop.rename(columns={"region": "file"}).to_csv("own.csv", index=False)
    found = report("inspect", "own.csv", "own.csv", "--profile", "file")
    assert columns(found)["file"]["labels"] == 3 and len(columns(found)) == 8


def test_sweep_repeats_the_options_and_check_replays_them(shop, complearn, report):
    options = [
        "--use",
        "q*,region",
        "--profile",
        "7",
        "--weight",
        "q1,q2=2",
        "--transform",
        "q2,q3=asinh:2",
    ]
    complearn("sweep", "lvq", "shop.csv", *options, "--clusters", "2,3", "-o", "sweep.json")
    with open("sweep.json") as file:
        swept = json.load(file)
    assert swept["axes"] == ["clusters"]
    again = shlex.split(swept["best_command"])[1:]
    assert report(*again)["quality"]["sse"] == swept["runs"][0]["quality"]["sse"]
    complearn(*again, "-o", "best.json")
    assert complearn("check", "sweep.json", "best.json").code == 0
