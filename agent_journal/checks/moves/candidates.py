"""The files that missing code can have gone to. They are listed once in a run."""

from __future__ import annotations

import posixpath
from collections.abc import Collection
from functools import cached_property

from agent_journal import code
from agent_journal.checks.parsed_files import MAX_PARSED
from agent_journal.git.objects import FILE, TooLarge, Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.git.trees import CommitSnapshot
from agent_journal.model import refs
from agent_journal.model.kinds import in_journal

_MAX_READ = 128 * 2**20  # bytes searched for a name


class MoveCandidates:
    def __init__(self, snapshot: Snapshot, among: Collection[str] | None) -> None:
        self.snapshot = snapshot
        self.has_gaps = False  # a partial clone may fetch what it lacks, and then know better
        self._among = among
        self._commits: dict[str, Snapshot | None] = {}
        self._contents: dict[str, bytes] = {}
        self._changed: dict[tuple[str | None, Snapshot | None], dict[str, bytes]] = {}
        self._new: dict[Snapshot | None, dict[str, str]] = {}

    def commit(self, oid: str) -> Snapshot | None:
        """None if this clone lacks it."""
        if oid not in self._commits:
            repo = self.snapshot.repo
            self._commits[oid] = CommitSnapshot(repo, oid) if repo.objects.has(oid) else None
        return self._commits[oid]

    @cached_property
    def files(self) -> list[str]:
        snapshot, among = self.snapshot, self._among
        nodes = snapshot.files() if among is None else {p: snapshot.node(p) for p in among}
        return sorted(
            path
            for path, node in nodes.items()
            if node and node.kind == FILE and not in_journal(path)
        )

    @cached_property
    def folders(self) -> list[str]:
        parents = {posixpath.dirname(file) + "/" for file in self.files}
        return sorted(
            {folder for parent in parents for folder in refs.folders_of(parent) if folder}
        )

    def new_since(self, base: Snapshot | None) -> dict[str, str]:
        """The ids of the files and folders that `base` lacks."""
        if base not in self._new:
            paths = [p for p in self.files + self.folders if not (base and base.node(p))]
            self._new[base] = {path: self._oid(path) for path in paths}
        return self._new[base]

    def changed_since(self, family: str | None, base: Snapshot | None) -> dict[str, bytes]:
        """The files of a family that differ from `base`, with their content."""
        if (family, base) not in self._changed:
            found, size = {}, 0
            for path in self.files:
                if not family or code.family(path) != family or size > _MAX_READ:
                    continue
                if base is None or base.oid(path) != self.snapshot.oid(path):
                    if path not in self._contents:
                        self._contents[path] = self.content(path)
                    found[path] = self._contents[path]
                    size += len(found[path])
            self._changed[family, base] = found
        return self._changed[family, base]

    def content(self, path: str) -> bytes:
        try:
            return self.snapshot.read(path, MAX_PARSED)
        except TooLarge:
            return b""
        except Unavailable:
            self.has_gaps = True
            return b""

    def _oid(self, path: str) -> str:
        """A folder of the index or the working files has no id of its own, so it gets HEAD's."""
        if oid := self.snapshot.oid(path):
            return oid
        head = self.commit(self.snapshot.commit or "")
        return head.oid(path) if head else ""
