"""An entry's uses: those in this clone's log, and those that committed records show."""

from __future__ import annotations

from functools import cached_property

from agent_journal.git.snapshot import Snapshot
from agent_journal.model import times
from agent_journal.model.ids import fold
from agent_journal.model.records import Record
from agent_journal.store import journal_files, vitality
from agent_journal.store.record_store import RecordStore
from agent_journal.store.usage import UsageLog, logged_uses
from agent_journal.store.vitality import Use

_ACTS_THAT_COUNT = ("reaffirmation", "confirmation")


class Strengths:
    """As they were when this was made: uses logged later in the same request do not count."""

    def __init__(self, store: RecordStore, usage: UsageLog, head: Snapshot, now: float) -> None:
        self._store = store
        self._head = head
        self._now = now
        self._logged = logged_uses(usage)

    def uses(self, workspace: str, entry_id: str) -> list[Use]:
        key = workspace, fold(entry_id)
        citers = [r for r in self._store.citing(entry_id) if r.family == "entry"]
        acts = [r for r in self._store.acting_on(entry_id) if r.kind in _ACTS_THAT_COUNT]
        # A record without a time is a use of unknown age, which has faded unless nothing does.
        return self._logged.get(key, []) + [
            Use(times.seconds(record.time) if record.time else 0.0, vitality.COMMITTED_WEIGHT)
            for record in citers + acts
            if record.workspace == workspace
            and record.key != key
            and record.path in self._committed
        ]

    def value(self, workspace: str, entry_id: str, tier: str) -> float:
        if fold(entry_id) not in self.named:
            return 0.0
        return vitality.strength(self.uses(workspace, entry_id), tier, self._now)

    def of(self, entry: Record) -> float:
        return self.value(entry.workspace, entry.id, entry.tier)

    def count_by_band(self, entries: list[Record]) -> dict[str, int]:
        counts = {"hot": 0, "warm": 0, "cold": 0}
        for entry in entries:
            counts[vitality.band(self.of(entry))] += 1
        return counts

    @cached_property
    def named(self) -> set[str]:
        """The folded ids that the log or another record names. Any other entry has no use."""
        return {*self._store.referenced_ids(), *(name for _, name in self._logged)}

    @cached_property
    def _committed(self) -> dict[str, str]:
        return journal_files.from_tree(self._head).records
