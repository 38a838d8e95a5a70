"""Where the bytes come from, and files that change while they are read."""

import bz2
import hashlib
import io
import os
import sys
import threading

import pytest
from helpers.reading import LATE, TABLE, load, refused, saved, zipped

from competitive_cli.options.reading import ColumnOptions
from competitive_cli.reading import files
from competitive_cli.support.errors import InputError


def test_a_misspelt_name(tmp_path):
    saved(tmp_path, TABLE)
    assert "did you mean 'data.csv'" in refused(tmp_path / "date.csv").message


@pytest.mark.parametrize("level", range(1, 10))
def test_bzip2_at_every_level(tmp_path, level):
    empty, table = bz2.compress(b"", level), bz2.compress(TABLE, level)
    assert len(load(saved(tmp_path, table))) == len(load(saved(tmp_path, empty + table))) == 2
    assert refused(saved(tmp_path, empty)).message == "the file is empty"
    assert load(saved(tmp_path, f"BZh{level},v\n1,2\n")).names == [f"BZh{level}", "v"]


def read_while(path, meddle, name=None):
    """All the rows, though something is done to the file once the first are read."""

    def consume(chunks):
        first = next(chunks)
        meddle()
        return [row for chunk in (first, *chunks) for row in chunk.rows()]

    return files.read_chunks([name or str(path)], ColumnOptions(), consume, None, 4000, 1)


LONG = b"u,v\n" + b"1,2\n" * 100_000


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize(
    "new", [LONG.replace(b"1", b"3"), LONG[:-2000], LONG + b"5,6\n", LONG + b"5,6,7"], ids=range(4)
)
def test_a_file_rewritten_while_it_is_read_is_refused(tmp_path, monkeypatch, new, piped):
    os.utime(path := saved(tmp_path, LONG), (1, 1))
    with open(path) as redirected, pytest.raises(InputError, match="changed while"):
        monkeypatch.setattr(sys, "stdin", redirected)
        read_while(path, lambda: path.write_bytes(new), "-" if piped else None)


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be replaced")
@pytest.mark.parametrize("passes", [1, 2])
def test_a_file_replaced_whole_is_read_as_it_was_or_not_at_all(tmp_path, passes):
    path = saved(tmp_path, LONG + b"01,2\n" * (passes - 1))

    def replace():
        os.replace(saved(tmp_path, LONG.replace(b"1", b"3"), "new.csv"), path)

    if passes == 1:
        assert read_while(path, replace) == [[1, 2]] * 100_000
    else:
        with pytest.raises(InputError, match="changed while"):
            read_while(path, replace)


def test_standard_input_can_be_read_again(monkeypatch):
    content = LATE["words"][0].encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    found = load("-", chunk_bytes=1000)
    assert found.rows()[0] == ["1", 2]
    assert found.sources[0][:3] == ("-", hashlib.sha256(content).hexdigest(), 3900)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_a_named_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[zipped(TABLE)], daemon=True).start()
    assert load(pipe).rows() == [[1, "a"], [2, "b"]]
