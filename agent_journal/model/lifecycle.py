"""What became of each entry. Derived from the set of records: no order and no clock decides."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Literal

from agent_journal.model.ids import fold
from agent_journal.model.records import Citation, Record, pin_of

State = Literal["live", "superseded", "invalidated", "archived"]
Outcome = Literal["unknown", "held", "reverted", "invalidated"]

# Rival reaffirmations, and accepted environments, give one citation several versions.
Versions = tuple[Citation, ...]


class Lifecycle:
    """Answers about one entry cost its neighbourhood, not the journal."""

    def __init__(self, find: Callable[[str], Sequence[Record]]) -> None:
        """`find` gives the records that have one of `records.lookup_keys`."""
        self._find = find

    def get(self, workspace: str, record_id: str) -> Record | None:
        found = self._near("id", workspace, record_id)
        return min(found, key=lambda record: record.path) if found else None

    def entry_of(self, record: Record) -> Record | None:
        """An entry itself, or the one that an act is about."""
        about = record
        if record.family == "act":
            about = self.get(record.workspace, record.data["target"]) or record
        return about if about.family == "entry" else None

    def entries_of(self, records: Iterable[Record]) -> list[Record]:
        entries = {entry.path: entry for entry in map(self.entry_of, records) if entry}
        return sorted(entries.values(), key=lambda entry: entry.order)

    def history(self, entry: Record) -> list[Record]:
        """Every act on the entry, overruled or not."""
        return [r for r in self._near("on", entry.workspace, entry.id) if r.family == "act"]

    def acts(self, entry: Record, *kinds: str) -> list[Record]:
        """The acts of these kinds that count: those that no other replaces."""
        acts = self.history(entry)
        if not acts:
            return acts
        replaced = {
            fold(old)
            for act in acts
            for old in act.data.get("replaces", ())
            if fold(old) != fold(act.id)
        }
        return [act for act in acts if act.kind in kinds and fold(act.id) not in replaced]

    def successors(self, entry: Record) -> list[Record]:
        return [
            other
            for other in self._near("on", entry.workspace, entry.id)
            if other.family == "entry" and other.key != entry.key
        ]

    def retired(self, entry: Record) -> bool:
        """Whether the entry itself was superseded, invalidated or archived."""
        return bool(self._near("on", entry.workspace, entry.id)) and bool(
            self.successors(entry) or self.acts(entry, "invalidation", "archival")
        )

    def invalidated_through(self, entry: Record) -> Record | None:
        """The invalidated entry that makes this one unsound: itself, or one that it rests on."""
        return self._unsound.get(entry.key)

    def state(self, entry: Record) -> State:
        if self.invalidated_through(entry):
            return "invalidated"
        if self.successors(entry):
            return "superseded"
        return "archived" if self.acts(entry, "archival") else "live"

    def outcome(self, entry: Record) -> Outcome:
        state = self.state(entry)
        if state == "invalidated":
            return "invalidated"
        if state == "superseded":
            return "reverted"
        return "held" if self.acts(entry, "confirmation") else "unknown"

    def citations(self, entry: Record) -> list[Versions]:
        """The entry's citations as its reaffirmations left them."""
        acts = self.acts(entry, "reaffirmation")
        if not acts:
            return [(citation,) for citation in entry.citations()]
        amendments: dict[tuple[str, str], list[tuple[Record, dict[str, str]]]] = {}
        for act in acts:
            for item in act.data.get("citations", ()):
                amendments.setdefault((item["type"], item.get("ref", "")), []).append((act, item))
        standing = []
        for citation in entry.citations():
            amended = amendments.get((citation.type, citation.ref), [])
            if any("drop" in item for _, item in amended):
                continue
            versions = tuple(
                citation._replace(
                    ref=item.get("to", citation.ref), pin=pin_of(item), source_record=act
                )
                for act, item in amended
            )
            standing.append(versions or (citation,))
        return standing

    def standing(self, entry: Record) -> list[Citation]:
        """Every version of every citation, in one list."""
        return [citation for versions in self.citations(entry) for citation in versions]

    def citers(self, workspace: str, record_id: str) -> list[Record]:
        """The entries and reaffirmations that name this id in a citation."""
        return self._near("cites", workspace, record_id)

    def dependents(self, entry: Record) -> list[Record]:
        """The entries that rest on this one through a decisive or supporting influence."""
        return [
            other
            for other in self.entries_of(self.citers(entry.workspace, entry.id))
            if other.key != entry.key
            and any(
                c.type == "journal" and c.bears_load and fold(c.ref) == fold(entry.id)
                for c in self.standing(other)
            )
        ]

    @cached_property
    def _unsound(self) -> dict[tuple[str, str], Record]:
        targets = self.entries_of(self._find("kind:invalidation"))
        queue = deque(entry for entry in targets if self.acts(entry, "invalidation"))
        causes = {entry.key: entry for entry in queue}
        while queue:
            entry = queue.popleft()
            for dependent in self.dependents(entry):
                if dependent.key not in causes:
                    causes[dependent.key] = causes[entry.key]
                    queue.append(dependent)
        return causes

    def _near(self, relation: str, workspace: str, record_id: str) -> list[Record]:
        found = self._find(f"{relation}:{fold(record_id)}")
        if not found:
            return []
        return sorted((r for r in found if r.workspace == workspace), key=lambda r: r.order)
