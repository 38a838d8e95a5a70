"""`sweep`: its axes, its ranking, and the command that repeats the best run."""

import csv
import io
import pickle
import shlex
import shutil
import statistics

import pytest

from competitive_cli import read
from competitive_cli.api import sweeping
from competitive_cli.api.sweeping import plan_sweep
from competitive_cli.data.roles import assign_roles
from competitive_cli.data.table import Table
from competitive_cli.options.clustering import SomOptions
from competitive_cli.options.sweeping import plan_runs
from competitive_cli.support.errors import MachineError
from competitive_cli.support.progress import no_progress

QUICK = ["--ordering-epochs", 20, "--convergence-epochs", 10]


@pytest.fixture
def iris(datasets):
    return datasets / "iris.arff"


@pytest.mark.parametrize(
    ("key", "texts", "values"),
    [
        ("width", ["2..4"], [2, 3, 4]),
        ("width", ["5, 2..3", "3,9"], [5, 2, 3, 9]),
        ("width", ["10..30:10"], [10, 20, 30]),
        ("size", ["auto,4..5"], ["auto", 4, 5]),
        ("learning_rate", ["0.1..0.4:0.1,1"], [0.1, 0.2, 0.3, 0.4, 1.0]),
        ("seed", [f"{2**64 - 2}..{2**64 - 1}"], [2**64 - 2, 2**64 - 1]),
        ("toroidal", ["false,TRUE"], [False, True]),
        ("stemmer", ["porter,none"], ["porter", "none"]),
        ("stop_words", ["none,english", "a,the"], ["none", "english", "a,the"]),
    ],
)
def test_lists_and_ranges(key, texts, values):
    plan = plan_runs(SomOptions, {key: texts, "ignore": ("a,b",)})
    assert plan.axes == {key: values}
    assert [run.as_dict()[key] for run in plan.runs] == values
    assert plan.runs[0].ignore == ("a,b",)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--width 5..2", "LOW..HIGH"),
        ("--width 2..", "LOW..HIGH"),
        ("--width 2...4", "LOW..HIGH"),
        ("--width 2..4:0", "LOW..HIGH"),
        ("--width 2..nan", "LOW..HIGH"),
        ("--width 0..2", "--width must be"),
        ("--width 2,,3", "--width must be"),
        ("--learning-rate 0.1,5", "at most 1"),
        ("--learning-rate 0.1..0.5", "needs a step"),
        ("--seed 0..1000000000000", "limited to 10,000 runs"),
        ("--seed 0..200 --width 1..200", "limited to 10,000 runs"),
        ("--method online,batch --learning-rate 0.1,1", "does not go with --method batch"),
        ("--clusters 2,9", "more than the 4 units"),
        ("--rank-by silhuette", "did you mean 'silhouette'"),
        ("--rank-by sse --scale range,none", "differ in --scale"),
        ("--rank-by purity --class none", "needs a class"),
        ("--width 1 --height 1", "no run has"),
    ],
)
def test_refusals(flags, expected, refusal, iris):
    assert expected in refusal("sweep", "som", iris, *flags.split())


def test_each_run_is_the_commands_own(report, iris):
    swept = report("sweep", "som", iris, "--width", "2,3", "--scale", "range,zscore", *QUICK)
    assert len(swept["runs"]) == 4
    for run in swept["runs"]:
        given = run["given"]
        alone = report("som", iris, "--width", given["width"], "--scale", given["scale"], *QUICK)
        assert run["options"] == alone["options"]
        assert run["score"] == run["quality"]["silhouette"] == alone["quality"]["silhouette"]
        assert run["quality"]["sse"] == alone["quality"]["sse"]
        assert run["classes"]["incorrect"] == alone["classes"]["incorrect"]


def test_settings_are_ranked_by_their_mean_over_seeds(report, iris):
    swept = report("sweep", "som", iris, "--width", "2..4", "--seed", "0..2", *QUICK)
    means = [setting["mean"] for setting in swept["settings"]]
    assert len(means) == 3 and means == sorted(means, reverse=True)
    for number, setting in enumerate(swept["settings"]):
        runs = [run for run in swept["runs"] if run["setting"] == number]
        scores = [run["score"] for run in runs]
        assert {run["given"]["width"] for run in runs} == {setting["given"]["width"]}
        expected = [statistics.mean(scores), statistics.stdev(scores), min(scores), max(scores)]
        assert [setting[key] for key in ("mean", "std", "min", "max")] == pytest.approx(expected)
    scores = [run["score"] for run in swept["runs"]]
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize(
    ("flags", "best"),
    [([], 2), (["--rank-by", "quantization-error"], 6), (["--rank-by", "incorrect"], 3)],
)
def test_the_default_does_not_reward_more_units(flags, best, report, iris):
    swept = report("sweep", "lvq", iris, "--clusters", "1..6", "--method", "batch", *flags)
    assert swept["runs"][0]["options"]["clusters"] == best
    assert swept["runs"][-1]["options"]["clusters"] == 1


def test_the_likelihood_is_measured_when_it_ranks(report, iris):
    swept = report("sweep", "lvq", iris, "--clusters", "2,3", "--rank-by", "log_likelihood")
    assert (
        swept["runs"][0]["score"]
        == report("lvq", iris, "--clusters", 3)["quality"]["log_likelihood"]
    )


def test_a_corner_that_cannot_be_trained_is_listed(report, iris):
    swept = report("sweep", "som", iris, "--width", "2,3", "--clusters", "2,5", *QUICK)
    assert len(swept["runs"]) == 3
    (skipped,) = swept["skipped"]
    assert skipped["given"] == {"width": 2, "clusters": 5} and "4 units" in skipped["reason"]


@pytest.mark.parametrize("name", ["it's $HOME; a very long name " * 3 + ".arff", "-dash.arff"])
def test_the_last_line_repeats_the_best_run(name, complearn, iris, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(iris, name)
    axes = ["--width", "2,3", "--sigma", "1.5,2", "--seed", "0,1", "--toroidal", "false,true"]
    fixed = ["--no-stats", "--missing", "-1", "--ignore", "sepalwidth", *QUICK]
    kept = ["--save", "swept.json", "--assignments", "swept.csv"]
    last = complearn("sweep", "som", *axes, *fixed, *kept, "--", name).out.splitlines()[-1]
    program, command, *words = shlex.split(last)
    assert (program, command) == ("complearn", "som")
    assert complearn(command, "--save", "own.json", "--assignments", "own.csv", *words).code == 0
    for suffix in (".json", ".csv"):
        assert (tmp_path / f"swept{suffix}").read_bytes() == (
            tmp_path / f"own{suffix}"
        ).read_bytes()


def test_a_switch_does_not_swallow_the_data(report, iris):
    assert report("sweep", "som", "--toroidal", iris, *QUICK)["runs"][0]["options"]["toroidal"]


@pytest.mark.parametrize("form", ["text", "json", "csv", "markdown", "html"])
def test_every_format_is_the_same_whatever_the_threads(form, complearn, iris):
    sweep = ["sweep", "som", iris, "--width", "2..4", "--seed", "0,1", *QUICK, "--format", form]
    one, two = (complearn(*sweep, "--threads", threads) for threads in (1, 2))
    assert one == two and one.code == 0
    if form == "csv":
        assert [row["rank"] for row in csv.DictReader(io.StringIO(one.out))] == list("123456")
    else:
        assert "complearn som " in one.out


def test_a_trial_can_be_sent_to_another_process(iris):
    table, sweep = Table.of(read(iris)), plan_sweep(SomOptions, {"epochs": ["2"]}, None)
    options = sweep.grid.runs[0]
    arguments = (assign_roles(table, options), options, sweep.rank_by, no_progress)
    sent, sent_arguments = pickle.loads(pickle.dumps((sweep.trial, arguments)))
    assert sent(table, *sent_arguments) == sweep.trial(table, *arguments)


@pytest.mark.parametrize(
    ("algorithm", "axis", "figures"),
    [("lvq", "--clusters", "quality"), ("classify", "--prototypes", "evaluation")],
)
def test_runs_on_text_are_the_commands_own(algorithm, axis, figures, report, tmp_path):
    words = ["cats purring", "dogs barking", "cat purrs", "dog barks", "the birds", "bird songs"]
    rows = [f"{words[n % 6]} {words[n % 4]},{'ab'[n % 2]}" for n in range(24)]
    path = tmp_path / "texts.csv"
    path.write_text("\n".join(["body,class", *rows, ",a"]))
    fixed = [path, "--text", "body", "--epochs", 5, *["--cv", 2] * (algorithm == "classify")]
    swept = report("sweep", algorithm, *fixed, axis, "2,3", "--stemmer", "porter,none")
    assert len(swept["runs"]) == 4
    for run in swept["runs"]:
        given = run["given"]
        alone = report(algorithm, *fixed, axis, given[axis[2:]], "--stemmer", given["stemmer"])
        assert run[figures] == alone[figures]


def test_a_classifier_is_chosen_by_its_mean_over_seeds(report, iris, tmp_path):
    axes = ["--algorithm", "lvq1,gmlvq", "--seed", "0..2", "--cv", 3, "--epochs", 10]
    swept = report("sweep", "classify", iris, *axes, "--save", tmp_path / "swept.json")
    assert [run["setting"] for run in swept["runs"]] == [0, 0, 0, 1, 1, 1]
    own = report(*shlex.split(swept["best_command"])[1:], "--save", tmp_path / "own.json")
    assert own["evaluation"]["accuracy"] == swept["runs"][0]["score"]
    assert (tmp_path / "swept.json").read_bytes() == (tmp_path / "own.json").read_bytes()


def test_a_failure_of_the_machine_is_no_skipped_run(refusal, iris, monkeypatch):
    def train(table, roles, options, *rest):
        if options.clusters == 3:
            raise MachineError("the cluster has gone")
        return real(table, roles, options, *rest)

    real = sweeping.train_clusterer
    monkeypatch.setattr(sweeping, "train_clusterer", train)
    assert "has gone" in refusal("sweep", "lvq", iris, "--clusters", "2,3")
