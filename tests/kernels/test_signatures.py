"""The kernels that mypy is told of are those that are compiled."""

import ast
import inspect
from pathlib import Path

from competitive_cli import kernels


def test_every_compiled_function_is_declared_and_no_other():
    nodes = ast.walk(ast.parse(Path(kernels.__file__).read_text(encoding="utf-8")))
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.level]
    declared = {alias.name for node in imports for alias in node.names}
    members = inspect.getmembers(kernels.compiled, callable)
    compiled = {name for name, each in members if each.__module__ == kernels.compiled.__name__}
    assert declared == {name for name in compiled if not name.startswith("_")}
