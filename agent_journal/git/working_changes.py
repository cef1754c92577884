"""How the working files differ from a commit. Nothing here touches git's index."""

from __future__ import annotations

import contextlib
import os

from agent_journal.git import trees
from agent_journal.git.objects import FOLDER, Node, Unavailable, kind_of
from agent_journal.git.trees import Changes
from agent_journal.git.worktree import WorktreeSnapshot, read_file
from agent_journal.model.kinds import in_journal

_STATUS = (
    *("status", "--porcelain=v2", "-z", "--no-renames"),
    *("--untracked-files=all", "--ignore-submodules=dirty"),
)
# Where a line has HEAD's mode, HEAD's id and the path: for a change, and for a conflict.
_FIELDS = {"1 ": (3, 6, 8), "u ": (4, 8, 10)}
_MAX_COUNTED_BYTES = 1024 * 1024


def changes(worktree: WorktreeSnapshot, since: str | None = None) -> Changes:
    """From HEAD, or from the commit `since`. Untracked files count, and ignored ones do not."""
    repo = worktree.repo
    before: dict[str, Node | None] = {}
    for line in repo.run(*_STATUS).split("\0"):
        if places := _FIELDS.get(line[:2]):
            fields = line.split(" ", places[-1])
            mode, oid, path = (fields[place] for place in places)
            before[path] = Node(kind_of(int(mode, 8)), oid) if int(mode, 8) else None
        elif line.startswith("? ") and not line.endswith("/"):  # That would be another repository.
            before.setdefault(line[2:], None)
    if since and repo.head and since != repo.head:
        before |= {path: old for path, (old, _) in trees.changes(repo, since, repo.head).items()}
    found = {path: (old, _on_disk(worktree, path, old)) for path, old in before.items()}
    return {path: sides for path, sides in found.items() if any(sides)}


def changed_lines(worktree: WorktreeSnapshot, changed: Changes, since: str | None) -> int:
    """The lines that were added or deleted outside the journal, in `changed` from `since`."""
    listed = since and worktree.repo.ask("diff-index", "--numstat", "-z", "--no-renames", since)
    lines = {}
    for row in (listed or "").split("\0")[:-1]:
        added, deleted, path = row.split("\t", 2)
        lines[path] = 0 if added == "-" else int(added) + int(deleted)
    for path, (old, _) in changed.items():
        if old is None and path not in lines:
            with contextlib.suppress(Unavailable):
                content = read_file(os.path.join(worktree.root, path), _MAX_COUNTED_BYTES)
                lines[path] = 0 if b"\0" in content else content.count(b"\n")
    return sum(number for path, number in lines.items() if not in_journal(path))


def _on_disk(worktree: WorktreeSnapshot, path: str, old: Node | None) -> Node | None:
    try:
        node = worktree.node(path)
    except Unavailable:  # It is there, and the checks will say that they cannot read it.
        return old and Node(old.kind)
    return None if node and node.kind == FOLDER else node
