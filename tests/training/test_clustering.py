"""`som` and `lvq` as users run them: results, awkward data and options."""

import numpy as np
import pytest
from helpers.tables import blobs, centres, sizes, write_arff, write_numbers
from sklearn.cluster import KMeans

from competitive_cli import read

QUICK_SOM = ["som", "--ordering-epochs", 60, "--convergence-epochs", 30]
TRAINERS = pytest.mark.parametrize(
    "trainer",
    [
        QUICK_SOM,
        [*QUICK_SOM, "--init", "pca", "--scale", "zscore", "--distance", "cosine"],
        ["som", "--method", "batch"],
        ["som", "--method", "batch", "--size", 40, "--clusters", "auto", "--init", "sample"],
        ["lvq", "--clusters", 4, "--restarts", 2],
        ["lvq", "--clusters", 4, "--method", "batch", "--distance", "manhattan"],
        ["lvq", "--clusters", "auto"],
    ],
    ids=lambda trainer: " ".join(map(str, trainer)),
)


def test_the_published_iris_map(report, datasets):
    found = report("som", "--width", 3, "--height", 1, "--order", "file", datasets / "iris.arff")
    assert sizes(found) == [50, 49, 51]
    assert centres(found)[:, 0].round(4).tolist() == [5.0036, 5.7791, 6.701]
    assert found["classes"]["incorrect"] == 17
    assert found["quality"]["log_likelihood"] == pytest.approx(-2.08167, abs=5e-6)


@pytest.mark.parametrize("seed", range(12))
def test_lvq_finds_the_iris_species_whatever_the_seed(report, datasets, seed):
    found = report("lvq", "--clusters", 3, "--seed", seed, datasets / "iris.arff")
    assert found["classes"]["incorrect"] <= 18


@pytest.mark.parametrize(("name", "count"), [("glass", 6), ("diabetes", 2), ("segment-test", 7)])
def test_lvq_is_as_good_as_k_means(report, datasets, name, count):
    values = read(datasets / f"{name}.arff").values[:, :-1]
    spans = np.ptp(values, axis=0)
    best = KMeans(count, n_init=10, random_state=0).fit(2 * values / np.where(spans, spans, 1))
    found = report("lvq", "--clusters", count, "--scale", "range", datasets / f"{name}.arff")
    assert found["quality"]["sse"] <= 1.02 * best.inertia_


def test_a_merged_map_finds_the_iris_species(report, datasets):
    arguments = ["som", "--width", 10, "--height", 10, "--clusters", 3, datasets / "iris.arff"]
    found = [report(*arguments, "--seed", seed) for seed in range(5)]
    assert sum(run["classes"]["incorrect"] <= 20 for run in found) >= 4
    assert len(found[0]["clusters"]) == 3
    assert np.unique(found[0]["map"]["clusters"]).tolist() == [0, 1, 2]


@pytest.mark.parametrize("count", [2, 5, 9, 15])
@pytest.mark.parametrize(
    "trainer",
    [["lvq"], [*QUICK_SOM, "--size", "auto"], ["som", "--size", 150, "--method", "batch"]],
)
def test_auto_finds_the_number_of_blobs(report, tmp_path, trainer, count):
    values, _ = blobs(count, rows=40, seed=count)
    found = report(*trainer, "--clusters", "auto", write_numbers(tmp_path / "blobs.arff", values))
    assert sizes(found) == [40] * count
    assert max(found["cluster_scores"], key=lambda score: score["silhouette"])["clusters"] == count


def test_auto_size_follows_the_rows_and_their_shape(report, tmp_path):
    values = np.random.default_rng(0).normal(size=(1600, 2)) * [1, 2]
    path = write_numbers(tmp_path / "oval.arff", values)
    options = report("som", "--size", "auto", "--scale", "none", "--epochs", 2, path)["options"]
    assert (options["width"], options["height"]) == (20, 10)


def test_the_class_does_not_steer_the_clusters(report, datasets):
    held_out = report(*QUICK_SOM, datasets / "iris.arff")
    ignored = report(*QUICK_SOM, "--ignore", "class", datasets / "iris.arff")
    assert held_out["clusters"] == ignored["clusters"]
    assert ignored["classes"] is None


def test_the_order_of_the_labels_changes_nothing(report, tmp_path):
    random = np.random.default_rng(0)
    rows = [
        (random.normal(), random.choice(list("rgb")), random.choice(list("xy"))) for _ in range(50)
    ]
    one, other = (
        report(*QUICK_SOM, "--class", "none", write_arff(tmp_path / "t.arff", attributes, rows))
        for attributes in (
            {"n": "numeric", "colour": "{r,g,b}", "side": "{x,y}"},
            {"n": "numeric", "colour": "{b,unused,r,g}", "side": "{y,x}"},
        )
    )
    assert sizes(one) == sizes(other)
    assert one["quality"]["sse"] == other["quality"]["sse"]


@pytest.mark.parametrize("distance", ["euclidean", "manhattan"])
@pytest.mark.parametrize("labels", ["ab", "abcd"])
def test_different_labels_are_two_apart(report, tmp_path, labels, distance):
    path = write_arff(tmp_path / "t.arff", {"v": f"{{{','.join(labels)}}}"}, list(labels))
    found = report(
        "lvq",
        "--clusters",
        1,
        "--method",
        "batch",
        "--distance",
        distance,
        "--scale",
        "range",
        path,
    )
    count = len(labels)
    # The mean of the corners of a simplex with edges of 2.
    expected = (2 - 2 / count) ** (0.5 if distance == "euclidean" else 1)
    assert found["quality"]["quantization_error"] == pytest.approx(expected)


def test_a_row_with_a_gap_goes_by_what_is_known(report, tmp_path):
    rows = ["0,0"] * 9 + ["6,5"] * 9 + ["10,10"] * 9 + ["10,?"]
    path = write_arff(tmp_path / "t.arff", {"a": "numeric", "b": "numeric"}, rows)
    clusters = report("lvq", "--clusters", 3, path)["clusters"]
    (joined,) = (cluster for cluster in clusters if cluster["size"] == 10)
    assert joined["attributes"]["b"] == dict.fromkeys(
        ["value", "min", "max", "mean", "median"], 10
    ) | {"std": 0}


@pytest.mark.parametrize("method", ["online", "batch"])
def test_a_weight_counts_as_repeats(report, tmp_path, method):
    def run(rows):
        path = write_arff(tmp_path / "t.arff", {"a": "numeric", "class": "{x,y}"}, rows)
        return report("lvq", "--clusters", 1, "--method", method, path)

    weighted, repeated = run(["0,x,{8}", "10,y,{2}", "99,y,{0}"]), run(["0,x"] * 8 + ["10,y"] * 2)
    assert centres(weighted)[0, 0] == pytest.approx(2, abs=0.3)
    for key in ("min", "max", "mean", "std"):
        found, expected = (
            run["clusters"][0]["attributes"]["a"][key] for run in (weighted, repeated)
        )
        assert found == pytest.approx(expected)
    assert weighted["classes"] == repeated["classes"]
    assert weighted["quality"]["sse"] == pytest.approx(repeated["quality"]["sse"], rel=0.01)


@TRAINERS
@pytest.mark.parametrize(
    "rows",
    [
        [[1, 2]],
        [[1, 2]] * 12,
        [[0, 0]] * 3,
        [[7, 1.5], [7, 2.5], [7, 9.5]],
        [[np.nan, 1.5], [np.nan, 2.5], [np.nan, 9.5]],
        [[np.nan, np.nan], [1.5, 2], [3, np.nan], [np.nan, 5]],
        [[1e-300, 1], [2e-300, 1], [9e-300, 1]],
        [[1e300, -7e307], [2e300, 7e307], [9e300, 0]],
        [[5e-324, 1e300], [1e-323, 1e300], [0, 1e300]],
    ],
    ids=str,
)
def test_awkward_tables_give_finite_clusters(report, tmp_path, trainer, rows):
    values = np.array(rows, float)
    found = report(*trainer, write_numbers(tmp_path / "t.arff", values))
    assert sum(sizes(found)) == (~np.isnan(values).all(axis=1)).sum()
    assert found["quality"]["quantization_error"] is not None
    for cluster in found["clusters"]:
        for name, cell in cluster["attributes"].items():
            assert np.isfinite(cell["value"])
            assert cell["mean"] is None or np.nanmin(values[:, int(name[1])]) <= cell["mean"]


@pytest.mark.parametrize("size", [1e-300, 1e300])
def test_the_size_of_the_numbers_changes_nothing(report, refusal, tmp_path, size):
    values, _ = blobs(3, rows=10)
    usual = report("lvq", "--clusters", 3, write_numbers(tmp_path / "usual.arff", values))
    path = write_numbers(tmp_path / "extreme.arff", values * size)
    extreme = report("lvq", "--clusters", 3, path)
    np.testing.assert_allclose(
        np.sort(centres(extreme), 0) / size, np.sort(centres(usual), 0), 1e-2
    )
    shift = extreme["quality"]["log_likelihood"] - usual["quality"]["log_likelihood"]
    assert shift == pytest.approx(-4 * np.log(size))
    assert "--scale range" in refusal("lvq", "--scale", "none", path)


@pytest.mark.parametrize(
    ("rows", "cause"), [([], "no rows"), (["?", "?"], "no values"), (["1,{0}"], "weight above 0")]
)
def test_nothing_to_learn_from_is_refused(refusal, tmp_path, rows, cause):
    assert cause in refusal("som", write_arff(tmp_path / "t.arff", {"a": "numeric"}, rows))


@pytest.mark.parametrize(
    ("arguments", "method"),
    [
        ("som --width 10 --height 5", "online"),
        ("som --width 10 --height 6", "batch"),
        ("som --width 10 --height 6 --ordering-epochs 1 --convergence-epochs 1", "online"),
        ("som --epochs 3", "batch"),
        ("lvq --clusters 60 --epochs 1 --restarts 1", "batch"),
        ("lvq --clusters 60 --epochs 1 --restarts 1 --order file", "online"),
    ],
)
def test_the_method_goes_by_the_work_and_the_options(report, tmp_path, arguments, method):
    path = write_numbers(tmp_path / "t.arff", np.random.default_rng(0).random((100, 200)))
    assert report(*arguments.split(), "--no-stats", path)["options"]["method"] == method


def test_every_number_of_the_schedule_is_honoured(report, datasets):
    changes = [
        *([], ["--ordering-epochs", 3], ["--convergence-epochs", 1], ["--learning-rate", 0.5]),
        *(["--final-rate", 0.02], ["--sigma", 3], ["--final-sigma", 0.5], ["--seed", 1]),
        *(["--order", "file"], ["--init", "random"], ["--init", "sample"], ["--init", "pca"]),
        *(["--topology", "hexagonal"], ["--toroidal"], ["--neighborhood", "bubble"]),
    ]
    base = {"--width": 3, "--ordering-epochs": 2, "--convergence-epochs": 2}
    results = set()
    for change in changes:
        kept = [word for pair in base.items() if pair[0] not in change for word in pair]
        results.add(centres(report("som", *kept, *change, datasets / "iris.arff")).tobytes())
    assert len(results) == len(changes)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("som --width 0", "--width must be a whole number from 1"),
        ("som --width 2.5", "--width must be"),
        ("som --width 2000 --height 2000", "1,000,000"),
        ("som --learning-rate 1.5", "at most 1"),
        ("som --learning-rate nan", "--learning-rate must be"),
        ("som --ordering-epochs 0", "--ordering-epochs must be"),
        ("som --learning-rate 0.1 --final-rate 0.2", "above --learning-rate"),
        ("som --sigma 1 --final-sigma 2", "above --sigma"),
        ("som --size auto --width 3", "give one"),
        ("som --clusters 5", "4 units"),
        ("som --topology hexagonal --toroidal --height 3", "even"),
        ("som --method batch --learning-rate 0.5", "online"),
        ("som --method batch --init center", "--init center"),
        ("som --method online --epochs 5", "--ordering-epochs"),
        ("som --method batch --neighborhood bubble --sigma 2", "whole map"),
        ("som --seed -1", "--seed must be"),
        ("som --stemmer none", "--text"),
        ("lvq --method batch --order file", "--order file"),
        ("lvq --clusters many", "auto or a range"),
    ],
)
def test_options_out_of_range_or_at_odds_are_refused(refusal, datasets, arguments, words):
    assert words in refusal(*arguments.split(), datasets / "iris.arff")


@pytest.mark.parametrize("method", ["online", "batch"])
def test_the_widest_range_that_a_float_holds_is_scaled(report, tmp_path, method):
    path = write_numbers(tmp_path / "t.arff", np.array([[-1.7e308], [1.7e308], [0]]))
    found = report("lvq", "--clusters", 3, "--method", method, path)
    assert sorted(centres(found)[:, 0]) == [-1.7e308, 0, 1.7e308]


def test_z_scores_that_would_overflow_are_refused(refusal, tmp_path):
    path = write_numbers(tmp_path / "t.arff", np.array([[-1.7e308], [1.7e308], [1.7e308]]))
    assert "--scale range" in refusal("lvq", "--scale", "zscore", path)


def test_a_job_too_large_for_memory_is_refused_with_its_size(refusal, tmp_path):
    path = write_numbers(tmp_path / "wide.arff", np.random.default_rng(0).random((2, 20_000)))
    assert "TB of memory" in refusal("som", "--width", 1000, "--height", 1000, path)


def test_a_report_too_large_for_memory_is_refused_before_training(refusal, tmp_path, monkeypatch):
    monkeypatch.setattr("competitive_cli.support.limits.available_memory", lambda: 2 * 10**9)
    monkeypatch.setattr("competitive_cli.training.clustering._fit", pytest.fail)
    np.save(tmp_path / "wide.npy", np.random.default_rng(0).random((50, 10_000)))
    line = refusal("som", "--width", 20, "--height", 20, "--threads", 1, tmp_path / "wide.npy")
    assert "a report on 400 clusters of 10,000 attributes needs 3.52 GB" in line


@pytest.mark.parametrize("command", ["som", "lvq", "classify"])
@pytest.mark.parametrize("weight", [1e-320, 1e22, 1e300])
def test_extreme_weights_give_a_sound_model_or_a_refusal(complearn, tmp_path, command, weight):
    rows = [f"{at * at},{'xy'[at > 14]},{{{weight}}}" for at in range(30)]
    data = write_arff(tmp_path / "t.arff", {"a": "numeric", "class": "{x,y}"}, rows)
    outcome = complearn(command, data, "--save", tmp_path / "m.json", "--format", "json")
    if weight > 1e24:
        assert outcome.code == 2 and "weights add up to more than 1e+24" in outcome.err
        assert not (tmp_path / "m.json").exists()
    else:
        assert outcome.code == complearn("predict", tmp_path / "m.json", data).code == 0


@pytest.mark.parametrize(
    "arguments",
    ["lvq --method batch --init pca --restarts 3", "som --width 6 --height 6 --epochs 1 --sigma 2"],
)
def test_a_start_or_a_radius_without_effect_is_refused(refusal, datasets, arguments):
    assert refusal(*arguments.split(), datasets / "iris.arff").split()[1] == arguments.split()[-2]


def test_a_class_of_too_many_labels_is_said_to_have_no_figures(complearn, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("\n".join(["a,class", *(f"{at % 7},k{at % 1200}" for at in range(2400))]))
    assert "No figures: class has more than 1,000 labels." in complearn("lvq", path).out


@pytest.mark.parametrize("form", ["text", "json", "markdown", "html"])
@pytest.mark.parametrize("options", [[], ["--ignore", "Last name"]])
def test_no_value_of_a_column_that_is_left_out_is_kept(complearn, tmp_path, form, options):
    names = [f"Quimby{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    rows = [
        f"{at % 9},{names[at % 26].upper() if at % 7 == 0 else names[at % 26]},{at % 4}"
        for at in range(260)
    ]
    path, model = tmp_path / "t.csv", tmp_path / "m.json"
    path.write_text("\n".join(["a,Last name,b", *rows]))
    said = complearn("lvq", path, *options, "--format", form, "--save", model).out
    said += complearn("report", model, path, "--format", form).out + model.read_text()
    assert "Last name" in said and "quimby" not in said.lower()
