"""The memory and cores that a process may take, and workbooks that would take more."""

import os
import re
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from helpers.large import COMPLEARN, ENVIRONMENT
from helpers.reading import load

from competitive_cli.support import limits
from competitive_cli.support.threads import all_cores

MB = 10**6
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's caps")


@pytest.fixture
def groups(tmp_path, monkeypatch):
    def call(membership, files):
        for name, text in {"cgroup": membership, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        monkeypatch.setattr(limits, "_GROUP_MEMBERSHIP", str(tmp_path / "cgroup"))
        monkeypatch.setattr(limits, "_GROUPS_ROOT", str(tmp_path))

    return call


@pytest.mark.parametrize(
    ("membership", "cap"),
    [
        ("0::/slurm/job/step", "slurm/job/memory.max"),
        ("0::/slurm/job/step", "slurm/job/step/memory.high"),
        ("4:memory:/slurm/job/step\n1:cpu:/\n0::/", "memory/slurm/job/memory.limit_in_bytes"),
        ("4:memory:/docker/unseen", "memory/memory.limit_in_bytes"),
    ],
)
def test_the_tightest_group_above_the_process_caps_its_memory(groups, membership, cap):
    prefix = "total_rss" if cap.startswith("memory/") else "anon"
    files = {"slurm/job/step/memory.max": "max", "slurm/other/memory.max": 1, cap: 90_050 * MB}
    files[f"{os.path.dirname(cap)}/memory.stat"] = f"file {40 * MB}\n{prefix} {90_000 * MB}"
    groups(membership, files)
    assert limits.available_memory() == 50 * MB


@linux_only
@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/a/b", {"a/cpu.max": "300000 100000", "a/b/cpu.max": "max 100000"}, 3),
        ("0::/", {"cpu.max": "1000 100000"}, 1),
        ("0::/", {"cpu.max": "9900000 100000"}, 64),
        ("2:cpu,cpuacct:/a", {"cpu/a/cpu.cfs_quota_us": 4000, "cpu/a/cpu.cfs_period_us": 1000}, 4),
        ("2:cpu:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 1000}, 64),
    ],
)
def test_threads_follow_the_cpu_quota(groups, monkeypatch, membership, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    groups(membership, files)
    assert all_cores() == cores


def workbook(folder, far_cell, declared):
    """A small table and perhaps a stray cell, in a file that declares any size that it likes."""
    book = openpyxl.Workbook()
    for row in ["u", "v"], [1, 2], [3, 5]:
        book.active.append(row)
    if far_cell:
        book.active[far_cell] = 1
    book.save(folder / "true.xlsx")
    size = f'<dimension ref="{declared}"/>' if declared else ""
    path = folder / "book.xlsx"
    with zipfile.ZipFile(folder / "true.xlsx") as true, zipfile.ZipFile(path, "w") as copy:
        for name in true.namelist():
            copy.writestr(name, re.sub(rb"<dimension [^>]*>", size.encode(), true.read(name)))
    return path


def open_document(folder):
    one = '<table:table-cell office:value-type="float" office:value="1"/>'
    rows = (
        f"<table:table-row>{one}</table:table-row>"
        '<table:table-row table:number-rows-repeated="1000000"><table:table-cell/>'
        "</table:table-row>"
        f'<table:table-row><table:table-cell table:number-columns-repeated="90"/>{one}'
        "</table:table-row>"
    )
    with zipfile.ZipFile(path := folder / "book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="S">{rows}</table:table>')
    return path


@linux_only
@pytest.mark.parametrize("declared", ["", "A1:B3", "ods"])
def test_a_stray_far_cell_is_refused_whatever_the_workbook_declares(tmp_path, declared):
    path = (
        open_document(tmp_path) if declared == "ods" else workbook(tmp_path, "CP1048576", declared)
    )
    capped = ["sh", "-c", 'ulimit -c 0; ulimit -v 1000000; exec "$@"', "sh", *COMPLEARN]
    done = subprocess.run([*capped, "som", path], env=ENVIRONMENT, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert re.search(r"needs .* [MG]B of memory.*stray cell", done.stderr)


def test_a_workbook_that_only_declares_a_vast_size_is_read(tmp_path):
    assert load(workbook(tmp_path, None, "A1:XFD1048576")).rows() == [[1, 2], [3, 5]]
