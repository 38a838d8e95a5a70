"""Competitive learning: self-organising maps and LVQ networks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from competitive_cli.data.dataset import Dataset
    from competitive_cli.estimators.classifier import LVQClassifier
    from competitive_cli.estimators.clusterers import LVQ, SOM
    from competitive_cli.estimators.loading import load
    from competitive_cli.estimators.reading import read
    from competitive_cli.support.errors import DriftError, InputError

__version__ = "0.4.0"
__all__ = ["LVQ", "SOM", "Dataset", "DriftError", "InputError", "LVQClassifier", "load", "read"]

# Each is imported when it is first used, so that the command never pays for scikit-learn.
_MODULES = {
    "Dataset": "data.dataset",
    "DriftError": "support.errors",
    "InputError": "support.errors",
    "LVQ": "estimators.clusterers",
    "LVQClassifier": "estimators.classifier",
    "SOM": "estimators.clusterers",
    "load": "estimators.loading",
    "read": "estimators.reading",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
