"""Imports go one way, as docs/architecture.md draws them, and the tests mirror the package."""

import ast
import re
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name

import pytest
from helpers import ROOT

PACKAGE = ROOT / "competitive_cli"

# A part may import only those on later lines.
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
    "data",
    "options",
    "core",
    "kernels",
    "support",
]
DEPTH = {part: depth for depth, line in enumerate(LAYERS) for part in line.split()}
MOST_IMPORTS_IN_FUNCTIONS = 20
TEST_ONLY_FOLDERS = {"helpers", "input", "stored"}


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


PATHS = {module_name(path): path for path in sorted(PACKAGE.rglob("*.py"))}
TREES = {module: ast.parse(path.read_text(encoding="utf-8")) for module, path in PATHS.items()}


def part_of(module):
    """The package's own `__init__` is in no part."""
    return module.partition(".")[2].partition(".")[0]


def modules_in(*parts):
    return [module for module in PATHS if part_of(module) in parts]


def named_by(node, module):
    """The modules that a statement in `module` imports, ours or not."""
    if isinstance(node, ast.Import):
        return {alias.name for alias in node.names}
    if not isinstance(node, ast.ImportFrom):
        return set()
    package = module_name(PATHS[module].with_name("__init__.py"))
    source = resolve_name("." * node.level + (node.module or ""), package)
    members = (f"{source}.{alias.name}" for alias in node.names)
    return {member if member in PATHS else source for member in members}


def imported_by(module):
    """Wherever they stand, so also in functions and under TYPE_CHECKING."""
    return {name for node in ast.walk(TREES[module]) for name in named_by(node, module)}


def our_imports(*parts):
    """Each (importer, imported) among our modules, for the importers in `parts`."""
    modules = modules_in(*parts)
    return [(module, other) for module in modules for other in imported_by(module) & PATHS.keys()]


@pytest.mark.parametrize(
    ("module", "statement", "expected"),
    [
        ("core.search", "from . import rows", "core.rows"),
        ("core.search", "from ..cli.som import command", "cli.som"),
        ("core", "from .rows import Space", "core.rows"),
        ("core", "from competitive_cli import cli", "cli"),
        ("core", "import competitive_cli.cli.som", "cli.som"),
    ],
)
def test_every_form_of_import_is_seen(module, statement, expected):
    found = named_by(ast.parse(statement).body[0], f"competitive_cli.{module}")
    assert found == {f"competitive_cli.{expected}"}


def test_every_part_has_a_layer():
    assert set(map(part_of, PATHS)) - {""} == set(DEPTH)


@pytest.mark.parametrize("part", DEPTH)
def test_a_part_imports_only_those_below_it(part):
    allowed = {"", part} | {other for other in DEPTH if DEPTH[other] > DEPTH[part]}
    assert [pair for pair in our_imports(part) if part_of(pair[1]) not in allowed] == []


def test_the_core_knows_nothing_of_files_or_options():
    assert {part_of(other) for _, other in our_imports("core")} <= {"core", "kernels", "support"}


def test_the_command_and_the_estimators_train_only_through_the_api():
    imports = our_imports("cli", "estimators")
    assert [pair for pair in imports if part_of(pair[1]) == "training"] == []


def test_there_is_no_import_circle():
    # The package's `__init__` loads its public names on first use, and the modules take only
    # the version from it.
    graph = {module: imported_by(module) for module in modules_in(*DEPTH)}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])))


def test_no_module_takes_a_public_name_from_the_package():
    taken = {
        alias.name
        for module in modules_in(*DEPTH)
        for node in ast.walk(TREES[module])
        if isinstance(node, ast.ImportFrom) and PACKAGE.name in named_by(node, module)
        for alias in node.names
    }
    assert taken <= {"__version__", *DEPTH}


def test_few_of_our_imports_are_inside_functions():
    places = {
        f"{module}:{node.lineno}"
        for module, tree in TREES.items()
        for function in ast.walk(tree)
        if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef)
        for node in ast.walk(function)
        if named_by(node, module) & PATHS.keys()
    }
    assert len(places) <= MOST_IMPORTS_IN_FUNCTIONS, "\n".join(sorted(places))


def test_only_the_backends_use_dask():
    """By an import, or by a name in a string, as for `sys.modules`. Messages may speak of it."""

    def uses_dask(module):
        strings = {node.value for node in ast.walk(TREES[module]) if isinstance(node, ast.Constant)}
        names = map(str, imported_by(module) | strings)
        return any(re.fullmatch(r"(dask|distributed)(\.\w+)*", name) for name in names)

    assert [module for module in PATHS if part_of(module) != "backends" and uses_dask(module)] == []


def test_the_tests_have_the_folders_of_the_package():
    tests = ROOT / "tests"
    top = {path.name for path in tests.iterdir() if path.is_dir() and path.name[0] not in "._"}
    # Further down, a folder without tests holds their data.
    with_tests = {str(path.parent.relative_to(tests)) for path in tests.rglob("test_*.py")}
    folders = (top | with_tests) - TEST_ONLY_FOLDERS
    assert sorted(folder for folder in folders if not (PACKAGE / folder).is_dir()) == []
