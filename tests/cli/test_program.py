"""The program as a process: exit codes, signals, terminals, builds and what it imports."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from helpers import ROOT

from competitive_cli import kernels
from competitive_cli.api import training
from competitive_cli.cli import COMMANDS, parameters

PROGRAM = [sys.executable, "-m", "competitive_cli"]
ENDLESS = ["som", "--width", "30", "--height", "30", "--ordering-epochs", "100000000"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and terminals")


def output_of(*arguments, **environment):
    return subprocess.check_output([*PROGRAM, *map(str, arguments)], env=os.environ | environment)


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=str)
def test_help_leads_with_examples(complearn, command):
    code, out, _ = complearn(*command, "--help")
    assert code == 0
    assert out.split("\n\n")[1].lstrip().startswith("Examples:")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["smo"], "'som'"),
        (["som"], "DATA"),
        (["som", "--widht", "3", "x.arff"], "--width"),
        (["som", "absent.arff"], "absent.arff: "),
        (["som", "--format", "pdf", "x.arff"], "markdown"),
    ],
)
def test_bad_usage_gets_one_line(refusal, arguments, words):
    assert words in refusal(*arguments)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("som x --class a --class=b", "--class is given 2 times"),
        ("lvq x -o a.txt --output b.txt", "--output is given 2 times"),
        ("inspect x --header --no-header", "--header or --no-header is given 2 times"),
        ("plot m --kind hits --kind codes", "--kind is given 2 times"),
        ("check x --format json --format text", "--format is given 2 times"),
        ("sweep som x --class a --class b", "--class is given 2 times"),
        ("predict m x --memory 1GB", "--memory has no effect"),
    ],
)
def test_a_value_that_would_be_passed_over_is_refused(refusal, arguments, words):
    assert words in refusal(*arguments.split())


def test_lists_and_switches_may_be_repeated(report, datasets):
    repeated = "--seed 1 --seed 2 --ignore 1 --ignore 2 --restarts 1"
    given = report("sweep", "lvq", datasets / "iris.arff", *repeated.split())["given"]
    assert (given["seed"], given["ignore"]) == ([1, 2], ["1", "2"])
    assert report("lvq", datasets / "iris.arff", "--no-stats", "--no-stats")["given"]["no_stats"]


def test_wildcards_are_expanded_where_the_shell_does_not(report, refusal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b.csv", "a.csv", "[a].txt", "a.txt"):
        (tmp_path / name).write_text("u,*\n1,2\n3,5\n")
    monkeypatch.setattr(parameters, "_SHELL_EXPANDS_WILDCARDS", True)
    assert "no such file" in refusal("lvq", "*.csv")
    monkeypatch.setattr(parameters, "_SHELL_EXPANDS_WILDCARDS", False)
    found = report("lvq", "*.csv", "[a].txt", "--ignore", "*")
    assert [file["path"] for file in found["data"]["files"]] == ["a.csv", "b.csv", "[a].txt"]
    assert found["given"] == {"ignore": ["*"]}
    assert "*.arff: there is no such file" in refusal("lvq", "*.arff")


def test_a_bug_exits_3(complearn, datasets, monkeypatch):
    monkeypatch.delenv("COMPLEARN_DEBUG")
    monkeypatch.setattr(training, "assign_roles", lambda *_: 1 / 0)
    code, _, err = complearn("som", datasets / "iris.arff")
    assert (code, err.count("\n")) == (3, 1)


def test_output_takes_its_format_from_its_name(complearn, datasets, tmp_path):
    for name, start in [
        ("r.json", "{"),
        ("r.csv", "cluster,"),
        ("r.md", "# LVQ"),
        ("r.out", "LVQ"),
    ]:
        assert complearn("lvq", datasets / "iris.arff", "-o", tmp_path / name) == (0, "", "")
        assert (tmp_path / name).read_text().startswith(start)
    assert len(list(tmp_path.iterdir())) == 4


@posix_only
def test_an_input_is_never_overwritten(refusal, tmp_path):
    data = tmp_path / "data.csv"
    data.write_text("a\n1\n2\n")
    (tmp_path / "soft.csv").symlink_to(data)
    os.link(data, tmp_path / "hard.csv")
    for name in ("data.csv", "soft.csv", "hard.csv"):
        assert "an input" in refusal("som", data, "-o", tmp_path / name)
    assert "folder" in refusal("som", data, "-o", tmp_path / "absent" / "r.txt")
    assert data.read_text() == "a\n1\n2\n"


# Each command's recorded squared error. The C library's `exp` may vary it in the last digits.
RECORDED_ERRORS = {
    "som --width 5 --height 4 --init pca --ordering-epochs 50 labor.arff": 24.377072751,
    "som --width 9 --height 7 --method batch --topology hexagonal segment-test.arff": 338.225018851,
    "lvq --clusters 5 --method batch --distance manhattan vote.arff": 17573.7462623,
    "lvq --clusters 3 --distance cosine --scale zscore ionosphere.arff": 40.5006622064,
}


@pytest.mark.parametrize("build", kernels.BUILDS)
@pytest.mark.parametrize("arguments", RECORDED_ERRORS)
def test_every_build_gives_the_recorded_result_and_the_same_bytes(
    complearn, datasets, monkeypatch, arguments, build
):
    if build != "baseline" and not kernels.load(build):
        pytest.skip(f"this machine cannot run the {build} kernels")
    monkeypatch.chdir(datasets)

    def output_with(name):
        monkeypatch.setattr(kernels, "compiled", kernels.load(name))
        return complearn(*arguments.split(), "--format", "json").out

    output = output_with(build)
    error = json.loads(output)["quality"]["sse"]
    assert error == pytest.approx(RECORDED_ERRORS[arguments], rel=1e-10)
    assert output == output_with("baseline")


def test_the_version_names_the_build():
    assert output_of("--version", COMPLEARN_KERNELS="baseline").endswith(
        b"baseline)" + os.linesep.encode()
    )


def test_a_checkout_without_compiled_kernels_says_what_to_do(tmp_path):
    unbuilt = shutil.ignore_patterns("*.so", "*.pyd", "__pycache__")
    shutil.copytree(ROOT / "competitive_cli", tmp_path / "competitive_cli", ignore=unbuilt)
    # A compiled copy further down the path may be of another version.
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(
        [*PROGRAM, "--version"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "pip install -e ." in done.stderr


def test_locale_and_terminal_change_no_byte(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("größe,温度\n1,2\n3,5\n", encoding="utf-8")
    plain = output_of("lvq", path, LC_ALL="C", PYTHONIOENCODING="ascii", COLUMNS="30")
    assert plain == output_of("lvq", path, LC_ALL="C.UTF-8", COLUMNS="300")
    assert "温度".encode() in plain


def test_a_small_job_loads_no_heavy_library(datasets):
    command = [sys.executable, "-X", "importtime", *PROGRAM[1:], "som", datasets / "iris.arff"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.split("|")[-1].strip().split(".")[0] for line in log.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"scipy", "sklearn", "pyarrow", "pandas", "matplotlib", "tqdm", "psutil"}
    assert "xlsxwriter" not in loaded


def test_the_shell_completes_commands_options_and_values():
    def completions(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(len(line.split()) - 1)}
        return output_of(_COMPLEARN_COMPLETE="bash_complete", **words).decode().split()

    assert completions("complearn sw") == ["plain,sweep"]
    assert completions("complearn som --wid") == ["plain,--width"]
    assert completions("complearn som --topology r") == ["plain,rectangular"]


@posix_only
def test_a_closed_pipe_ends_the_program_quietly(datasets):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*PROGRAM, "som", datasets / "iris.arff"], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@posix_only
def test_a_long_run_shows_progress_on_a_terminal_and_stops_at_ctrl_c(datasets, tmp_path):
    import pty
    import termios

    screen, terminal = pty.openpty()
    if hasattr(termios, "tcsetwinsize"):
        termios.tcsetwinsize(terminal, (24, 80))
    with subprocess.Popen(
        [*PROGRAM, *ENDLESS, datasets / "iris.arff", "-o", tmp_path / "report.txt"],
        stderr=terminal,
        # A background job starts with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            os.close(terminal)
            os.set_blocking(screen, False)
            shown, deadline = b"", time.monotonic() + 60
            while b"Training" not in shown and time.monotonic() < deadline:
                time.sleep(0.05)
                with contextlib.suppress(BlockingIOError):
                    shown += os.read(screen, 1000)
            assert b"Training" in shown
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
        finally:
            process.kill()
            os.close(screen)
    assert not list(tmp_path.iterdir())
