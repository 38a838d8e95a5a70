"""Outputs, standard streams and signals, as a shell sets them up."""

import errno
import io
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers.large import COMPLEARN, ENVIRONMENT, blobs

from competitive_cli.support import outputs

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
needs_full_device = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no full device")


@pytest.fixture(autouse=True)
def folder(tmp_path, datasets, monkeypatch):
    shutil.copy(datasets / "iris.arff", tmp_path)
    monkeypatch.chdir(tmp_path)


def shell(line):
    script = f'complearn() {{ {shlex.join(COMPLEARN)} "$@"; }}; {line}'
    command = ["bash", "-o", "pipefail", "-c", script]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, timeout=120)
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize("reader", ["- | head -1", ">(head -1)"])
def test_a_reader_that_stops_early_costs_no_other_output(reader):
    np.save("big.npy", blobs(50_000, 2))
    Path("r.txt").write_text("old")
    outcome = shell(f"complearn lvq big.npy -o r.txt --assignments {reader}")
    assert outcome == (0, "row,cluster,distance,outlier,outlier_reason\n", "")
    assert Path("r.txt").read_text().startswith("LVQ")


def test_predict_ends_quietly_when_its_reader_does(complearn):
    np.save("big.npy", blobs(50_000, 2))
    complearn("lvq", "big.npy", "--save", "m.json")
    outcome = shell("complearn predict m.json big.npy | head -1")
    assert outcome == (0, "row,cluster,distance,outlier,outlier_reason\n", "")


@pytest.mark.parametrize(
    ("target", "redirection"),
    [("/dev/stdout", ">"), ("/dev/stderr", "2>"), ("/dev/fd/1", ">"), ("log", ">")],
)
def test_a_link_to_a_standard_stream_adds_to_its_log(target, redirection, complearn):
    os.symlink(target, "link")
    steps = f"echo before >{target}; complearn lvq iris.arff -o link; echo after >>{target}"
    assert shell(f"{{ {steps}; }} {redirection}>log")[0] == 0
    assert Path("log").read_text() == f"before\n{complearn('lvq', 'iris.arff').out}after\n"


def test_a_link_to_any_descriptor_adds_to_its_log():
    os.symlink("/dev/fd/3", "link")
    assert shell("echo before >log; complearn lvq iris.arff -o link 3>>log")[0] == 0
    assert Path("log").read_text().startswith("before\nLVQ")


def test_later_lines_follow_a_report_sent_to_standard_output_by_name(complearn):
    shell("{ complearn lvq iris.arff -o /dev/stdout; echo after; } >log")
    assert Path("log").read_text() == f"{complearn('lvq', 'iris.arff').out}after\n"


@pytest.mark.parametrize(
    ("rest", "words"),
    [
        ("--save s.json > s.json", "s.json: is also standard output"),
        ("--assignments /dev/stdout | cat", "/dev/stdout: is also standard output"),
        (">> iris.arff", "standard output: is also an input"),
        ("-o /dev/stdout >> iris.arff", "/dev/stdout: is also an input"),
    ],
)
def test_standard_output_counts_as_the_file_that_it_leads_to(rest, words, datasets):
    code, out, err = shell(f"complearn lvq iris.arff {rest}")
    assert (code, out) == (2, "")
    assert words in err
    assert Path("iris.arff").read_bytes() == (datasets / "iris.arff").read_bytes()


def test_the_null_device_takes_any_number_of_outputs():
    assert shell("complearn lvq iris.arff --save /dev/null >/dev/null") == (0, "", "")


def test_a_replaced_file_keeps_its_owner_group_and_mode(complearn):
    if os.geteuid():
        pytest.skip("only root can give a file away")
    (path := Path("r.txt")).write_text("old")
    os.chown(path, 1234, 5678)
    path.chmod(0o640)
    os.utime(path, (1, 1))
    assert complearn("lvq", "iris.arff", "-o", path).code == 0
    status = path.stat()
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (1234, 5678, 0o640)
    assert status.st_mtime > 1


@pytest.mark.parametrize("lost", ["2>&-", pytest.param("2>/dev/full", marks=needs_full_device)])
def test_losing_standard_error_changes_no_result_or_exit_code(lost, complearn):
    assert shell(f"complearn lvq absent.arff {lost}") == (2, "", "")
    warned = "weka .LVQ -t iris.arff -L 7"
    assert shell(f"complearn {warned} {lost}") == (0, complearn(*warned.split()).out, "")
    complearn("lvq", "iris.arff", "-o", "saved.json")
    code, out, _ = shell(f"complearn check absent.json saved.json --format json {lost}")
    assert (code, [check["status"] for check in json.loads(out)["checks"]]) == (2, ["error", "ok"])


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("lvq iris.arff >&-", 2, "standard output: cannot be written"),
        ("lvq iris.arff -o r.txt >&-", 0, ""),
        ("predict - iris.arff <&-", 2, "is empty"),
        ("check iris.arff --against - <&-", 2, "is empty"),
    ],
)
def test_closed_standard_input_or_output(line, code, words):
    found, _, err = shell(f"complearn {line}")
    assert (found, words in err) == (code, True)


def test_on_windows_a_closed_pipe_is_an_invalid_argument(complearn, monkeypatch):
    class Closed(io.BytesIO):
        def write(self, data):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(Closed()))
    command = ["lvq", "iris.arff", "--assignments", "-", "-o", "r.txt"]
    assert complearn(*command).code == 2
    monkeypatch.setattr(outputs, "_WINDOWS", True)
    assert complearn(*command) == (0, "", "")
    assert Path("r.txt").exists()


# The program, with a job that never ends in the place of its report.
ENDLESS = """
import os, sys, time
from competitive_cli import __main__
from competitive_cli.support import outputs, threads
from competitive_cli.cli import results

def work(_):
    os.write(1, b"busy\\n")
    time.sleep(1000)

def on_threads(*_):
    with outputs.writing("r.txt"):
        list(threads.in_order(work, range(2), 2))

def and_in_tidying(*_):
    try:
        on_threads()
    finally:
        time.sleep(1000)

results.write_report = globals()[sys.argv.pop()]
__main__.main()
"""


@pytest.mark.parametrize(
    ("name", "job", "code"),
    [
        ("SIGTERM", "on_threads", 143),
        ("SIGHUP", "on_threads", 129),
        ("SIGTERM", "and_in_tidying", 143),
    ],
)
def test_a_request_to_end_waits_for_nothing_and_leaves_nothing(name, job, code):
    with subprocess.Popen(
        [sys.executable, "-c", ENDLESS, "lvq", "iris.arff", job],
        env=ENVIRONMENT,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as process:
        try:
            assert process.stdout.readline() == b"busy\n"
            process.send_signal(getattr(signal, name))
            assert process.wait(30) == code
        finally:
            process.kill()
    assert os.listdir() == ["iris.arff"]
