"""An entry's uses: those in this clone's log, and those that committed records show."""

from __future__ import annotations

from functools import cached_property

from agent_journal.model import times, vitality
from agent_journal.model.ids import fold
from agent_journal.model.records import Json, Record
from agent_journal.model.vitality import Use
from agent_journal.services.session import Session
from agent_journal.store import journal_files, usage_queries

_VOUCHING = ("reaffirmation", "confirmation")


class Strengths:
    """As they were when this was made: uses logged later in the same request do not count."""

    def __init__(self, session: Session, now: float) -> None:
        self._session = session
        self._now = now
        self._logged = usage_queries.uses(session.usage)

    def uses(self, workspace: str, entry_id: str) -> list[Use]:
        key, store = (workspace, fold(entry_id)), self._session.current_journal.store
        citers = [r for r in store.find(f"cites:{key[1]}") if r.family == "entry"]
        acts = [r for r in store.find(f"on:{key[1]}") if r.kind in _VOUCHING]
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

    def describe(self, entry: Record) -> Json:
        strength = self.of(entry)
        return {"strength": strength, "vitality": vitality.band(strength)}

    def census(self, entries: list[Record]) -> dict[str, int]:
        counts = {"hot": 0, "warm": 0, "cold": 0}
        for entry in entries:
            counts[vitality.band(self.of(entry))] += 1
        return counts

    @cached_property
    def named(self) -> set[str]:
        """The folded ids that the log or another record names. Any other entry has no use."""
        store = self._session.current_journal.store
        return {*store.keys("on"), *store.keys("cites"), *(name for _, name in self._logged)}

    @cached_property
    def _committed(self) -> dict[str, str]:
        return journal_files.from_tree(self._session.head).records
