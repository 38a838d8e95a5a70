"""Run the manual's examples, and update the outputs that it shows.

    python scripts/refresh_examples.py [PAGE...]

tests/test_docs.py fails while this would change a page. The language of a fenced block says what
is done with it:

    sh, python       Run. Each line of `sh` is a command.
    console, pycon   Run. The lines after each `$ ` or `>>> ` command are its output.
    text             The output of the last command above it.

A line of `...` stands for any lines of output. A shell command must succeed, unless the next one
is `echo $?`. A page's examples run in order, in a scratch folder with datasets/ and scripts/.

Three kinds of block are not run: other languages, `pip install`, and a `console` block that shows
no output. The last is for examples that need a download or a cluster.
"""

from __future__ import annotations

import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)

_SHELL_COMMAND = r"(?:.*\\\n)*.+\n"
# A shell's prompt may name its machine, as in `node$`.
_PROMPTED_COMMAND = re.compile(rf"^((?:\w*\$|>>>) {_SHELL_COMMAND})", re.MULTILINE)
_ELISION = re.compile(r"^\.\.\.\n", re.MULTILINE)
_SHOW_EXIT_CODE = "echo $?"
_MOST_LINES_GAINED = 3


class ExampleError(Exception):
    pass


class Runner:
    """Runs one page's blocks in order, and remembers the last command's outcome."""

    def __init__(self) -> None:
        self.variables: dict[str, Any] = {}
        self.command = ""
        self.exit_code = 0
        self.output: str | None = None
        self.skipped: list[str] = []

    def refreshed(self, block: re.Match[str]) -> str:
        """The block, with the real outputs in place of the shown ones."""
        language, body = block.groups()
        if language == "text" and self.output is not None:
            body = excerpt_like(body, self.output)
        elif not _is_runnable(language, body):
            self.skipped.append(body)
            self.output = None
        elif language == "sh":
            for command in re.findall(_SHELL_COMMAND, body):
                self._run_shell(command)
        elif language == "python":
            self._run_python(body, "exec")
        else:
            body = self._refreshed_transcript(body)
        self._require_success()
        return f"```{language}\n{body}```"

    def _refreshed_transcript(self, body: str) -> str:
        before, *parts = _PROMPTED_COMMAND.split(body)
        if before:
            raise ExampleError(f"this output follows no command:\n{before}")
        transcript = ""
        for line, shown in zip(parts[::2], parts[1::2], strict=True):
            prompt, command = line.split(" ", 1)
            output = self._run_python(command) if prompt == ">>>" else self._run_shell(command)
            transcript += line + excerpt_like(shown, output)
        return transcript

    def _run_shell(self, command: str) -> str:
        if command.strip() == _SHOW_EXIT_CODE:
            self.output, self.exit_code = f"{self.exit_code}\n", 0
            return self.output
        self._require_success()
        path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
        process = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            env=os.environ | {"PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.command, self.exit_code, self.output = command, process.returncode, process.stdout
        return self.output

    def _run_python(self, source: str, mode: str = "single") -> str:
        with redirect_stdout(io.StringIO()) as printed:
            exec(compile(source, "<example>", mode), self.variables)
        self.output = printed.getvalue()
        return self.output

    def _require_success(self) -> None:
        if self.exit_code:
            raise ExampleError(f"exit code {self.exit_code} from {self.command}{self.output}")


def _is_runnable(language: str, body: str) -> bool:
    if "pip install" in body:
        return False
    if language == "console":
        return bool(_PROMPTED_COMMAND.sub("", body).strip())
    return language in ("sh", "python", "pycon")


def excerpt_like(shown: str, output: str) -> str:
    """The lines of `output` that correspond to `shown`, with `...` in the same places."""
    lines = [line.rstrip() + "\n" for line in output.splitlines()]
    pieces = _ELISION.split(shown)
    excerpts = []
    position = 0
    for index, piece in enumerate(pieces):
        at_start, at_end = index == 0, index == len(pieces) - 1
        if piece or (at_start and at_end):
            start, position = _closest_span(piece, lines, position, at_start, at_end)
            piece = "".join(lines[start:position])
        excerpts.append(piece)
    return "...\n".join(excerpts)


def _closest_span(
    piece: str, lines: list[str], position: int, at_start: bool, at_end: bool
) -> tuple[int, int]:
    """Where in `lines`, from `position` on, the words are most like those of `piece`."""
    length, words = piece.count("\n"), re.findall(r"\w+", piece)

    def likeness(span: tuple[int, int]) -> tuple[bool, float, int]:
        text = "".join(lines[slice(*span)])
        matcher = SequenceMatcher(None, words, re.findall(r"\w+", text), autojunk=False)
        return text == piece, matcher.ratio(), -abs(text.count("\n") - length)

    spans = []
    for start in [0] if at_start else range(position, len(lines)):
        last = min(start + length + _MOST_LINES_GAINED, len(lines))
        ends = [len(lines)] if at_end else range(start + 1, last + 1)
        spans += [(start, end) for end in ends]
    return max(spans, key=likeness, default=(position, position))


@contextmanager
def _in_scratch_folder() -> Iterator[None]:
    previous = os.getcwd()
    with tempfile.TemporaryDirectory() as folder:
        for name in ("datasets", "scripts"):
            shutil.copytree(ROOT / name, Path(folder, name))
        os.chdir(folder)
        try:
            yield
        finally:
            os.chdir(previous)


def run_examples(page: str) -> tuple[str, list[str]]:
    """The page's text with its real outputs, and the blocks that were not run."""
    runner = Runner()
    with _in_scratch_folder():
        return BLOCK.sub(runner.refreshed, page), runner.skipped


def main(paths: list[Path]) -> None:
    for path in paths:
        page = path.read_text(encoding="utf-8")
        refreshed, _ = run_examples(page)
        if refreshed != page:
            path.write_text(refreshed, encoding="utf-8")
            print(f"updated {path}")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or PAGES)
