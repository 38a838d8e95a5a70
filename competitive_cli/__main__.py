"""The program: the one place where an exception becomes a message and an exit code."""

from __future__ import annotations

import atexit
import gc
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

from competitive_cli.errors import InputError

BAD_INPUT = 2
BUG = 3
INTERRUPTED = 130
TERMINATED = 143


def main() -> NoReturn:
    # Our own threads share out the work. BLAS's would slow the start and vary the rounding.
    for library in ("OPENBLAS", "MKL", "OMP"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    # Imports make many objects and no garbage, so collecting less often speeds the start.
    gc.set_threshold(200_000)
    # Leaving by an exception removes partial and temporary files.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(TERMINATED))
    code = run(sys.argv[1:])
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):
            stream.flush()
    # All is tidied by now. An ordinary exit would take every module apart, which is a tenth of
    # a small job, and after Ctrl-C it would wait for the other threads' work.
    if code != INTERRUPTED:
        atexit._run_exitfuncs()
    os._exit(code)


def run(arguments: list[str]) -> int:
    try:
        from competitive_cli.cli import invoke

        return invoke(arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return 0
    except InputError as error:
        return _fail(str(error), BAD_INPUT)
    except MemoryError:
        return _fail("there is not enough memory; try fewer units, or --memory", BAD_INPUT)
    except OSError as error:
        return _fail(str(InputError(error.strerror or str(error), error.filename)), BAD_INPUT)
    except Exception as error:
        if os.environ.get("COMPLEARN_DEBUG"):
            raise
        advice = "please report it, with the traceback that COMPLEARN_DEBUG=1 prints"
        return _fail(f"a bug of ours: {error!r}; {advice}", BUG)


def _fail(message: str, code: int) -> int:
    line = "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in message)
    print(f"complearn: {line}", file=sys.stderr)
    return code


if __name__ == "__main__":
    main()
