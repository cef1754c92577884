"""How a snapshot or the working files differ from a commit. Nothing here changes git's index."""

from __future__ import annotations

import contextlib
import os
from functools import cached_property

from agent_journal.git.objects import FILE, FOLDER, Node, Unavailable
from agent_journal.git.snapshot import (
    Changes,
    CommitSnapshot,
    Snapshot,
    StagedSnapshot,
    changes_between,
)
from agent_journal.git.worktree import WorktreeSnapshot, read_file
from agent_journal.model.kinds import in_journal

_DIFF = ("diff-tree", "-r", "-z", "--no-renames", "--no-abbrev")

_MAX_COUNTED_BYTES = 1024 * 1024


class Differences:
    """Compares a snapshot with commits by object id, without reading files. Raises Unavailable."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._repo = snapshot.repo
        self._head = (
            snapshot
            if isinstance(snapshot, CommitSnapshot)
            else CommitSnapshot(snapshot.repo, snapshot.commit)
        )

    @cached_property
    def uncommitted(self) -> dict[str, Node | None]:
        """What lies at each path that differs from HEAD."""
        snapshot = self.snapshot
        if isinstance(snapshot, StagedSnapshot):
            return {path: after for path, (_, after) in snapshot.changes.items()}
        paths = [] if snapshot is self._head else self._repo.uncommitted()
        return {path: snapshot.node(path) if self._is_reachable(path) else None for path in paths}

    def all_files(self) -> dict[str, str]:
        """The id of each regular file; an empty one where git has not hashed it."""
        return self._overlaid({p: n.oid for p, n in self._head.files().items() if n.kind == FILE})

    def since(self, commit: str) -> dict[str, str] | None:
        """As `all_files`, without those that `commit` had just so. None if this clone lacks it."""
        listed = self._repo.ask(
            *_DIFF, "--diff-filter=d", commit, self._head.commit or commit, "--"
        )
        if listed is None:
            return None
        fields = listed.split("\0")
        pairs = zip(fields[::2], fields[1::2], strict=False)
        return self._overlaid({path: raw.split()[3] for raw, path in pairs if raw[8:11] == "100"})

    def deleted_since(self, commit: str) -> list[str]:
        head = self._head.commit or commit
        listed = self._repo.ask(*_DIFF, "--diff-filter=D", "--name-only", commit, head, "--") or ""
        removed = [path for path, node in self.uncommitted.items() if node is None]
        return listed.split("\0")[:-1] + removed

    def folders(self) -> dict[str, str]:
        """The id of each folder. Only a commit's folders have one, so these are HEAD's."""
        listed = self._repo.ask("ls-tree", "-r", "-d", "-z", self._head.commit or "HEAD") or ""
        lines = (line.partition("\t") for line in listed.split("\0")[:-1])
        return {path: header.split()[2] for header, _, path in lines if header[:3] == "040"}

    def _overlaid(self, files: dict[str, str]) -> dict[str, str]:
        for path, node in self.uncommitted.items():
            if node and node.kind == FILE:
                files[path] = node.oid
            else:
                files.pop(path, None)
        return files

    def _is_reachable(self, path: str) -> bool:
        """git still names the files of a folder that has since become a symlink."""
        folder = path.rpartition("/")[0]
        node = self.snapshot.node(folder) if folder and self._is_reachable(folder) else None
        return not folder or (node is not None and node.kind == FOLDER)


def working_changes(worktree: WorktreeSnapshot, since: str | None = None) -> Changes:
    """From HEAD, or from the commit `since`. Untracked files count, and ignored ones do not."""
    repo = worktree.repo
    before = repo.status()
    if since and repo.head and since != repo.head:
        before |= {path: old for path, (old, _) in changes_between(repo, since, repo.head).items()}
    found = {path: (old, _working_node(worktree, path, old)) for path, old in before.items()}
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


def _working_node(worktree: WorktreeSnapshot, path: str, old: Node | None) -> Node | None:
    try:
        node = worktree.node(path)
    except Unavailable:  # It is there, and the checks will say that they cannot read it.
        return old and Node(old.kind)
    return None if node and node.kind == FOLDER else node
