"""Setting up the process for a command that draws."""

import logging
import os
from importlib import import_module


def load_matplotlib() -> None:
    """Import it without the user's settings: we use none, and it fails on a bad settings file."""
    os.environ.pop("MPLBACKEND", None)
    os.environ["MATPLOTLIBRC"] = os.devnull
    logging.getLogger("matplotlib").setLevel(logging.CRITICAL)
    # A matplotlibrc in the current folder would come before that one.
    folder = os.getcwd()
    os.chdir(os.path.dirname(__file__))
    try:
        import_module("matplotlib")
    finally:
        os.chdir(folder)
