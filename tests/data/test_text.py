"""Text and document-term matrices, for `classify` and for clustering."""

import csv
import io
from collections import Counter

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from competitive_cli import LVQClassifier, read
from competitive_cli.data import scaling, text
from competitive_cli.data.dataset import Attribute, Dataset
from competitive_cli.data.schema import Schema
from competitive_cli.data.table import Table
from competitive_cli.data.text import Tokeniser, fit_vocabulary, with_counted_texts
from competitive_cli.options.training import STEMMER, STOP_WORDS
from competitive_cli.support.blocks import Blocks


@pytest.fixture
def subjects(datasets):
    return datasets / "made-up-subjects.csv"


def tokeniser(stemmer=STEMMER, stop_words=STOP_WORDS):
    return Tokeniser.of(stemmer, stop_words)


def words_of(line, **given):
    words, counts = tokeniser(**given).count_words([line])
    return dict(zip(words, counts.toarray()[0].tolist(), strict=True))


def as_rows(lines):
    codes = [[np.nan if line is None else at] for at, line in enumerate(lines)]
    return Dataset(
        (Attribute("t", "text", [line or "" for line in lines]),), np.array(codes, float)
    )


@pytest.mark.parametrize(
    ("line", "given", "expected"),
    [
        ("Papers, PAPER; a 2nd position_of", {}, {"paper": 2, "posit": 1}),
        (f"{'x' * 30} {'y' * 31} abc ab", {"stemmer": "none"}, {"x" * 30: 1, "abc": 1}),
        ("Привет, मुंबई 数据库", {}, {"привет": 1, "मुंबई": 1, "数据库": 1}),
        ("caf\xe9 cafe\u0301 \ufb01le fi\xadle", {"stemmer": "none"}, {"café": 2, "file": 2}),
        ("Häuser Haus", {"stemmer": "German"}, {"haus": 2}),
        ("The calls and the papers", {"stop_words": "english"}, {"call": 1, "paper": 1}),
        ("The calls and the papers", {"stop_words": "Papers,english"}, {"call": 1}),
    ],
)
def test_finding_words(line, given, expected):
    assert words_of(line, **given) == expected


@pytest.mark.parametrize("weighting", ["tfidf", "binary"])
def test_weights_match_scikit_learns_however_the_rows_are_held(weighting, subjects):
    lines = [*read(subjects).cells(0), "data data data paper", None, "?!"]
    unstemmed = tokeniser("none")
    plain = {"binary": True, "use_idf": False, "norm": None} if weighting == "binary" else {}
    theirs = TfidfVectorizer(token_pattern="[a-z]{3,30}", sublinear_tf=True, **plain)
    expected = theirs.fit_transform([line or "" for line in lines]).toarray()
    rows = as_rows(lines)
    own_labels = [as_rows(lines[:30]), as_rows(lines[30:])]
    tables = [
        Table.of(rows),
        Table.of(with_counted_texts(rows, [0], unstemmed)),
        Table(Schema.of(rows), Blocks([[30, len(lines) - 30]], own_labels.__getitem__)),
    ]
    for table in tables:
        vocabulary, stored = fit_vocabulary(table, 0, unstemmed, weighting)
        found = table.blocks.each(lambda block, _: vocabulary.vectorise(block, 0))  # noqa: B023
        assert list(vocabulary.words) == theirs.get_feature_names_out().tolist()
        assert np.vstack([part.toarray() for part in found]) == pytest.approx(expected)
        assert stored == pytest.approx((expected > 0).sum() / len(lines))


def test_a_large_vocabulary_keeps_its_commonest_words(monkeypatch):
    monkeypatch.setattr(text, "MOST_WORDS", 2)
    table = Table.of(as_rows(["zoo cat", "zoo dog", "zoo elk elk elk dog"]))
    assert fit_vocabulary(table, 0, tokeniser(), "tfidf")[0].words == ["dog", "zoo"]


def test_folds_share_the_tokenising_but_not_the_vocabulary(report, subjects, monkeypatch):
    sizes, calls = [], []
    count, fit = Tokeniser.count_words, text.fit_vocabulary

    def fitting(*given):
        found = fit(*given)
        sizes.append(len(found[0].words))
        return found

    monkeypatch.setattr(Tokeniser, "count_words", lambda *given: calls.append(1) or count(*given))
    monkeypatch.setattr(scaling, "fit_vocabulary", fitting)
    found = report("classify", subjects, "--cv", 4)
    assert len(calls) == 1
    assert sizes[0] == found["data"]["words"] and len(sizes) == 5 and max(sizes[1:]) < sizes[0]


def test_a_classifier_of_text_names_its_words(report, subjects):
    found = report("classify", subjects)
    assert (found["options"]["algorithm"], found["options"]["distance"]) == ("grlvq", "cosine")
    assert found["evaluation"]["accuracy"] > 0.9
    words = {prototype["class"]: list(prototype["words"]) for prototype in found["prototypes"]}
    assert {"confer", "workshop"} <= set(words["conference"][:5])
    assert {"posit", "phd"} <= set(words["job"][:5])
    assert sum(found["relevances"].values()) == pytest.approx(1)


def test_a_saved_model_reads_new_text(complearn, subjects, tmp_path):
    model, new = tmp_path / "model.json", tmp_path / "new.csv"
    complearn("classify", subjects, "--cv", 0, "--stop-words", "english", "--save", model)
    new.write_text("subject\nWORKSHOPS\nprofessors wanted\nxyzzy\n")
    rows = list(csv.DictReader(io.StringIO(complearn("predict", model, new).out)))
    assert [row["class"] for row in rows[:2]] == ["conference", "job"]
    assert float(rows[2]["confidence"]) == 0.5


@pytest.fixture
def bag(subjects, tmp_path):
    """The subject lines as a CSV of word counts, and the same as ARFF."""
    rows = read(subjects)
    words, counts = Tokeniser("porter", ()).count_words(rows.cells(0))
    body = "".join(
        f"{','.join(map(str, line))},{label}\n"
        for line, label in zip(counts.toarray().astype(int).tolist(), rows.cells(1), strict=True)
    )
    (tmp_path / "bag.csv").write_text(f"{','.join(words)},CLASS\n{body}")
    header = "".join(f"@attribute {word} numeric\n" for word in words)
    header += "@attribute CLASS {conference,job}\n"
    (tmp_path / "bag.arff").write_text(f"@relation bag\n{header}@data\n{body}")
    return tmp_path / "bag.csv"


def test_a_document_term_matrix_is_weighted_like_text(report, complearn, bag, subjects):
    found, as_arff = (
        report("classify", path, "--cv", 3) for path in (bag, bag.with_suffix(".arff"))
    )
    assert found["options"]["weighting"] == "tfidf"
    assert found["relevances"] == as_arff["relevances"]
    from_text = report("classify", subjects, "--cv", 0)["relevances"]
    assert found["relevances"] == pytest.approx(from_text, rel=1e-4)
    assert complearn("classify", bag, "--cv", 0).out.count("\n") < 60


def test_an_unnamed_bag_is_recognised_too(bag):
    values = read(bag).values
    values = values.toarray() if hasattr(values, "toarray") else values
    options = LVQClassifier().fit(values[:, :-1], values[:, -1]).model_.options
    assert (options.algorithm, options.distance, options.weighting) == ("grlvq", "cosine", "tfidf")


def test_text_beside_other_columns(report, subjects, tmp_path):
    lines = subjects.read_text().splitlines()
    years = ["year", *(str(2020 + at % 3) for at in range(80))]
    path = tmp_path / "mixed.csv"
    path.write_text("".join(f"{year},{line}\n" for year, line in zip(years, lines, strict=True)))
    found = report("classify", path, "--cv", 4)
    assert found["options"]["distance"] == "euclidean" and found["evaluation"]["accuracy"] > 0.85
    assert {"year", "subject:confer"} <= found["relevances"].keys()


@pytest.mark.parametrize("command", [["lvq"], ["som", "--width", 2, "--height", 1]])
def test_clusters_of_text_are_described_by_words(command, report, complearn, subjects):
    arguments = [*command, subjects, "--text", "subject", "--stop-words", "english"]
    found = report(*arguments)
    assert found["classes"]["purity"] > 0.8
    for cluster in found["clusters"]:
        assert cluster["description"].split(", ") == list(cluster["words"])[:8]
    rows = list(csv.DictReader(io.StringIO(complearn(*arguments, "--format", "csv").out)))
    assert Counter(row["cluster"] for row in rows) == {"0": 20, "1": 20}


def test_clusters_of_documents_have_words_in_place_of_a_table(complearn, report, bag):
    assert complearn("lvq", bag).out.count("\n") < 60
    assert report("lvq", bag, "--weighting", "tfidf")["options"]["distance"] == "cosine"


def test_refusals(refusal, subjects, datasets, tmp_path):
    assert "did you mean 'german'" in refusal("classify", subjects, "--stemmer", "germn")
    assert "is for text" in refusal("classify", datasets / "iris.arff", "--weighting", "binary")
    assert "is for numbers" in refusal("classify", subjects, "--scale", "zscore")
    (tmp_path / "short.csv").write_text("t,class\na b,x\nc d,y\n12,x\n")
    assert "no word of 3 to 30" in refusal("classify", tmp_path / "short.csv", "--text", "t")
