"""What may follow the start of a ref: paths, the symbols of a file, and ids."""

from __future__ import annotations

import contextlib
import posixpath

from agent_journal.git.objects import Unavailable
from agent_journal.model import kinds
from agent_journal.session import Session

_MOST = 500


def completions(session: Session, start: str) -> list[str]:
    """A shell ends the word after a sole match. So a folder or a file is offered with its parts."""
    with contextlib.suppress(Unavailable):
        if ":" in start:
            path, _, name = start.rpartition(":")
            return _symbols(session, path, name)
        found = _paths(session, start)
        while len(found) == 1 and found[0].endswith("/") and (inner := _paths(session, found[0])):
            found = inner
        return found + _symbols(session, found[0], "") if len(found) == 1 else found
    return []


def _paths(session: Session, start: str) -> list[str]:
    """As the shell would have them, less what git ignores."""
    typed, name = start[: start.rfind("/") + 1], start.rpartition("/")[2]
    folder = session.typed_paths.resolve(typed or "./", session.worktree).path
    if session.worktree.locate(folder).kind != "folder":
        return []
    found = set()
    for path in session.repo.listed_files(folder):
        first, slash, _ = posixpath.relpath(path, folder or ".").partition("/")
        is_hidden = first.startswith(".") and not name
        if first.startswith(name) and not is_hidden and not kinds.in_journal(path):
            found.add(typed + first + slash)
    return sorted(filter(str.isprintable, found))[:_MOST]


def _symbols(session: Session, typed: str, start: str) -> list[str]:
    tree = session.worktree
    kind, path = tree.locate(session.typed_paths.resolve(typed, tree).path)
    names = session.checker.reader.file(tree, path).names() if kind == "file" else []
    # A name is valid without its class, where that leaves no doubt.
    short = [name.rpartition(".")[2] for name in names]
    fitting = [name for name in names if name.startswith(start)]
    fitting = fitting or [n for n in short if n.startswith(start) and short.count(n) == 1]
    return [f"{typed}:{name}" for name in fitting if name.isprintable()][:_MOST]
