"""`check` on reports that another release saved: other defaults, and options now refused."""

import json
import pickle
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers.checking import edit, move_a_mean, replace_in

from competitive_cli.checking import defaults
from competitive_cli.options.clustering import LvqOptions
from competitive_cli.support.errors import NoEffectError
from competitive_cli.training import clustering

SAVED = Path("saved.json")


@pytest.fixture(autouse=True)
def folder(tmp_path, datasets, monkeypatch):
    shutil.copy(datasets / "iris.arff", tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def save(complearn):
    def call(command, *once_defaults):
        """As if the options `once_defaults` had had these values without being given."""
        outcome = complearn(*command.split(), "-o", SAVED)
        assert outcome.code == 0, outcome.err
        report = json.loads(SAVED.read_text())
        for part in [report, *report.get("runs", [])]:
            part["given"] = {k: v for k, v in part["given"].items() if k not in once_defaults}
        SAVED.write_text(json.dumps(report))

    return call


@pytest.fixture
def blamed(complearn):
    def call(*options):
        [check] = json.loads(complearn("check", SAVED, "--format", "json", *options).out)["checks"]
        assert check["differences"]
        return [(each["option"], each["saved"], each["new"]) for each in check["changed_defaults"]]

    return call


BUBBLE = "som iris.arff --method batch --width 4 --height 3 --neighborhood bubble"
MOVED = ("--neighborhood", "bubble", "gaussian")


def test_a_changed_default_is_named_with_its_remedies_in_every_format(save, complearn):
    save(BUBBLE, "neighborhood")
    change = "the default of --neighborhood has changed from bubble to gaussian"
    remedy = "accept that with check --update, or save the report again with --neighborhood bubble"
    code, out, _ = complearn("check", SAVED, "--junit", "check.xml")
    assert (code, out.splitlines()[1]) == (1, f"  {change}; {remedy}")
    assert f"{change}; {remedy}" in ElementTree.parse("check.xml").find(".//failure").text
    [check] = json.loads(complearn("check", SAVED, "--format", "json").out)["checks"]
    assert check["changed_defaults"] == [
        {"option": "--neighborhood", "saved": "bubble", "new": "gaussian", "remedy": remedy}
    ]
    assert complearn("check", SAVED, "--update").out.splitlines()[1] == f"  {change}"
    assert complearn("check", SAVED).out == "saved.json: ok\n"


def test_it_is_named_in_a_sweep_against_a_new_report_and_beside_new_data(save, blamed, complearn):
    save(f"sweep {BUBBLE} --seed 0,1", "neighborhood")
    assert blamed() == [MOVED]
    save(BUBBLE, "neighborhood")
    complearn(*BUBBLE.split()[:-2], "-o", "new.json")
    assert blamed("--against", "new.json") == [MOVED]
    replace_in("iris.arff", "5.1,3.5", "7.1,3.5")
    assert blamed() == [MOVED]


def test_a_default_that_is_worked_out_is_named_if_the_data_is_the_same(save, blamed):
    save("lvq iris.arff --restarts 97", "restarts")
    assert [each[:2] for each in blamed()] == [("--restarts", 97)]


@pytest.mark.parametrize("command", ["som rows.csv --size auto --method batch", "lvq rows.csv"])
def test_values_that_follow_the_data_blame_no_default(command, save, blamed):
    Path("rows.csv").write_text("x,y\n" + "".join(f"{n % 7},{n % 5}\n" for n in range(9)))
    save(command)
    before = json.loads(SAVED.read_text())["options"]
    Path("rows.csv").write_text("x,y\n" + "".join(f"{n % 7},{n % 5}\n" for n in range(900)))
    assert blamed("--update") == []
    assert json.loads(SAVED.read_text())["options"] != before


def test_values_that_follow_a_given_option_blame_no_default(save, blamed):
    save(BUBBLE)
    edit(SAVED, "given", "width", to=9)
    assert blamed() == []


def test_a_report_from_before_an_option_relied_on_what_was_done_then(
    save, blamed, complearn, monkeypatch
):
    monkeypatch.setitem(defaults.BEFORE_THE_OPTION, "topology", "hexagonal")
    save(BUBBLE)
    edit(SAVED, "options", to=lambda old: {k: v for k, v in old.items() if k != "topology"})
    assert complearn("check", SAVED).out == "saved.json: ok\n"
    move_a_mean(SAVED)
    assert blamed() == [("--topology", "hexagonal", "rectangular")]


@pytest.fixture(params=["before reading", "in training"])
def refuse_restarts(request, monkeypatch):
    """From the call on, --restarts above `most` is refused, at either moment."""

    def call(most):
        def refuse(options):
            if options.given.get("restarts", 0) > most:
                raise NoEffectError("restarts", "--restarts has no effect")

        def resolve(options, *rest, real=clustering.resolve_network):
            refuse(options)
            return real(options, *rest)

        if request.param == "in training":
            monkeypatch.setattr(clustering, "resolve_network", resolve)
        else:
            monkeypatch.setattr(LvqOptions, "check", refuse)

    return call


# One cluster comes out the same from every start.
ONE_CLUSTER = "lvq iris.arff --clusters 1 --method batch"


def test_an_option_that_is_now_refused_is_left_out(save, refuse_restarts, complearn, refusal):
    save(f"{ONE_CLUSTER} --restarts 97")
    refuse_restarts(0)
    assert "no effect" in refusal(*ONE_CLUSTER.split(), "--restarts", 97)
    note = "--restarts has no effect here, and was left out"
    assert complearn("check", SAVED) == (0, f"saved.json: ok\n  {note}\n", "")
    edit(SAVED, "data", "rows", to=1)
    assert complearn("check", SAVED, "--update").code == 0
    assert "restarts" not in json.loads(SAVED.read_text())["given"]


def test_a_value_that_was_capped_is_run_at_its_cap(save, refuse_restarts, complearn):
    save("lvq iris.arff --clusters 9 --method batch --restarts 1")
    edit(SAVED, "given", "restarts", to=97)
    refuse_restarts(1)
    assert complearn("check", SAVED).out == "saved.json: ok\n"


def test_a_sweep_keeps_the_runs_that_it_had(save, refuse_restarts, complearn):
    save(f"sweep {ONE_CLUSTER} --restarts 1,97 --rank-by purity")
    refuse_restarts(1)
    assert complearn("check", SAVED) == (0, "saved.json: ok\n", "")


def test_a_sweep_skips_the_runs_that_it_skipped(save, complearn, monkeypatch):
    def check(options):
        if options.init == "sample":
            options.refuse(["restarts"] * (options.restarts == 2), "has no effect")

    monkeypatch.setattr(LvqOptions, "check", check)
    save("sweep lvq iris.arff --method batch --restarts 1,2 --init sample,random")
    assert len(json.loads(SAVED.read_text())["skipped"]) == 1
    assert complearn("check", SAVED).code == 0


def test_the_refusal_comes_back_from_a_worker_with_its_key():
    error = pickle.loads(pickle.dumps(NoEffectError("rank", "--rank is too high")))
    assert (error.key, str(error)) == ("rank", "--rank is too high")


def test_a_classifiers_new_scale_that_moves_nothing_fails_no_check(save, complearn):
    save("classify iris.arff --algorithm glvq --cv 0")
    edit(SAVED, "options", "scale", to="zscore")
    # An option that is now left out must not hide the default either.
    for part in "given", "options":
        edit(SAVED, part, to=lambda old: old | {"order": "file"})
    assert complearn("check", SAVED).code == 0


def test_the_spellings_of_a_column_left_out_are_neither_missed_nor_quoted(save, complearn):
    save("lvq iris.arff --ignore class")
    edit(SAVED, "data", "attributes", 4, to=lambda old: old | {"respelt": {"ADA": "Ada"}})
    assert complearn("check", SAVED) == (0, "saved.json: ok\n", "")


def test_an_outcome_that_is_now_the_class_is_named(save, complearn):
    Path("t.csv").write_text("a,churn\n" + "".join(f"{n * n % 7},{n % 2}\n" for n in range(40)))
    save("lvq t.csv --class none", "class")
    edit(SAVED, "options", "class", to="auto")
    line = "the class is now churn, not none; accept that with check --update, or save the report"
    assert f"{line} again with --class none" in complearn("check", SAVED).out


def test_an_older_rule_for_the_count_or_the_map_is_named(save, complearn):
    save("lvq iris.arff --clusters auto")
    SAVED.write_text(SAVED.read_text().replace("cluster_choice", "other"))
    assert "--clusters auto now chooses by a better rule" in complearn("check", SAVED).out
    save("som iris.arff --method batch")
    edit(SAVED, "options", to=lambda old: {k: v for k, v in old.items() if k != "merge"})
    move_a_mean(SAVED)
    assert "in better order; accept that with check --update\n" in complearn("check", SAVED).out


def test_a_last_radius_is_not_offered_as_a_way_back(save, complearn):
    save("som iris.arff --size 40 --final-sigma 1", "final_sigma")
    out = complearn("check", SAVED).out
    assert "default of --final-sigma has changed" in out and "again with" not in out
