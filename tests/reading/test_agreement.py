"""Files read alone, against the same files read together."""

import pickle

import pytest
from helpers.reading import ARFF, kinds_of, load, saved

from competitive_cli.data.dataset import concatenate
from competitive_cli.data.schema import Schema
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.reading.agreement import agreed_schemas
from competitive_cli.reading.files import read_chunks


def table(cells):
    return "u;v\n" + "".join(f"{cell};1\n" for cell in cells)


def read_alone(chunks):
    rows = concatenate(list(chunks))
    return Schema.of(rows)._replace(sources=rows.sources), pickle.loads(
        pickle.dumps(chunks.evidence())
    )


@pytest.mark.parametrize(
    ("texts", "agree"),
    [
        ([table("12"), table("34")], True),
        ([table("aab"), table("bcc")], True),
        ([ARFF + "1,a\n", ARFF + "2,b\n"], True),
        ([table("abcdef"), table("ghijkl")], True),
        ([table("abcdefghijkl"), table("m")], True),
        ([table("abcdefghijkl")] * 2, False),
        ([table("12"), table("ab")], False),
        ([table(["1,5"]), table(["1.5"])], False),
        ([table(["01", "NA"]), table("ab")], False),
        ([table(["13/01/2020"]), table(["01/13/2020"])], False),
        ([ARFF + "1,a\n", ARFF + "{0 2}\n"], False),
    ],
)
def test_files_agree_only_on_the_kinds_that_they_have_together(tmp_path, texts, agree):
    paths = [str(saved(tmp_path, text, f"{at}.txt")) for at, text in enumerate(texts)]
    alone = [read_chunks([path], ColumnOptions(), read_alone) for path in paths]
    schemas = agreed_schemas(*zip(*alone, strict=True))
    assert (schemas is not None) == agree
    for schema in schemas or ():
        assert kinds_of(schema) == kinds_of(load(*paths))
