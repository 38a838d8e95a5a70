"""A damaged file of any format gives a dataset or a one-line refusal, and does so promptly.

Set FUZZ_FILES to try more files of each format.
"""

import faulthandler
import io
import os
import random
import sys

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from helpers.reading import load, saved

from competitive_cli.support.errors import InputError

FILES = int(os.environ.get("FUZZ_FILES", "100"))
MOST_SECONDS = 60

TEXTS = {
    "ARFF": "% note\n@relation r\n@attribute u real\n@attribute 'v w' {a,'b c'}\n"
    "@attribute d date yyyy-MM-dd\n@attribute s string\n@data\n"
    "1.5,a,2020-01-02,'x\\'y'\n?,'b c',?,z,{2}\n{0 3,3 w}\n",
    "CSV": 'id,u,v,d\n1,1.5,"a,""b",2020-01-02\n2,NA,c,2020-01-03\n3,€5,"d\ne",\n4,12%,c,\n',
    "semicolons": "Title\n\nu;v;w\n(m);(kg);\n1,5;1.234;a\n2,5;7;b\n3;8;a\nTotal;1249;\n",
    "spaces": '# u v w\n1.5  2 a\n-3e2 4 "b c"\n5\t6 a\n',
    "SOM_PAK": "3 hexa 2 1 bubble\n#n u v w\n#l k\n1.5 x 3 a b weight=2\n# c\n4 5 6 fixed=1,1\n",
    "plain SOM_PAK": "2\n1.5 2 a\nx x\n3 4\n",
    "ESOM": "# c\n% 2\n% 4\n% 9\t1\t0\t3\n% Key\tu\tv\tw\n1\t1.5\ta\t1\n2\tNaN\tb\t2\n",
    "LIBSVM": "# c\n+1 qid:1 1:0.5 3:-2e1 # d\n-1 0:1 2:7\n2\n1:1 4:2\n",
    "JSON Lines": '{"u":1,"v":"a\\u00e9","o":{"x":true},"l":[1,{"k":null}]}\n\n'
    '{"u":2.5,"v":null,"o":{"x":false,"d":"2020-01-02"}}\n{"u":3,"d":"2020-01-02"}\n',
}
ARRAYS = {
    "npy": np.asfortranarray(np.arange(6.0).reshape(3, 2)),
    "npy of records": np.array([(1, "a", 3)], [("温", "f4"), ("v", "U2"), ("d", "M8[D]")]),
}
WRITERS = {
    "SPSS": pyreadstat.write_sav,
    "Stata": pyreadstat.write_dta,
    "SAS": pyreadstat.write_xport,
}
PIECES = [
    *(bytes([byte]) for byte in b"\0\n\r\t \"'\\,;:.-%#?{}[]()x019\xff"),
    *(b"1e999", b"nan", b"null", b"9" * 30, b"\\ud800", "é\u2028\xa0".encode(), b"\x0b", b"\x1c"),
]


def sample(format, folder):
    if format in TEXTS:
        return TEXTS[format].encode()
    if format in ARRAYS:
        np.lib.format.write_array(stream := io.BytesIO(), ARRAYS[format], (3, 0))
        return stream.getvalue()
    frame = pd.DataFrame({"u": [1, 2], "v": ["a", ""], "d": pd.to_datetime(["2020-01-02", None])})
    labels = {} if format == "SAS" else {"variable_value_labels": {"u": {1: "no", 2: "yes"}}}
    WRITERS[format](frame, folder / "sample", **labels)
    return (folder / "sample").read_bytes()


def mutated(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 5])):
        at, other = chance.randint(0, len(data)), chance.randint(0, len(data))
        new = chance.choice(
            [*[chance.choice(PIECES)] * 3, chance.randbytes(1), data[other:][:20], b""]
        )
        # Overwriting keeps a binary file's offsets, so that its reader gets further.
        removed = chance.choice([*[len(new)] * 5, 0, 0, 1, 8, len(data)])
        data[at : at + removed] = new
    return bytes(data)


@pytest.fixture
def watchdog():
    """It ends the process, since a compiled loop that hangs would not see an exception."""
    yield lambda: faulthandler.dump_traceback_later(MOST_SECONDS, exit=True, file=sys.__stderr__)
    faulthandler.cancel_dump_traceback_later()


@pytest.mark.parametrize("format", [*TEXTS, *ARRAYS, *WRITERS])
def test_a_mutated_file_is_read_or_refused(tmp_path, watchdog, format):
    whole = sample(format, tmp_path)
    assert len(load(saved(tmp_path, whole)))
    failures = {}
    # These formats start a process for each file.
    for seed in range(FILES // 100 if format in WRITERS else FILES):
        data = mutated(whole, random.Random(seed))
        watchdog()
        try:
            load(saved(tmp_path, data)).rows()
        except InputError as error:
            assert "\n" not in str(error), data
        except Exception as error:
            failures.setdefault(repr(error)[:60], (seed, data[:300]))
    assert not failures, "\n".join(map(str, failures.items()))
