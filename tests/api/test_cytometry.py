"""From FCS files to a map, its table by file, and the clusters of new files."""

import csv
import io
import json
from collections import Counter

import numpy as np
import openpyxl
import pytest
from made_up_lab import MARKERS, fcs_bytes, write_sample
from sklearn.metrics import adjusted_rand_score

from competitive_cli import SOM, load, read

SIZES = [900, 1500, 600]
MAP = ["--use", "CD*,HLA-DR", "--width", 6, "--height", 6, "--clusters", 6, "--method", "batch"]


@pytest.fixture
def samples(tmp_path):
    paths = [tmp_path / "day" / f"{name}.fcs" for name in "abc"]
    paths[0].parent.mkdir()
    for seed, (path, size) in enumerate(zip(paths, SIZES, strict=True)):
        write_sample(path, size, seed, cd8_factor=1 + seed)
    return paths


def columns_of(report):
    return {column["name"]: column for column in report["data"]["attributes"]}


def test_the_channels_take_one_arcsinh_and_one_scale(samples, tmp_path, report):
    found = report("lvq", samples[0], "--clusters", 3, "--save", model := tmp_path / "m.json")
    columns, rows = columns_of(found), read(samples[0])
    assert [name for name in columns if "asinh" in columns[name]] == MARKERS
    assert (columns["Time"]["role"], columns["FSC-A"]["role"]) == ("unused", "feature")
    assert found["data"]["files"][0]["spillover"] == "applied" and "by_file" not in found

    light = np.arcsinh(rows.values[:, 3:].astype(float) / 150)
    middles, widest = (light.min(0) + light.max(0)) / 2, np.ptp(light, axis=0).max()
    encoded = load(model).model_.encoding.encode(rows)[:, 2:]
    assert encoded == pytest.approx((light - middles) / widest * 2, abs=1e-9)


def test_options_overrule_the_usual_transforms(samples, report):
    flags = ["lvq", samples[0], "--clusters", 2, "--method", "batch"]
    columns = columns_of(report(*flags, "--transform", "CD3=asinh:500", "--transform", "CD4=none"))
    cofactors = [columns[name].get("asinh", {}).get("cofactor") for name in MARKERS[:3]]
    assert cofactors == [500, None, 150]
    assert not any(
        "asinh" in each for each in columns_of(report(*flags, "--scale", "range")).values()
    )
    assert columns_of(report(*flags, "--use", "Time,CD3"))["Time"]["role"] == "feature"


def test_the_report_and_inspect_say_what_was_done(samples, complearn):
    for command in ["inspect", samples[0]], ["som", samples[0], *MAP]:
        text = complearn(*command).out
        for words in (
            "spillover matrix",
            "by their markers",
            "asinh of x/150",
            "Time (it is the time",
        ):
            assert words in text


def test_the_table_by_file_counts_the_assignments(samples, tmp_path, report, complearn):
    model, rows, book = (tmp_path / name for name in ("m.json", "rows.csv", "report.xlsx"))
    found = report("som", *samples, *MAP, "--save", model, "--assignments", rows)
    files = np.repeat([path.name for path in samples], SIZES).tolist()
    clusters = [int(row["cluster"]) for row in csv.DictReader(rows.read_text().splitlines())]
    counts = Counter(zip(files, clusters, strict=True))
    expected = [
        (path.name, at, counts[path.name, at], size, pytest.approx(counts[path.name, at] / size))
        for path, size in zip(samples, SIZES, strict=True)
        for at in range(6)
    ]
    assert expected == [
        (each["file"], at, each["counts"][at], each["total"], each["shares"][at])
        for each in found["by_file"]
        for at in range(6)
    ]
    records = csv.DictReader(
        io.StringIO(complearn("report", model, *samples, "--format", "csv").out)
    )
    keys = "cluster", "count", "label_total", "label_share"
    assert expected == sorted(
        (row["label"], *(float(row[key]) for key in keys))
        for row in records
        if row["attribute"] == "file"
    )
    assert complearn("report", model, *samples, "-o", book).code == 0
    assert list(openpyxl.load_workbook(book)["By file"].values)[2:20] == [
        (*row, None) for row in expected
    ]
    assert "Clusters by file" in complearn("report", model, *samples).out
    assert report("som", samples[0].parent, *MAP)["by_file"] == found["by_file"]


def test_a_model_of_one_file_tabulates_several(samples, tmp_path, report):
    report("som", samples[0], *MAP, "--save", model := tmp_path / "m.json")
    assert [each["total"] for each in report("report", model, *samples)["by_file"]] == SIZES


def test_new_files_are_compensated_by_their_own_matrix(samples, tmp_path, report, complearn):
    report("som", *samples, *MAP, "--save", model := tmp_path / "m.json")
    kinds = write_sample(new := tmp_path / "new.fcs", 1000, 9)
    rows = json.loads(complearn("predict", model, new, "--format", "json").out)
    clusters = [row["cluster"] for row in rows]
    assert adjusted_rand_score(kinds, clusters) > 0.99
    assert load(model).predict(read(new)).tolist() == clusters


def test_no_compensate_holds_for_new_files(samples, tmp_path, report):
    report("som", samples[0], *MAP, "--no-compensate", "--save", model := tmp_path / "m.json")
    assert json.loads(model.read_text())["version"] == 4
    for flags, state in ([], "not applied"), (["--compensate"], "applied"):
        assert report("report", model, samples[1], *flags)["data"]["files"][0]["spillover"] == state


def test_a_new_file_that_is_not_compensated_as_training_was(samples, tmp_path, report, complearn):
    (bare := tmp_path / "bare.fcs").write_bytes(samples[0].read_bytes().replace(b"$SPI", b"$XXX"))
    for trained, new, warning in [
        (samples[0], bare, "it is not compensated for spillover, and the model's files were"),
        (bare, samples[0], "it is compensated for spillover, and the model's files were not"),
    ]:
        report("som", trained, *MAP, "--save", model := tmp_path / "m.json")
        for command in "predict", "report":
            assert f"{new}: {warning}" in complearn(command, model, new).err
            assert "compensated" not in complearn(command, model, trained).err
        with pytest.warns(UserWarning, match=warning):
            load(model).predict(read(new)[::2])


def test_one_new_file_can_name_its_rows_as_several_do(samples, tmp_path, report, complearn):
    report("som", *samples, *MAP, "--save", model := tmp_path / "m.json")
    assert complearn("predict", model, samples[0], "--id", "file").out.count(",a.fcs,") == SIZES[0]


def test_a_file_of_another_panel_is_refused(samples, tmp_path, report, refusal):
    report("som", samples[0], *MAP, "--save", model := tmp_path / "m.json")
    (other := tmp_path / "other.fcs").write_bytes(
        fcs_bytes(np.ones((5, 2), "<f4"), {"$P1S": "CD3"})
    )
    assert "other.fcs: the model needs a column 'CD4'" in refusal("predict", model, other)
    assert "other.fcs: it lacks the first file's column" in refusal("som", samples[0], other)


@pytest.mark.parametrize(
    ("first", "second", "warning"),
    [
        ({"SPILL": "1,FL1-A,1"}, {}, "b.fcs has no spillover matrix, and"),
        ({"$P1N": "Comp-FL1-A"}, {}, "b.fcs has no spillover matrix, and"),
        ({}, {"$P1E": "4,1"}, "its amplifier is 'logarithmic', and an earlier file's is 'linear'"),
        ({"$P1N": "Comp-FL1-A"}, {"SPILL": "1,FL1-A,1"}, ""),
    ],
)
def test_files_that_cannot_be_compared_get_a_warning(tmp_path, complearn, first, second, warning):
    paths = tmp_path / "a.fcs", tmp_path / "b.fcs"
    for path, keywords in zip(paths, (first, second), strict=True):
        path.write_bytes(fcs_bytes(np.eye(2, dtype="<f4"), keywords | {"$P1S": "CD3"}))
    said = complearn("inspect", *paths).err
    assert warning in said and bool(said) == bool(warning)


def test_python_gives_the_commands_map_even_on_part_of_the_rows(samples, report):
    rows = read(samples)
    som = SOM(use="CD*,HLA-DR", width=6, height=6, n_clusters=6, method="batch")
    assert som.fit(rows).report()["by_file"] == report("som", *samples, *MAP)["by_file"]
    part = SOM(method="batch").fit(rows[::3])
    assert [each["total"] for each in part.report()["by_file"]] == [size // 3 for size in SIZES]
    assert [each.name for each in part.model_.encoding.features if each.asked] == MARKERS


@pytest.mark.parametrize(
    "flags",
    [
        ["--threads", 1],
        ["--memory", "10MB"],
        pytest.param(["--scheduler", "local"], marks=pytest.mark.dask),
    ],
)
def test_the_bytes_do_not_depend_on_where_the_work_runs(samples, complearn, flags):
    write_sample(samples[1], 70_000, 1)
    command = ["som", *samples, *MAP, "--format", "json"]
    assert complearn(*command, *flags) == complearn(*command)
