"""Fitted attributes that show a part of the model."""

from __future__ import annotations

from typing import Any

import numpy as np


class ReadOnly:
    """An attribute that predictions never read, so that a change to it would pass unnoticed.

    The estimator puts the value in its `__dict__`, under the same name.
    """

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, estimator: Any, owner: type | None = None) -> Any:
        if estimator is None:
            return self
        if self.name not in vars(estimator):
            raise AttributeError(f"there is no {self.name} before fit")
        value = vars(estimator)[self.name]
        if isinstance(value, np.ndarray):
            # On every read, since unpickling makes an array writeable again.
            value.flags.writeable = False
        return value

    def __set__(self, estimator: Any, value: Any) -> None:
        raise AttributeError(f"{self.name} shows the fitted model and cannot be set; fit again")
