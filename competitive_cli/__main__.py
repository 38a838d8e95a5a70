"""The program: the one place where an exception becomes a message and an exit code."""

from __future__ import annotations

import atexit
import gc
import os
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from competitive_cli.support.errors import InputError, ReadingWarning
from competitive_cli.support.outputs import is_closed_pipe, print_notes

BAD_INPUT = 2
BUG = 3
# A signal's exit code is its number above this, as in a shell.
SIGNALLED = 128
_CLEANUP_SECONDS = 2


class _Stopped(KeyboardInterrupt):
    """A request to end, which takes the same way out as Ctrl-C. Its argument is the signal."""


def main() -> NoReturn:
    """Set up the process, `run` the command line, and exit with its code."""
    # Our own threads share out the work. BLAS's would slow the start and vary the rounding.
    for library in ("OPENBLAS", "MKL", "OMP"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    # Imports make many objects and no garbage, so collecting less often speeds the start.
    gc.set_threshold(200_000)
    _stand_in_for_closed_streams()
    if sys.platform != "win32":
        for request in signal.SIGTERM, signal.SIGHUP:
            # `nohup` starts a command with SIGHUP ignored.
            if signal.getsignal(request) != signal.SIG_IGN:
                signal.signal(request, _stop)
    try:
        code = run(sys.argv[1:])
        if code < SIGNALLED:
            with suppress(OSError):
                sys.stdout.flush()
            atexit._run_exitfuncs()
    except KeyboardInterrupt as stop:
        code = _code_for(stop)
    # All is cleaned up by now. An ordinary exit would take every module apart, which is a tenth of
    # a small job, and after a signal it would wait for the other threads' work.
    os._exit(code)


def _stand_in_for_closed_streams() -> None:
    """Otherwise the next file to be opened would take a closed stream's descriptor."""
    # Input is then empty and messages go nowhere, but a result still cannot be written.
    for name, access in ("stdin", os.O_RDONLY), ("stdout", os.O_RDONLY), ("stderr", os.O_WRONLY):
        if getattr(sys, name) is None:
            mode = "r" if name == "stdin" else "w"
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode, encoding="utf-8"))


def _stop(number: int, frame: object) -> NoReturn:
    """Leave by an exception, which removes partial and temporary files."""
    # `timeout` sends its signal twice, and the second would cut the cleanup short.
    signal.signal(number, signal.SIG_IGN)
    # Cleanup can itself hang, on a pipe that nobody reads or a scheduler that does not answer.
    signal.signal(signal.SIGALRM, lambda *_: os._exit(SIGNALLED + number))
    signal.alarm(_CLEANUP_SECONDS)
    raise _Stopped(number)


def _code_for(stop: KeyboardInterrupt) -> int:
    return SIGNALLED + (stop.args[0] if isinstance(stop, _Stopped) else signal.SIGINT)


def run(arguments: list[str]) -> int:
    """Run a command and return its exit code, with any failure told in one line."""
    try:
        # Imported here: after `main` has set BLAS's threads, and where Ctrl-C is caught.
        from competitive_cli.cli import invoke

        with _printing_warnings():
            return invoke(arguments)
    except KeyboardInterrupt as stop:
        return _code_for(stop)
    except InputError as error:
        return _fail(str(error), BAD_INPUT)
    except MemoryError:
        return _fail("there is not enough memory; try fewer units, or --memory", BAD_INPUT)
    except OSError as error:
        if is_closed_pipe(error):
            return 0
        return _fail(str(InputError(error.strerror or str(error), error.filename)), BAD_INPUT)
    except Exception as error:
        if os.environ.get("COMPLEARN_DEBUG"):
            raise
        advice = "please report it, with the traceback that COMPLEARN_DEBUG=1 prints"
        return _fail(f"a bug of ours: {error!r}; {advice}", BUG)


@contextmanager
def _printing_warnings() -> Iterator[None]:
    """Once the command has ended, so that a refusal is still its only line."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ReadingWarning)
        yield
    print_notes(dict.fromkeys(str(each.message) for each in caught))


def _fail(message: str, code: int) -> int:
    print_notes([message])
    return code


if __name__ == "__main__":
    main()
