"""JSON Lines."""

import codecs
import json
import random

import pytest
from helpers.reading import contents, load, refused, saved

from competitive_cli.reading.formats import json_lines


def written(tmp_path, rows):
    return saved(tmp_path, "".join(json.dumps(row) + "\n" for row in rows))


def test_every_type(tmp_path):
    text = (
        '{"n": 1, "w": "é", "b": true, "o": {"x": 1, "y": {"z": "p"}}, "l": [1], "d": null}\r\n\r\n'
        '{"w": null, "n": 2.5, "b": false, "o": null, "l": [], "d": "2021-03-04"}'
    )
    assert contents(load(saved(tmp_path, codecs.BOM_UTF8 + text.encode())))[:3] == (
        ["n", "w", "b", "o.x", "o.y.z", "l", "d"],
        ["numeric", "nominal", "nominal", "numeric", "nominal", "relational", "date"],
        [
            [1, "é", "True", 1, "p", None, None],
            [2.5, None, "False", None, None, None, "2021-03-04T00:00:00"],
        ],
    )


@pytest.mark.parametrize("chunk_bytes", [None, 3000])
@pytest.mark.parametrize(
    ("late", "first", "last"),
    [
        ({"u": 2, "v": "a"}, [1, None], [2, "a"]),
        ({"u": 2.5}, [1], [2.5]),
        ({"u": "2.5"}, [1], [2.5]),
        ({"u": "a"}, ["1"], ["a"]),
        ({"u": 2**64 + 1}, ["1"], [str(2**64 + 1)]),
        ({"u": {"v": 2}}, [1, None], [None, 2]),
        ({"u": [2]}, [None], [None]),
        ({"u": float("nan")}, [1], [None]),
        ({}, [1], [None]),
    ],
)
def test_late_keys_and_types(tmp_path, chunk_bytes, late, first, last):
    rows = load(
        written(tmp_path, [{"u": 1}] * 8000 + [late] * 2000), chunk_bytes=chunk_bytes
    ).rows()
    assert (rows[0], rows[-1]) == (first, last)


@pytest.mark.parametrize("seed", range(12))
def test_arrow_agrees_with_the_standard_library(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    pools = [
        [1, 2.0, -0.1, 1e-7, 3e9, None],
        ["a", " b ", "", "?", "NA", 'x"\ny', None],
        [True, False, None],
        ["2020-01-02", "2020-01-02T03:04:05Z"],
        ["007", "1", "2"],
        [2**53 + 1, 5],
        [{"k": 1.5}, {"k": None}, None],
    ]
    columns = {f"c{at}": pool for at, pool in enumerate(chance.sample(pools, 3))}
    rows = [{key: chance.choice(pool) for key, pool in columns.items()} for _ in range(40)]
    path, given = written(tmp_path, rows), {"nominal": ["1"] * (seed % 2)}
    fast = contents(load(path, **given))
    monkeypatch.setattr(json_lines, "_arrow_table", lambda *_: None)
    assert contents(load(path, **given)) == fast


def test_comments_are_passed_over(tmp_path):
    text = '```json\n// note\n{"u": "#a//b"}\n# note\n{"u": "c"}\n```\n'
    assert load(saved(tmp_path, text)).rows() == [["#a//b"], ["c"]]


def test_a_key_that_new_rows_lack_is_missing(tmp_path):
    path = written(tmp_path, [{"u": 1, "o": {"x": 2}}])
    assert load(path, kinds={"u": "numeric", "v": "numeric"}).rows() == [[1, 2, None]]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"u": 1,}', "not one JSON object"),
        ('{"u": 1} {"u": 2}', "extra data"),
        ('{"u": "1', "unterminated string starting at character 7"),
        ("null", "must be a JSON object"),
        ('{"u": Infinity}', "infinite"),
        ('{"u": "1.o"}', "'1.o' is not a number"),
        ('{"u": ' + "[" * 200000 + "]" * 200000 + "}", "deeply nested"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_lines(tmp_path, line, cause):
    error = refused(saved(tmp_path, '{"u": 1.5}\n\n' * 10 + line))
    assert (cause in error.message, error.line) == (True, 21)


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("document", [[{"u": 1}] * 2, {"rows": [{"u": 1}] * 9000}, {"u": {"0": 1}}])
def test_a_document_is_refused(tmp_path, document, indent):
    assert "JSON document" in refused(saved(tmp_path, json.dumps(document, indent=indent))).message
