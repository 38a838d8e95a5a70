import csv
import itertools
import subprocess
import sys
from decimal import ROUND_HALF_UP, Context, Decimal

import numpy as np
import pytest
from helpers import TESTS
from hypothesis import given
from hypothesis import strategies as st

from competitive_cli.weka.evaluation import first_best_match
from competitive_cli.weka.layout import number

STORED = TESTS / "weka"
EDGES = STORED / "edges"
SOM = "weka.clusterers.SelfOrganizingMap"
LVQ = "weka.clusterers.LVQ"


def cases(folder):
    with open(folder / "cases.tsv", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return [pytest.param(row["case"], row["arguments"].split(), id=row["case"]) for row in rows]


def expected(case, folder=STORED):
    return (folder / "expected" / f"{case}.txt").read_bytes().decode()


@pytest.fixture(autouse=True)
def in_datasets(datasets, monkeypatch):
    monkeypatch.chdir(datasets)


@pytest.mark.parametrize(("case", "arguments"), cases(STORED))
def test_prints_wekas_bytes(case, arguments, complearn):
    assert complearn("weka", *arguments)[:2] == (0, expected(case))


@pytest.mark.parametrize(("case", "arguments"), cases(EDGES))
def test_prints_wekas_bytes_on_awkward_files(case, arguments, complearn, monkeypatch):
    monkeypatch.chdir(EDGES)
    assert complearn("weka", *arguments) == (0, expected(case, EDGES), "")


@pytest.mark.parametrize(
    "start", ["LVQ", ".LVQ", "clusterers.LVQ", ".clusterers.LVQ", f"-no-scan -no-load {LVQ}"]
)
def test_takes_schemes_as_weka_run_does(start, complearn):
    assert complearn("weka", *start.split(), "-t", "iris.arff") == (0, expected("lvq-iris"), "")


def test_an_empty_value_is_not_given(complearn):
    outcome = complearn("weka", LVQ, "-t", "iris.arff", "-T", "", "-c", "", "", "-L", "1f")
    assert outcome == (0, expected("lvq-iris"), "")


@pytest.mark.parametrize(
    ("scheme", "flags", "case"),
    [
        *((SOM, flags, "iris-2x2") for flags in ("-O 1999", "-C 999", "-W 0", "-H -1")),
        *((SOM, flags, "iris-2x2") for flags in ("-L 0.01", "-L 1.5", "-L NaN")),
        *((LVQ, flags, "lvq-iris") for flags in ("-C 0", "-L 0", "-L 2")),
        (SOM, "-p 0 -c last", "iris-2x2-class"),
    ],
)
def test_says_which_values_it_ignores(scheme, flags, case, complearn):
    code, out, err = complearn("weka", scheme, "-t", "iris.arff", *flags.split())
    assert (code, out) == (0, expected(case))
    assert err.startswith(f"complearn: {' '.join(flags.split()[:2])} is ignored")
    assert err.count("\n") == 1


def test_values_at_the_ends_of_their_ranges_are_taken_in_silence(complearn):
    outcome = complearn("weka", SOM, "-t", "iris.arff", "-O", "2000", "-C", "1000", "-L", "1")
    assert outcome == (0, expected("iris-2x2"), "")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "the scheme comes first"),
        ("-t iris.arff", "the scheme comes first"),
        ("weka.clusterers.SimpleKMeans -t iris.arff", "not 'weka.clusterers.SimpleKMeans'"),
        ("SelfOrganisingMap -t iris.arff", "did you mean 'SelfOrganizingMap'"),
        ("VQ -t iris.arff", "the scheme must be"),
        (LVQ, "-t FILE"),
        (f"{LVQ} iris.arff", "-t FILE"),
        (f"{LVQ} -t", "-t needs a value"),
        (f"{LVQ} -t absent.arff", "absent.arff"),
        (f"{LVQ} -t iris.arff -d model.bin", "complearn lvq DATA --save"),
        (f"{SOM} -l model.bin -T iris.arff", "complearn predict"),
        (f"{SOM} -t iris.arff -x 10", "--cv"),
        (f"{SOM} -t iris.arff -s 1", "complearn som DATA --seed"),
        (f"{SOM} -t iris.arff -g tree.dot", "complearn plot"),
        (f"{SOM} -t iris.arff -force-batch-training", "--method batch"),
        (f"{SOM} -t iris.arff -p 1-4", "--assignments"),
        (f"{SOM} -t iris.arff -Z", "no flag -Z"),
        (f"{SOM} -t iris.arff --width 3", "no flag --width"),
        (f"{LVQ} -t iris.arff -W 3", "a flag of SelfOrganizingMap"),
        (f"{LVQ} -t iris.arff -T 500", "complearn lvq DATA --epochs 500"),
        (f"{SOM} -t iris.arff -W 3 -W 1", "-W is given twice"),
        (f"{SOM} -t iris.arff -W 1.5", "-W must be a whole number"),
        (f"{SOM} -t iris.arff -L fast", "-L must be a number"),
        (f"{SOM} -t iris.arff -O 99999999999", "too large"),
        (f"{SOM} -t iris.arff -W 2000 -H 2000", "the limit is 1,000,000"),
        (f"{SOM} -t iris.arff -c last -T iris.arff", "-c and -T"),
        (f"{SOM} -t iris.arff -c 6", "from 1 to 5"),
        (f"{SOM} -t iris.arff -c 0", "from 1 to 5"),
        (f"{SOM} -t iris.arff -c first", "nominal class"),
        (f"{SOM} -t iris.arff -T glass.arff", "this file has 10, not 5"),
    ],
)
def test_refuses_with_our_way_to_do_it(arguments, words, refusal):
    assert words in refusal("weka", *arguments.split())


def arff(*attributes, rows):
    return "\n".join(["@relation r", *(f"@attribute {line}" for line in attributes), "@data", rows])


@pytest.mark.parametrize(
    ("text", "flags", "words"),
    [
        (arff("x real", "s string", rows="1,a"), "", "string attributes such as 's'"),
        (arff("d date yyyy", rows="2020"), "", "date attributes such as 'd'"),
        (arff("x real", rows="1,{2}"), "", "row weights"),
        (arff("x real", rows=""), "", "no rows"),
        (arff("c {a,b}", rows="a"), "-c last", "no column to train on"),
        (arff("x real", rows="1e200\n-1e200"), "-C 1", "overflow"),
        ("x,y\n1,2\n3,NA\n", "", "'NA' among the numbers of 'y'"),
        ("x,y,z\n1,,2\n3,,4\n", "", "empty column such as 'y'"),
    ],
)
def test_refuses_the_files_that_weka_refuses(text, flags, words, refusal, tmp_path):
    (tmp_path / "data").write_text(text)
    assert words in refusal("weka", LVQ, "-t", tmp_path / "data", *flags.split())


@pytest.mark.parametrize(
    ("attribute", "words"),
    [("d {a,b}", "is 'd', not 'c'"), ("c real", "numeric, not nominal"), ("c {b,a}", "labels")],
)
def test_a_test_file_needs_the_same_header(attribute, words, refusal, tmp_path):
    (tmp_path / "train").write_text(arff("c {a,b}", rows="a"))
    (tmp_path / "test").write_text(arff(attribute, rows="?"))
    assert words in refusal("weka", LVQ, "-t", tmp_path / "train", "-T", tmp_path / "test")


@pytest.mark.parametrize("arguments", ["--help", "-h", f"{SOM} -h", f"{LVQ} -t iris.arff -help"])
def test_help_leads_with_examples(arguments, complearn):
    code, out, _ = complearn("weka", *arguments.split())
    assert code == 0
    assert out.splitlines()[2].strip() == "Examples:"


def test_loads_nothing_that_it_does_not_use():
    command = [sys.executable, "-X", "importtime", "-m", "competitive_cli", "weka", LVQ]
    log = subprocess.run([*command, "-t", "iris.arff"], capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in log.stderr.splitlines()}
    assert "competitive_cli.core.clusterer.online" in loaded
    assert not loaded & {"scipy", "lap", "numpy.random", "competitive_cli.api.training", "psutil"}


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.03125, "0.0313"),
        (0.00015, "0.0001"),
        (-0.00001, "-0"),
        (100.0, "100"),
        (1e16, "10000000000000000"),
        (1234567890123456.7, "1234567890123456.8"),
        (float("nan"), "NaN"),
    ],
)
def test_spells_numbers_as_java_does(value, text):
    assert number(value) == text


@given(st.floats(-1e11, 1e11))
def test_rounds_the_exact_value_half_up(value):
    rounded = Decimal(value).quantize(Decimal("0.0001"), ROUND_HALF_UP, Context(prec=30))
    assert Decimal(number(value)) == rounded


def exhaustive_match(counts):
    def right(match):
        return sum(counts[label, cluster] for cluster, label in enumerate(match) if label >= 0)

    choices = [[-1, *np.flatnonzero(column)] for column in counts.T]
    one_to_one = (
        match
        for match in itertools.product(*choices)
        if len(set(match) - {-1}) == len(match) - match.count(-1)
    )
    return list(max(one_to_one, key=right))


def test_of_equal_matches_the_first_wins():
    random = np.random.default_rng(0)
    for _ in range(300):
        counts = random.integers(3, size=random.integers(1, (5, 6)))
        assert first_best_match(counts).tolist() == exhaustive_match(counts), counts
