"""Tables beyond the memory budget give the bytes that they give in memory."""

import gzip
import os
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import numpy as np
import psutil
import pytest
from helpers.large import (
    COMPLEARN,
    ENVIRONMENT,
    blobs,
    contents,
    customers,
    eventually,
    write_sparse_arff,
)
from hypothesis import given
from hypothesis import strategies as st

from competitive_cli import InputError
from competitive_cli.backends import memory, open_table, store
from competitive_cli.backends.store import Budget, Store
from competitive_cli.data.table import Table
from competitive_cli.options import running
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.reading.files import read
from competitive_cli.support import temporary
from competitive_cli.support.blocks import Blocks, Subtotal, add_pairs, grand_total

posix = pytest.mark.skipif(sys.platform != "linux", reason="it watches a process through /proc")
TINY = ["--memory", "100kB"]


@pytest.fixture(autouse=True)
def tiny_budgets_allowed(monkeypatch):
    monkeypatch.setattr(running, "LEAST_MEMORY", 1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("disk")
    frame = customers(40_000)
    frame.to_csv(folder / "all.csv", index=False)
    frame.to_csv(folder / "all.csv.gz", index=False)
    frame.assign(w=frame.index % 4).to_csv(folder / "weighted.csv", index=False)
    frame.astype({"colour": "category"}).to_parquet(folder / "all.parquet", row_group_size=7000)
    frame.to_parquet(folder / "parts", partition_cols=["colour"])
    frame[:17_000].to_csv(folder / "first.csv", index=False)
    frame[:0].to_csv(folder / "none.csv", index=False)
    frame[17_000:].iloc[::-1, ::-1].to_csv(folder / "turned.csv", index=False)
    late = frame.assign(z=np.where(frame.index < 30_000, "1", "many"))
    late.to_csv(folder / "late.csv", index=False)
    numbers = blobs(50_000, 5)
    np.save(folder / "single.npy", numbers)
    np.save(folder / "double.npy", numbers.astype(">f8"))
    np.save(folder / "whole.npy", numbers.astype("i2"))
    np.save(folder / "columns.npy", np.asfortranarray(numbers))
    write_sparse_arff(folder / "bag.arff", 17_000)
    header = ",".join(f"w{at}" for at in range(80))
    np.savetxt(folder / "bag.csv", np.eye(5000, 80), "%d", ",", header=header, comments="")
    words = np.random.default_rng(0).choice(["oil", "corn", "wheat", "bank", "rate"], (17_000, 6))
    lines = (f"{' '.join(row)} report,{row[0]}\n" for row in words)
    (folder / "news.csv").write_text("story,class\n" + "".join(lines))
    return folder


@contextmanager
def from_disk(paths, **given):
    options = ColumnOptions.of(given)
    with open_table(list(map(str, paths)), options, RunOptions(memory="100kB")) as table:
        yield table


def temporary_files(process=None):
    links = (
        f"/proc/{process or 'self'}/fd/{n}" for n in os.listdir(f"/proc/{process or 'self'}/fd")
    )
    return {
        os.path.realpath(link) for link in links if os.path.realpath(link).endswith("(deleted)")
    }


@pytest.mark.parametrize(
    ("names", "given"),
    [
        ("all.csv", {}),
        ("all.csv.gz", {"missing": "red"}),
        ("all.parquet", {}),
        ("parts", {}),
        ("first.csv none.csv turned.csv all.parquet", {}),
        ("late.csv", {}),
        ("single.npy", {}),
        ("single.npy double.npy whole.npy columns.npy", {}),
        ("whole.npy", {"missing": "0"}),
        ("whole.npy", {"nominal": "2"}),
        ("bag.arff", {}),
        ("bag.csv bag.arff", {}),
    ],
)
def test_the_blocks_are_those_of_the_table_in_memory(folder, names, given):
    paths = [str(folder / name) for name in names.split()]
    with from_disk(paths, **given) as table:
        assert contents(table) == contents(Table.of(read(paths, ColumnOptions.of(given))))


@pytest.mark.parametrize(
    "command",
    [
        "som all.csv --width 6 --height 5 --scale zscore --format html",
        "lvq weighted.csv --row-weight w --transform x=asinh --weight y=2 --format json",
        "lvq single.npy double.npy --use 1..3 --profile file --format json",
        "lvq first.csv turned.csv --clusters 4 --with-columns",
        "som bag.arff --width 3 --height 3 --epochs 4",
        "lvq news.csv --text story --clusters 3",
        "sweep lvq news.csv --text story --clusters 2,3",
        "classify news.csv --cv 2",
        "som parts --width 3 --height 3 --format json",
    ],
)
def test_every_output_has_the_same_bytes(complearn, folder, tmp_path, monkeypatch, command):
    monkeypatch.chdir(folder)
    kept = [tmp_path / "model.json", tmp_path / "rows.csv"]

    def outputs(*where):
        outcome = complearn(*command.split(), "--save", kept[0], "--assignments", kept[1], *where)
        assert (outcome.code, outcome.err) == (0, "")
        return outcome.out, [path.read_bytes() for path in kept]

    assert outputs(*TINY) == outputs()


def test_a_saved_model_reports_and_plots_from_disk(complearn, folder, tmp_path):
    model, data = tmp_path / "model.json", folder / "all.parquet"
    complearn("som", data, "--save", model)
    for command in ["report"], ["plot", "--kind", "projection", "--format", "svg"]:
        outcome = complearn(*command, model, data, *TINY)
        assert outcome.code == 0
        assert outcome == complearn(*command, model, data)


def test_a_sample_keeps_only_its_own_texts(folder):
    with from_disk([folder / "all.csv"]) as table:
        sample = table.take(np.array([3, 20_000, 39_999]))
    assert sorted(sample.attributes[0].labels) == sorted(sample.cells(0))


@posix
@pytest.mark.parametrize(("name", "spills"), [("all.csv", 1), ("whole.npy", 0), ("columns.npy", 1)])
def test_only_what_cannot_be_read_again_goes_to_a_nameless_file(
    folder, tmp_path, monkeypatch, name, spills
):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    before = temporary_files()
    with from_disk([folder / name]):
        made = temporary_files() - before
        assert [os.path.dirname(path) for path in made] == [str(tmp_path)] * spills
        assert not os.listdir(tmp_path)
    assert temporary_files() == before


@posix
def test_it_goes_to_disk_by_itself(folder, monkeypatch):
    monkeypatch.setattr(memory, "_SMALL_BYTES", 1000)
    before = temporary_files()
    for free, spills in (10**9, 0), (10**6, 1):
        monkeypatch.setattr(store, "available_memory", lambda free=free: free)
        with open_table([str(folder / "all.csv.gz")], ColumnOptions(), RunOptions()):
            assert len(temporary_files() - before) == spills


def test_an_array_that_changes_between_passes_is_an_error(tmp_path):
    path = tmp_path / "moving.npy"
    np.save(path, blobs(50_000, 5))
    with from_disk([path]) as table:
        np.save(path, blobs(50_001, 5, seed=1))
        with pytest.raises(InputError, match=r"moving\.npy: the file changed"):
            contents(table)


@posix
def test_a_late_bad_row_leaves_nothing(refusal, folder, tmp_path):
    bad = tmp_path / "bad.csv"
    bad.write_text((folder / "all.csv").read_text() + "c0,1,2\nc1,1,2,3,red,low\n")
    before = temporary_files()
    line = refusal("lvq", folder / "all.csv", bad, *TINY, "--save", tmp_path / "model.json")
    assert "bad.csv, line 40002" in line
    assert (os.listdir(tmp_path), temporary_files()) == (["bad.csv"], before)


def test_a_temporary_folder_that_is_not_there_is_named(refusal, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    line = refusal("lvq", folder / "all.csv", *TINY)
    assert "absent: a temporary file cannot be written" in line
    assert "set TMPDIR" in line


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    path = tmp_path_factory.mktemp("packed") / "rows.npy.gz"
    with gzip.open(path, "wb", compresslevel=0) as file:
        np.save(file, blobs(200_000, 32))
    return path


@posix
@pytest.mark.parametrize("piped", [False, True])
def test_a_full_disk_leaves_nothing(packed, tmp_path, piped):
    line = [*COMPLEARN, "som", "-" if piped else packed, "--memory", "10MB", "--save", "model.json"]
    with packed.open("rb") as rows:
        ended = subprocess.run(
            ["sh", "-c", 'ulimit -f 2000; exec "$@"', "sh", *line],
            cwd=tmp_path,
            env=ENVIRONMENT | {"TMPDIR": str(tmp_path)},
            stdin=rows,
            capture_output=True,
            text=True,
        )
    assert (ended.returncode, ended.stdout, ended.stderr.count("\n")) == (2, "", 1)
    assert f"{tmp_path}: a temporary file cannot be written" in ended.stderr
    assert not os.listdir(tmp_path)


@posix
def test_ctrl_c_leaves_nothing(packed, tmp_path):
    options = ["--memory", "10MB", "--width", "20", "--epochs", "100000", "--save", "model.json"]
    with subprocess.Popen(
        [*COMPLEARN, "som", packed, *options],
        cwd=tmp_path,
        env=ENVIRONMENT | {"TMPDIR": str(tmp_path)},
        stderr=subprocess.PIPE,
    ) as process:
        eventually(lambda: any(str(tmp_path) in path for path in temporary_files(process.pid)))
        eventually(lambda: psutil.Process(process.pid).io_counters().read_chars > 10**8)
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", 130)
    assert not os.listdir(tmp_path)


def test_online_training_is_refused_beyond_the_budget(refusal, packed):
    line = refusal("som", packed, "--method", "online", "--memory", "10MB")
    assert "raise --memory, or use --method batch" in line


@pytest.mark.parametrize(
    ("typed", "size"),
    [("500MB", 5e8), ("1.5g", 1.5e9), ("2 GiB", 2**31), ("10000000", 1e7), ("20000kB", 2e7)],
)
def test_sizes_as_people_write_them(typed, size):
    assert RunOptions.of({"memory": typed}).memory_bytes == size


@pytest.mark.parametrize("typed", ["9MB", "500", "-1GB", "lots", "1e9", "", "5 PB", "9" * 400])
def test_a_size_that_will_not_do(refusal, datasets, monkeypatch, typed):
    monkeypatch.undo()
    assert "--memory must be" in refusal("som", datasets / "iris.arff", "--memory", typed)


def test_a_memory_backed_tmp_is_passed_over(monkeypatch, tmp_path):
    monkeypatch.delenv("TMPDIR", raising=False)
    monkeypatch.setattr(temporary, "_ON_DISK", str(tmp_path))
    monkeypatch.setattr(temporary, "_is_in_memory", lambda folder: True)
    assert temporary.temporary_folder() == str(tmp_path)


def test_the_blocks_of_many_threads_come_out_of_the_budget():
    budget = Budget(500 * 10**6)
    assert (budget.allow_threads(64, 8 * 10**6), budget.left) == (10, 260 * 10**6)


def test_a_store_holds_no_more_than_its_budget_and_gives_it_back():
    budget = Budget(50_000)
    arrays = [np.arange(size, dtype="f4") for size in (0, 7, 9000, 1, 9000, 30_000, 3)]
    kept = Store(budget)
    for key, array in enumerate(arrays):
        kept.put(key, (array, "label"))
    assert 0 <= budget.left < 14_000
    assert all(np.array_equal(kept[key][0], array) for key, array in enumerate(arrays))
    del kept
    assert budget.left == 50_000


class Sum(str):
    """A number that shows the order in which it was added up."""

    def __add__(self, other):
        return Sum(f"({self} {other})")


@given(st.lists(st.integers(0, 2), min_size=1, max_size=40))
def test_the_order_of_adding_does_not_depend_on_who_holds_the_parts(holders):
    parts = [Subtotal(at, 1, Sum(at)) for at in range(len(holders))]
    sent = [add_pairs(p for p in parts if holders[p.first_part] == holder) for holder in range(3)]
    assert grand_total(sorted(each for some in sent for each in some)) == grand_total(parts)


def test_a_job_with_one_thread_asks_for_no_others():
    """The jobs may fill the pool, and would then wait on it for ever."""
    blocks = Blocks.cut(np.arange(40), [40], 10, threads=2).derive(lambda _: threading.get_ident())
    assert set(blocks.with_threads(1).take(np.arange(40))) == {threading.get_ident()}


def test_the_rows_of_a_small_table_are_not_joined_again(folder):
    rows = read([str(folder / "single.npy")], ColumnOptions())
    assert np.shares_memory(Table.of(rows).take(np.arange(len(rows))).values, rows.values)
