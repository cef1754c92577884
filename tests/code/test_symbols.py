"""The search for a name in a file without syntax support."""

import pytest

from agent_journal.code.symbols import line_with


@pytest.mark.parametrize(
    ("source", "name", "line"),
    [
        (b"build-all-new:\nbuild-all:\n", "build-all", 2),
        (b"build-all:\npre-build:\n", "build", None),
        (b".btn-primary-x {}\n.btn-primary--big {}\n", ".btn-primary", None),
        (b"run --force\n", "force", 1),
        (b"queue->push\n", "queue", 1),
    ],
)
def test_a_hyphen_joins_words(source, name, line):
    assert line_with(source, name) == line
