"""Files for the estimators, read as the command reads them."""

from __future__ import annotations

import inspect
import os
from collections.abc import Iterable
from typing import Any, TypeAlias

from competitive_cli.api.reading import read_dataset
from competitive_cli.data.dataset import Dataset
from competitive_cli.estimators.keywords import documented, given_by, keywords_in_errors, signature
from competitive_cli.options.declare import declared
from competitive_cli.options.reading import ColumnOptions, FileOptions
from competitive_cli.support.errors import suggestion

Path: TypeAlias = "str | os.PathLike[str]"

# Which column is the class, or is left out, is for an estimator to say.
_OPTIONS = [
    option
    for key, option in declared(ColumnOptions).items()
    if key in declared(FileOptions) or key in ("id", "nominal", "text", "profile")
]


def read(path: Path | Iterable[Path], **keywords: Any) -> Dataset:
    """Read ARFF, CSV or any other table that the command reads.

    Parameters
    ----------
    path : path, or list of paths
        A file or a folder of files, or several with the same columns.
    {keywords}

    Returns
    -------
    Dataset
        What `fit`, `predict` and `report` take as `X`.
    """
    known = [option.keyword for option in _OPTIONS]
    for keyword in keywords:
        if keyword not in known:
            raise TypeError(f"read() has no keyword {keyword!r}{suggestion(keyword, known)}")
    paths = [path] if isinstance(path, str | os.PathLike) else list(path)
    if not paths:
        raise ValueError("read() needs at least one file")
    with keywords_in_errors(_OPTIONS):
        options = ColumnOptions.of(given_by(keywords, _OPTIONS))
        return read_dataset([os.fspath(path) for path in paths], options)


read.__doc__ = documented(read.__doc__, _OPTIONS)
read.__dict__["__signature__"] = signature(_OPTIONS, inspect.signature(read).parameters["path"])
