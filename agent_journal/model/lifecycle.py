"""What became of each entry. Derived from the set of records: no order and no clock decides."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Final, Protocol

from agent_journal.model.ids import fold
from agent_journal.model.records import (
    Citation,
    CitationKey,
    CitedItem,
    Record,
    RecordKey,
    Violation,
    key_of,
    pin_of,
    violations_of,
)

if TYPE_CHECKING:
    from agent_journal import results

TOMBSTONED: Final = "tombstoned"  # its file has left the checkout, so only the usage log knows it
STATES = ("live", "superseded", "invalidated", "archived", TOMBSTONED)

# Rival reaffirmations, and accepted environments, give one citation several versions, of which one
# has to pass. Rival versions of a rule all have to hold, so each is a citation of its own.
Versions = tuple[Citation, ...]


class RecordIndex(Protocol):
    """Finds records of any workspace without reading the others. Ids compare without case."""

    def with_id(self, record_id: str) -> Sequence[Record]: ...
    def acting_on(self, record_id: str) -> Sequence[Record]: ...
    def citing(self, record_id: str) -> Sequence[Record]: ...
    def invalidations(self) -> Sequence[Record]: ...


class Lifecycle:
    """An answer about one entry reads only the records around it, never the whole journal."""

    def __init__(self, index: RecordIndex, now: float = 0.0) -> None:
        self.now = now  # only an expiry depends on it
        self._index = index

    def get(self, workspace: str, record_id: str) -> Record | None:
        found = _in_workspace(workspace, self._index.with_id(record_id))
        return min(found, key=lambda record: record.path) if found else None

    def entry_of(self, record: Record) -> Record | None:
        """An entry itself, or the one that an act is about."""
        about = record
        if record.family == "act":
            about = self.get(record.workspace, record.target) or record
        return about if about.family == "entry" else None

    def entries_of(self, records: Iterable[Record]) -> list[Record]:
        entries = {entry.path: entry for entry in map(self.entry_of, records) if entry}
        return sorted(entries.values(), key=lambda entry: entry.order)

    def history(self, entry: Record) -> list[Record]:
        """Every act on the entry, overruled or not."""
        return [r for r in self._acting_on(entry) if r.family == "act"]

    def acts(self, entry: Record, *kinds: str) -> list[Record]:
        """The acts of these kinds that count: those that no other replaces."""
        acts = self.history(entry)
        if not acts:
            return acts
        return [act for act in _latest(acts) if act.kind in kinds]

    def successors(self, entry: Record) -> list[Record]:
        """Those that say so, and those that an archival names."""
        others = self._acting_on(entry)
        if any("successors" in other.data for other in others):
            acts = self.acts(entry, "archival")
            names = (name for act in acts for name in act.data.get("successors", ()))
            named = filter(None, (self.get(entry.workspace, name) for name in names))
            others = list({other.key: other for other in [*others, *named]}.values())
        return [other for other in others if other.family == "entry" and other.key != entry.key]

    def retired(self, entry: Record) -> bool:
        """Whether the entry itself was superseded, invalidated or archived."""
        return self._is_acted_on(entry) and bool(
            self.successors(entry) or self.acts(entry, "invalidation", "archival")
        )

    def invalidated_through(self, entry: Record) -> Record | None:
        """The invalidated entry that makes this one unsound: itself, or one that it rests on."""
        return self._invalidated_by.get(entry.key)

    def state(self, entry: Record) -> results.State:
        if self.invalidated_through(entry):
            return "invalidated"
        if self.successors(entry):
            return "superseded"
        return "archived" if self.acts(entry, "archival") else "live"

    def outcome(self, entry: Record) -> results.Outcome:
        state = self.state(entry)
        if state == "invalidated":
            return "invalidated"
        if state == "superseded":
            return "reverted"
        return "held" if self.acts(entry, "confirmation") else "unknown"

    def citations(self, entry: Record) -> list[Versions]:
        """The entry's citations as its reaffirmations left them."""
        acts = self.acts(entry, "reaffirmation") if self._is_acted_on(entry) else None
        if not acts:
            return [(citation,) for citation in entry.citations()]
        amendments: dict[CitationKey, list[tuple[Record, CitedItem]]] = {}
        for act in acts:
            for item in act.data.get("citations", ()):
                amendments.setdefault(key_of(item), []).append((act, item))
        standing: list[Versions] = []
        for citation in entry.citations():
            amended = amendments.get(citation.key, [])
            if amended and citation.is_rule:
                rules = _merge_rule(citation, acts, self.history(entry) if len(acts) > 1 else [])
                standing += [
                    (rule._replace(rivals=tuple(other for other in rules if other != sentence)),)
                    for sentence, rule in rules.items()
                    if sentence
                ]
            elif not any("drop" in item for _, item in amended):
                versions = tuple(_amended(citation, act, item) for act, item in amended)
                standing.append(versions or (citation,))
        return standing

    def rival_rules(self, entry: Record) -> dict[str, list[str]]:
        """For each rule that two branches changed differently, by the entry's own sentence, the
        sentences that all hold until someone chooses. "" stands for a branch that dropped it.
        """
        rivals = (rule for rule in self.standing(entry) if rule.rivals)
        return {rule.cited_as: sorted([rule.ref, *rule.rivals]) for rule in rivals}

    def standing(self, entry: Record) -> list[Citation]:
        """Every version of every citation, in one list."""
        return [citation for versions in self.citations(entry) for citation in versions]

    def latest_citations(self, entry: Record) -> list[Citation]:
        """The newest version of each citation."""
        return [versions[-1] for versions in self.citations(entry)]

    def citers(self, workspace: str, record_id: str) -> list[Record]:
        """The entries and reaffirmations that name this id in a citation."""
        return _in_workspace(workspace, self._index.citing(record_id))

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

    def _is_acted_on(self, entry: Record) -> bool:
        """A quick test, which may be true for an act on the same id in another workspace."""
        return bool(self._index.acting_on(entry.id))

    def _acting_on(self, entry: Record) -> list[Record]:
        return _in_workspace(entry.workspace, self._index.acting_on(entry.id))

    @cached_property
    def _invalidated_by(self) -> dict[RecordKey, Record]:
        targets = self.entries_of(self._index.invalidations())
        queue = deque(entry for entry in targets if self.acts(entry, "invalidation"))
        causes = {entry.key: entry for entry in queue}
        while queue:
            entry = queue.popleft()
            for dependent in self.dependents(entry):
                if dependent.key not in causes:
                    causes[dependent.key] = causes[entry.key]
                    queue.append(dependent)
        return causes


def reachable(start: Record, step: Callable[[Record], list[Record]]) -> list[Record]:
    """All that `step` leads to, however indirectly, the nearest first and without `start`."""
    found, seen = [start], {start.key}
    for record in found:  # grows as it goes
        for other in step(record):
            if other.key not in seen:
                seen.add(other.key)
                found.append(other)
    return found[1:]


def _latest(acts: Sequence[Record]) -> list[Record]:
    """Those that none of the others replaces."""
    replaced = {
        fold(old)
        for act in acts
        for old in act.data.get("replaces", ())
        if fold(old) != fold(act.id)
    }
    return [act for act in acts if fold(act.id) not in replaced]


def _amended(citation: Citation, act: Record, item: CitedItem) -> Citation:
    ref = "" if "drop" in item else item.get("to", citation.ref)
    return citation._replace(
        ref=ref, pin=pin_of(item), source_record=act, accepted=violations_of(item)
    )


def _merge_rule(rule: Citation, acts: list[Record], history: list[Record]) -> dict[str, Citation]:
    """What the reaffirmations of several branches make of a rule, by sentence; "" if dropped.

    An act repeats what the acts that it replaces said. So, as in git, a side counts for what it
    changed since their common ancestor.
    """
    sides: dict[str, list[Citation]] = {}
    for act in acts:
        for item in act.data.get("citations", ()):
            if key_of(item) == rule.key:
                sides.setdefault(act.path, []).append(_amended(rule, act, item))
    base = {rule.ref: rule}
    if len(sides) > 1:
        ancestries = (_replaced_by(act, history) for act in acts if act.path in sides)
        common = set.intersection(*ancestries)
        base = _merge_rule(rule, _latest([act for act in history if act.key in common]), history)
    unchanged = [side for side in sides.values() if {each.ref for each in side} == base.keys()]
    changed = [each for side in sides.values() if side not in unchanged for each in side]
    repeated = [each for side in unchanged for each in side]
    merged = {}
    for version in sorted(changed or repeated, key=lambda each: each.ref):
        same = [each for each in changed if each.ref == version.ref]
        same += [each for each in repeated if each.ref == version.ref or version.ref not in base]
        if len(same) > 1:
            before = base.get(version.ref) or next(iter(base.values()))
            version = version._replace(accepted=_merge_accepted(before, same))
        merged[version.ref] = version
    return merged or base


def _replaced_by(act: Record, history: list[Record]) -> set[RecordKey]:
    """The acts that it replaces, however indirectly."""
    by_id = {fold(each.id): each for each in history}

    def replaced(later: Record) -> list[Record]:
        return [by_id[old] for old in map(fold, later.data.get("replaces", ())) if old in by_id]

    return {each.key for each in reachable(act, replaced)}


def _merge_accepted(base: Citation, sides: list[Citation]) -> tuple[Violation, ...]:
    """What any side accepted, without what one of them has since found fixed."""

    def identity(violation: Violation) -> tuple[str, str]:
        return violation.path, violation.fingerprint or violation.text

    violations = {identity(each): each for side in sides for each in side.accepted}
    before, *after = (Counter(map(identity, each.accepted)) for each in (base, *sides))
    kept = []
    for key in sorted(violations):
        times = [side[key] for side in after]
        kept += [violations[key]] * (max(times) if max(times) > before[key] else min(times))
    return tuple(kept)


def _in_workspace(workspace: str, records: Sequence[Record]) -> list[Record]:
    if not records:
        return []
    return sorted((r for r in records if r.workspace == workspace), key=lambda r: r.order)
