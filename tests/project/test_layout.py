"""The layout of the tests themselves."""

import ast

import pytest

from tests.support.repos import PROJECT

TESTS = PROJECT / "tests"


def imported_test_modules(source):
    """The names in `source`'s imports that are, or come from, a test module or a conftest."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names += [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
    parts = [part for name in names for part in name.split(".")]
    return [part for part in parts if part.startswith("test_") or part == "conftest"]


@pytest.mark.parametrize(
    "source",
    [
        "import tests.check.test_a",
        "from tests.check.test_a import helper",
        "from tests.check import test_a as other",
        "def f():\n    from . import test_a",
    ],
)
def test_each_spelling_of_an_import_is_seen(source):
    assert imported_test_modules(source) == ["test_a"]


def test_nothing_imports_a_test_module():
    """What two test modules share belongs in tests/support."""
    modules = [path for path in TESTS.rglob("*.py") if (path.parent / "__init__.py").exists()]
    assert TESTS / "support/repos.py" in modules
    found = {path: imported_test_modules(path.read_bytes()) for path in modules}
    assert {path: names for path, names in found.items() if names} == {}
