"""The figures of a clustering's report against plain calculations, and its layouts."""

import csv
import io

import numpy as np
import pytest
from helpers import references
from helpers.tables import centres, with_gaps, write_arff, write_numbers
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.optimize import linear_sum_assignment
from scipy.special import logsumexp
from scipy.stats import norm
from sklearn.metrics import adjusted_rand_score

from competitive_cli.analysis import likelihood
from competitive_cli.analysis.classes import class_figures
from competitive_cli.render.sections import number, numbers

QUICK = ["--ordering-epochs", 40, "--convergence-epochs", 20]
AWKWARD_LABELS = ["=1+1", "a|b", "<b>", "line\nbreak", "\x1b[31m"]


@pytest.fixture
def awkward(tmp_path):
    quoted = ["'" + label.replace("\n", "\\n") + "'" for label in AWKWARD_LABELS]
    attributes = {"'@tiny'": "numeric", "kind": f"{{{','.join(quoted)}}}"}
    rows = [(row * 1.5e-9, quoted[row % 5]) for row in range(10)]
    return ["lvq", "--class", "none", write_arff(tmp_path / "t.arff", attributes, rows)]


def test_the_figures_equal_plain_calculations(report, tmp_path):
    values = with_gaps(np.random.default_rng(0).normal(size=(300, 4)), 0.05)
    path = write_numbers(tmp_path / "t.arff", values)
    found = report("som", *QUICK, "--width", 4, "--height", 3, "--scale", "none", path)
    apart = references.distances(values, centres(found))
    first, second = np.argsort(apart)[:, :2].T
    least = np.sort(apart)
    joint = []
    for cluster in found["clusters"]:
        own = values[first == cluster["id"]]
        assert cluster["size"] == found["map"]["hits"][cluster["y"]][cluster["x"]] == len(own)
        for cell, cells in zip(cluster["attributes"].values(), own.T, strict=True):
            cells = cells[~np.isnan(cells)]
            expected = [cells.min(), cells.max(), cells.mean(), cells.std(ddof=1)]
            assert [cell[key] for key in ("min", "max", "mean", "std")] == pytest.approx(expected)
        densities = norm.logpdf(values, np.nanmean(own, 0), np.nanstd(own, 0))
        joint.append(np.log((len(own) + 1) / 312) + np.nansum(densities, axis=1))
    assert found["quality"] == pytest.approx(
        {
            "quantization_error": least[:, 0].mean(),
            "sse": (least[:, 0] ** 2).sum(),
            "topographic_error": (references.lattice_distances(4, 3)[first, second] > 1.5).mean(),
            "silhouette": (1 - least[:, 0] / least[:, 1]).mean(),
            "log_likelihood": logsumexp(joint, axis=0).mean(),
            "log_likelihood_rows": 300,
        }
    )


def test_labels_count_in_the_likelihood(report, tmp_path):
    path = write_arff(tmp_path / "t.arff", {"v": "{a,b,c}"}, list("aaab"))
    found = report("lvq", "--clusters", 1, path)["quality"]["log_likelihood"]
    assert found == pytest.approx((3 * np.log(4 / 7) + np.log(2 / 7)) / 4)


def test_clusters_of_one_row_do_not_win_the_likelihood(report, datasets):
    few, many = (
        report("lvq", "--clusters", count, "--method", "batch", datasets / "iris.arff")["quality"]
        for count in (3, 147)
    )
    assert many["log_likelihood"] < few["log_likelihood"]


def test_a_large_likelihood_is_taken_on_spaced_rows_and_says_so(complearn, datasets, monkeypatch):
    monkeypatch.setattr(likelihood, "_MOST_WORK", 1500)
    assert "from 50 rows" in complearn("lvq", datasets / "iris.arff").out


@given(arrays(int, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=st.integers(0, 6)))
def test_class_figures_equal_the_libraries(counts):
    counts[0, 0] += 2
    found = class_figures("c", [str(at) for at in range(len(counts))], counts * 1.0, counts.sum())
    assert found["incorrect"] == counts.sum() - counts[linear_sum_assignment(-counts)].sum()
    pairs = np.repeat(np.indices(counts.shape).reshape(2, -1), counts.ravel(), axis=1)
    assert found["adjusted_rand"] == pytest.approx(adjusted_rand_score(*pairs), abs=1e-12)
    assert found["purity"] == counts.max(axis=0).sum() / counts.sum()


def test_each_cluster_says_what_sets_it_apart(report, tmp_path):
    attributes = {"size": "numeric", "noise": "numeric", "sky": "{sunny,rainy,grey}"}
    rows = (
        ["0,1,sunny", "0.5,2,sunny"] * 5 + ["9,1,rainy", "9,2,rainy"] * 4 + ["9,1,grey", "9,2,grey"]
    )
    found = report("lvq", "--class", "none", write_arff(tmp_path / "t.arff", attributes, rows))
    assert {cluster["description"] for cluster in found["clusters"]} == {
        "sky always sunny; size about 0.25, against 4.8 overall",
        "size about 9, against 4.8 overall; sky mostly rainy",
    }


@pytest.mark.parametrize(
    ("value", "text"),
    [
        *[(0.0, "0"), (-0.0, "0"), (100.0, "100"), (5.00361, "5.0036"), (None, "-")],
        *[(0.0012345, "0.001234"), (-4e-5, "-4e-05"), (1e-300, "1e-300"), (1.5e300, "1.5e+300")],
    ],
)
def test_numbers_are_short_and_never_falsely_zero(value, text):
    assert number(value) == text


def test_a_wide_table_continues_in_blocks_and_marks_empty_clusters(complearn, datasets):
    lines = complearn(
        "som", *QUICK, "--width", 8, "--height", 8, datasets / "iris.arff"
    ).out.splitlines()
    assert max(map(len, lines)) <= 100
    sizes = [cell for line in lines if line.startswith("(rows)") for cell in line.split()[1:]]
    assert len(sizes) == 64
    assert "(empty)" in sizes
    assert lines.count("sepallength") > 1


def test_text_shows_labels_by_name_and_no_control_character(complearn, awkward):
    text = complearn(*awkward).out
    assert "line\\nbreak" in text
    assert "1.35e-08" in text
    assert text.replace("\n", "").isprintable()


def test_csv_is_inert_in_a_spreadsheet(complearn, awkward):
    rows = list(csv.DictReader(io.StringIO(complearn(*awkward, "--format", "csv").out)))
    assert {row["attribute"] for row in rows} == {"'@tiny", "kind"}
    assert {row["label"] for row in rows} == {"", "'=1+1", *AWKWARD_LABELS[1:]}
    assert sum(int(row["count"] or 0) for row in rows) == 10


def test_markdown_keeps_text_as_text(complearn, awkward):
    text = complearn(*awkward, "--format", "markdown").out
    assert "| a\\|b " in text
    assert "<b>" not in text


def test_the_report_records_what_was_given_and_what_ran(report, datasets):
    found = report("som", "--width", 2, "--threads", 1, "--no-stats", datasets / "iris.arff")
    assert found["given"] == {"width": 2, "no_stats": True}
    assert found["options"].items() >= {"height": 2, "init": "center", "epochs": None}.items()
    assert "threads" not in found["options"]
    assert list(found["clusters"][0]["attributes"]["sepallength"]) == ["value"]


def test_numbers_in_bulk_are_spelt_as_one_by_one():
    random = np.random.default_rng(0)
    spread = random.normal(size=5000) * 10.0 ** random.integers(-5, 18, 5000)
    ties = random.integers(-(10**6), 10**6, 5000) / 20_000
    values = [*spread.tolist(), *ties.tolist(), None, 0, -0.0, 7, 0.01, 0.00999999]
    assert numbers(values) == list(map(number, values))
