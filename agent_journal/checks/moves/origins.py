"""The commit in which pinned code still stood where it was pinned."""

from __future__ import annotations

import contextlib
from functools import cached_property

from agent_journal.git import history
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.git.trees import CommitSnapshot
from agent_journal.model.kinds import JOURNAL_FOLDER
from agent_journal.model.records import Pin, Record


class Origins:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._commits: dict[str, Snapshot | None] = {}

    def of(self, pin: Pin, source_record: Record) -> Snapshot | None:
        """None if this clone has no such commit.

        A record's base is too early for code that was committed with it, and is lost in a squash.
        Then the commit that brought the record may do.
        """
        base = self._commit(source_record.base)
        if pin.blob and (pin.dirty or base is None):
            for tree in map(self._commit, self._writers.get(source_record.path, ())):
                with contextlib.suppress(Unavailable):
                    if tree and tree.oid(pin.path) == pin.blob:
                        return tree
        return base

    def _commit(self, oid: str) -> Snapshot | None:
        if oid not in self._commits:
            repo = self._snapshot.repo
            self._commits[oid] = CommitSnapshot(repo, oid) if repo.objects.has(oid) else None
        return self._commits[oid]

    @cached_property
    def _writers(self) -> dict[str, list[str]]:
        repo, tip = self._snapshot.repo, self._snapshot.commit
        return history.writers_of(repo, tip, JOURNAL_FOLDER) if tip else {}
