"""The marks of the C functions, which only other kernels can call.

`setup.py` replaces each mark with the Cython decorators that it stands for.
"""

from typing import TypeVar

Function = TypeVar("Function")


def c_function(function: Function) -> Function:
    """A C function that needs no GIL and raises nothing."""
    return function


def c_inline(function: Function) -> Function:
    """A `c_function` that is always inlined, so that a constant argument removes its branches."""
    return function
