import pytest

from agent_journal.citations.targets import path_hint
from agent_journal.model.refs import with_folders

PATHS = with_folders(
    [
        ".gitignore",
        "README.md",
        "docs/adr/0001-queue.md",
        "src/io.py",
        "src/queue.py",
        "src/very/deep/folder/alpha.py",
        "src/very/deep/folder/__init__.py",
        "src/web/__init__.py",
        "tests/test_queue.py",
    ]
)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("src/qeue.py", "src/queue.py"),
        ("scr/queue.py", "src/queue.py"),
        ("scr/qeueu.py", "src/queue.py"),
        ("src/queue.js", "src/queue.py"),
        ("src/queue", "src/queue.py"),
        ("src/queuepy", "src/queue.py"),
        ("alpha.py", "src/very/deep/folder/alpha.py"),
        ("src/oi.py", "src/io.py"),
        ("readme.md", "README.md"),
        (".gitingore", ".gitignore"),
        ("scr", "src"),
        ("docs/adrs", "docs/adr"),
        ("src/wbe/__init__.py", "src/web/__init__.py"),
        ("src/very/deep/folder/omicron.py", None),
        ("", None),
    ],
)
def test_the_likeliest_path_is_offered_alone(typed, meant):
    assert path_hint(typed, PATHS) == (f"; did you mean {meant}?" if meant else "")
