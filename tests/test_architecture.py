"""Imports go one way, as docs/architecture.md draws them."""

import ast

import pytest
from helpers import ROOT

PACKAGE = ROOT / "competitive_cli"

# A part may import those on later lines.
LAYERS = [
    "__main__",
    "cli estimators",
    "weka checking",
    "render",
    "api",
    "analysis",
    "training",
    "model",
    "backends",
    "reading",
    "core data",
    "options",
    "kernels",
    "support",
]
DEPTH = {part: depth for depth, line in enumerate(LAYERS) for part in line.split()}
PARTS = sorted(
    path.stem for path in PACKAGE.iterdir() if path.stem.strip("_") not in ("init", "pycache", "py")
)


def imported_by(part):
    found = set()
    for path in [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                found |= {f"{node.module}.{alias.name}" for alias in node.names}
            elif isinstance(node, ast.Import):
                found |= {alias.name for alias in node.names}
    ours = {name.split(".")[1] for name in found if name.startswith("competitive_cli.")}
    return ours - {part, "__version__"}


@pytest.mark.parametrize("part", PARTS)
def test_a_part_imports_only_those_below_it(part):
    assert {other for other in imported_by(part) if DEPTH[other] <= DEPTH[part]} == set()


def test_the_core_knows_nothing_of_files_or_options():
    assert imported_by("core") <= {"support", "kernels"}
