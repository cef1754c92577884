"""Which entries and citations each worktree has seen, and which have vanished since.

Tombstones cannot be rebuilt from the checkout, so they lie in the usage log, not the cache.
"""

from __future__ import annotations

import json
from collections import Counter

from agent_journal.model.kinds import CITATION_KEYS
from agent_journal.model.records import Json, Record, RecordKey
from agent_journal.store.journal_files import workspace_of
from agent_journal.store.record_store import RecordStore
from agent_journal.store.usage import Database, Row, UsageLog

# How many, by ("added", "tombstoned" or "recovered", and "entries" or "citations").
Counts = Counter[tuple[str, str]]


def sync(log: UsageLog, worktree: str, store: RecordStore, time: float) -> Counts:
    listing, digest = store.files.records, store.digest
    query = "SELECT 1 FROM synced WHERE (worktree, digest) = (?, ?)"
    if log.read(lambda db: db.rows(query, worktree, digest)):
        return Counter()

    def work(db: Database) -> Counts:
        counts: Counts = Counter()
        query = "SELECT workspace, blob FROM seen WHERE worktree = ? AND present = 1"
        before = set(db.rows(query, worktree))
        now = {(workspace_of(path), blob) for path, blob in listing.items()}
        arrived = store.with_blobs({blob for _, blob in now - before})
        query = "SELECT record FROM seen WHERE (worktree, present, workspace, blob) = (?, 1, ?, ?)"
        left = [
            (gone[0], key) for gone in before - now for (key,) in db.rows(query, worktree, *gone)
        ]
        for key in {*left, *(record.key for record in arrived)}:
            namesakes = [r for r in store.with_id(key[1]) if r.workspace == key[0]]
            current = min(namesakes, key=lambda record: record.path, default=None)
            _update(db, (worktree, *key), current, time, counts)
        db.change("REPLACE INTO synced VALUES (?, ?)", [(worktree, digest)])
        return counts

    return log.write(work)


def tombstones(log: UsageLog, worktree: str) -> list[Record]:
    """The entries that this worktree once had, as they last were."""
    query = "SELECT workspace, data FROM seen WHERE worktree = ? AND present = 0 AND data != ''"
    found = log.read(lambda db: [(row[0], json.loads(row[1])) for row in db.rows(query, worktree)])
    return [Record(workspace, data["id"], data["kind"], "", "", data) for workspace, data in found]


def first_seen(log: UsageLog) -> dict[RecordKey, float]:
    """When each record reached this clone. It cannot have been used here before."""
    query = "SELECT workspace, record, min(since) FROM seen GROUP BY 1, 2"
    return {(row[0], row[1]): row[2] for row in log.read(lambda db: db.rows(query))}


def _update(db: Database, key: Row, record: Record | None, time: float, counts: Counts) -> None:
    known = db.rows(
        "SELECT present, citations, data, since FROM seen"
        " WHERE (worktree, workspace, record) = (?, ?, ?)",
        *key,
    )
    was, cited, data, since = known[0] if known else (None, "{}", "", time)
    citations: dict[str, int] = json.loads(cited)
    current: set[str] = set()
    if record:
        data = json.dumps(_without_pins(record.data)) if record.family == "entry" else ""
        current = {f"{c.type}:{c.ref}" for c in record.citations()}
    if data:
        _count(counts, "entries", was, record is not None)
    for citation in current | set(citations):
        _count(counts, "citations", citations.get(citation), citation in current)
        citations[citation] = int(citation in current)
    row = (*key, record.blob if record else "", bool(record), json.dumps(citations), data, since)
    db.change("REPLACE INTO seen VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [row])


def _count(counts: Counts, what: str, was: int | None, present: bool) -> None:
    if present != bool(was):
        counts["tombstoned" if was else "added" if was is None else "recovered", what] += 1


def _without_pins(data: Json) -> Json:
    return data | {
        key: [{name: v for name, v in item.items() if name != "pin"} for item in data[key]]
        for key in CITATION_KEYS
        if key in data
    }
