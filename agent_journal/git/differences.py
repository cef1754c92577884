"""Which files of a snapshot are not as some commit had them. git tells, and no file is read."""

from __future__ import annotations

from functools import cached_property

from agent_journal.git.objects import FILE, FOLDER, Node
from agent_journal.git.snapshot import Snapshot
from agent_journal.git.trees import CommitSnapshot, StagedSnapshot

_DIFF = ("diff-tree", "-r", "-z", "--no-renames", "--no-abbrev")


class Differences:
    """A snapshot as a commit with uncommitted changes laid over it. Methods raise Unavailable."""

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
        return {path: snapshot.node(path) if self._is_reached(path) else None for path in paths}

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
        return self._overlaid({path: raw[56:96] for raw, path in pairs if raw[8:11] == "100"})

    def deleted_since(self, commit: str) -> list[str]:
        head = self._head.commit or commit
        listed = self._repo.ask(*_DIFF, "--diff-filter=D", "--name-only", commit, head, "--") or ""
        removed = [path for path, node in self.uncommitted.items() if node is None]
        return listed.split("\0")[:-1] + removed

    def folders(self) -> dict[str, str]:
        """The id of each folder. Only a commit's folders have one, so these are HEAD's."""
        listed = self._repo.ask("ls-tree", "-r", "-d", "-z", self._head.commit or "HEAD") or ""
        lines = (line.partition("\t") for line in listed.split("\0")[:-1])
        return {path: header[-40:] for header, _, path in lines if header[:3] == "040"}

    def _overlaid(self, files: dict[str, str]) -> dict[str, str]:
        for path, node in self.uncommitted.items():
            if node and node.kind == FILE:
                files[path] = node.oid
            else:
                files.pop(path, None)
        return files

    def _is_reached(self, path: str) -> bool:
        """git still names the files of a folder that has since become a symlink."""
        folder = path.rpartition("/")[0]
        node = self.snapshot.node(folder) if folder and self._is_reached(folder) else None
        return not folder or (node is not None and node.kind == FOLDER)
