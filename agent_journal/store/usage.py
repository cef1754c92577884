"""The usage log: what this clone has used and seen. It cannot be rebuilt, so it is never dropped.

It is one SQLite file for all worktrees. docs/format.md describes its tables.
"""

from __future__ import annotations

import contextlib
import json
import math
import os
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import permutations
from typing import Any, NamedTuple, TypeVar

from agent_journal.git.snapshot import Snapshot
from agent_journal.model import times
from agent_journal.model.ids import fold
from agent_journal.model.kinds import CITATION_KEYS, workspace_of
from agent_journal.model.records import Json, Record, RecordKey, with_pin
from agent_journal.model.times import DAY
from agent_journal.store.cache import is_corruption
from agent_journal.store.record_store import RecordStore, from_tree

VERSION = 2
NAME = "usage.sqlite"

Row = tuple[Any, ...]
T = TypeVar("T")

_LOCK_TIMEOUT_SECONDS = 2.0
_ACTS_THAT_COUNT = ("reaffirmation", "confirmation")
_TABLES = (
    "log (started REAL NOT NULL)",
    "use (workspace TEXT, entry TEXT, time REAL, weight REAL, source TEXT)",
    "audit (time REAL, action TEXT)",
    "link (workspace TEXT, entry TEXT, other TEXT, weight REAL, time REAL,"
    " PRIMARY KEY (workspace, entry, other))",
    "refreshed (workspace TEXT, entry TEXT, time REAL, PRIMARY KEY (workspace, entry))",
    "notice (listener TEXT, topic TEXT, subject TEXT, state TEXT, time REAL,"
    " PRIMARY KEY (listener, topic, subject))",
    "synced (worktree TEXT PRIMARY KEY, digest TEXT)",
    "seen (worktree TEXT, workspace TEXT, record TEXT, blob TEXT, present INTEGER,"
    " citations TEXT, data TEXT, since REAL, PRIMARY KEY (worktree, workspace, record))",
)
_INDEXES = (
    "seen_present ON seen (worktree, present, workspace, blob)",
    "notice_time ON notice (time)",
)

# How many, by ("added", "tombstoned" or "recovered", and "entries" or "citations").
SyncCounts = Counter[tuple[str, str]]


class Database(NamedTuple):
    """One transaction on the log."""

    connection: sqlite3.Connection

    def rows(self, query: str, *values: object) -> list[Row]:
        return self.connection.execute(query, values).fetchall()

    def change(self, statement: str, rows: Iterable[Row]) -> None:
        self.connection.executemany(statement, rows)


class UsageLog:
    """Where the file cannot be used, an empty log in memory stands in, and commands answer."""

    def __init__(self, folder: str, warn: Callable[[str], None]) -> None:
        self._path = os.path.join(folder, NAME)
        self._warn = warn
        self._db: sqlite3.Connection | None = None
        self._in_memory = False

    def read(self, work: Callable[[Database], T]) -> T:
        return self._transact(work, "BEGIN")

    def write(self, work: Callable[[Database], T]) -> T:
        return self._transact(work, "BEGIN IMMEDIATE")

    def rows(self, query: str, *values: object) -> list[Row]:
        return self.read(lambda db: db.rows(query, *values))

    def change(self, statement: str, rows: list[Row]) -> None:
        self.write(lambda db: db.change(statement, rows))

    def close(self) -> None:
        if self._db:
            self._db.close()
        self._db = None

    def _transact(self, work: Callable[[Database], T], begin: str) -> T:
        for _ in range(2):
            try:
                return _in_transaction(self._db or self._open(), work, begin)
            except (sqlite3.Error, OSError, UnicodeDecodeError, json.JSONDecodeError) as error:
                if self._in_memory:
                    raise
                if not is_corruption(error):
                    break
                self._set_aside()
        if self._db is None or begin == "BEGIN":
            self.close()
            self._in_memory = True
            return _in_transaction(self._open(), work, begin)
        # Read-only, locked or full: this write is lost, but what the file holds still counts.
        with contextlib.closing(_connect(":memory:")) as scratch:
            return _in_transaction(scratch, work, begin)

    def _open(self) -> sqlite3.Connection:
        if not self._in_memory:
            os.makedirs(os.path.dirname(self._path), exist_ok=True)
        self._db = db = _connect(":memory:" if self._in_memory else self._path)
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if version > VERSION:
            self._warn(
                f"the usage log has version {version}, newer than this program; it is left as "
                "it is and not used: upgrade agent-journal"
            )
            self.close()
            self._in_memory = True
            return self._open()
        return db

    def _set_aside(self) -> None:
        self.close()
        aside = f"{self._path}.damaged-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
        try:
            os.rename(self._path, aside)
        except OSError:
            self._warn(f"the usage log {self._path} is damaged and cannot be moved")
            return
        with contextlib.suppress(OSError):
            os.rename(f"{self._path}-journal", f"{aside}-journal")
        self._warn(f"the usage log was damaged; it is kept as {aside}, and a new one is started")


def _connect(path: str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=_LOCK_TIMEOUT_SECONDS, isolation_level=None)
    try:
        db.execute("PRAGMA secure_delete = ON")
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if version < VERSION:
            _in_transaction(db, _create_tables, "BEGIN IMMEDIATE")
        if 0 < version < VERSION:
            with contextlib.suppress(sqlite3.OperationalError):
                db.execute("VACUUM")  # The pages that an upgrade frees may hold a secret.
    except BaseException:
        db.close()
        raise
    return db


def _create_tables(db: Database) -> None:
    ((version,),) = db.rows("PRAGMA user_version")
    if version >= VERSION:  # another process was quicker
        return
    tables = {name for (name,) in db.rows("SELECT name FROM sqlite_master")}
    for table in _TABLES:
        db.rows(f"CREATE TABLE IF NOT EXISTS {table}")
    for index in _INDEXES:
        db.rows(f"CREATE INDEX IF NOT EXISTS {index}")
    if version == 0:
        db.change("INSERT INTO log VALUES (?)", [(time.time(),)])
    else:
        from agent_journal.store.migrations import upgrade_usage_log

        upgrade_usage_log(db.connection, tables)
    db.rows(f"PRAGMA user_version = {VERSION}")


def _in_transaction(db: sqlite3.Connection, work: Callable[[Database], T], begin: str) -> T:
    db.execute(begin)
    with db:
        return work(Database(db))


# What the tables hold.


def started(log: UsageLog) -> float:
    """When this clone began to log: nothing is known about use before."""
    return float(log.rows("SELECT min(started) FROM log")[0][0])


def logged_uses(log: UsageLog) -> dict[RecordKey, list[Use]]:
    found: dict[RecordKey, list[Use]] = {}
    rows = log.rows("SELECT workspace, entry, time, weight FROM use")
    for workspace, entry, when, weight in rows:
        found.setdefault((workspace, entry), []).append(Use(when, weight))
    return found


def count_uses(log: UsageLog) -> int:
    return int(log.rows("SELECT count(*) FROM use")[0][0])


def add_uses(log: UsageLog, keys: list[RecordKey], source: str, now: float) -> None:
    """Log one use of each entry, and link the leading ones as used together."""

    def work(db: Database) -> None:
        rows = [(*key, now, READ_WEIGHT, source) for key in keys]
        db.change("INSERT INTO use VALUES (?, ?, ?, ?, ?)", rows)
        for one, other in permutations(keys[:LINKED_HITS], 2):
            if one[0] == other[0]:
                query = "SELECT weight, time FROM link WHERE (workspace, entry, other) = (?, ?, ?)"
                before = sum(_faded(w, t, now) for w, t in db.rows(query, *one, other[1]))
                link = (*one, other[1], before + 1, now)
                db.change("REPLACE INTO link VALUES (?, ?, ?, ?, ?)", [link])

    if keys:
        log.write(work)


def related(log: UsageLog, key: RecordKey, now: float) -> list[str]:
    """The folded ids that were used together with this entry, most often first."""
    rows = log.rows("SELECT other, weight, time FROM link WHERE (workspace, entry) = (?, ?)", *key)
    weights = {other: _faded(weight, since, now) for other, weight, since in rows}
    return sorted(weights, key=lambda other: (-weights[other], other))


def decay_links(log: UsageLog, workspace: str | None, now: float) -> tuple[int, int]:
    """Bring each link's weight to `now` and drop the faint ones. Gives (kept, pruned) pairs."""

    def work(db: Database) -> tuple[int, int]:
        query = "SELECT rowid, weight, time FROM link WHERE workspace = coalesce(?, workspace)"
        links = [(_faded(w, t, now), max(t, now), row) for row, w, t in db.rows(query, workspace)]
        faint = [(row,) for weight, _, row in links if weight < LINK_FLOOR]
        db.change("UPDATE link SET weight = ?, time = ? WHERE rowid = ?", links)
        db.change("DELETE FROM link WHERE rowid = ?", faint)
        return (len(links) - len(faint)) // 2, len(faint) // 2

    return log.write(work)


def refresh(log: UsageLog, keys: list[RecordKey], now: float) -> None:
    log.change("REPLACE INTO refreshed VALUES (?, ?, ?)", [(*key, now) for key in keys])


def refreshed(log: UsageLog) -> dict[RecordKey, float]:
    rows = log.rows("SELECT workspace, entry, time FROM refreshed")
    return {(workspace, entry): time for workspace, entry, time in rows}


def audit(log: UsageLog, action: str, now: float) -> None:
    log.change("INSERT INTO audit VALUES (?, ?)", [(now, action)])


def audits(log: UsageLog) -> dict[str, int]:
    return dict(log.rows("SELECT action, count(*) FROM audit GROUP BY 1"))


def sync_seen(log: UsageLog, worktree: str, store: RecordStore, time: float) -> SyncCounts:
    """Note which entries and citations a worktree has. Those that are gone become tombstones."""
    listing, digest = store.files.records, store.digest
    if log.rows("SELECT 1 FROM synced WHERE (worktree, digest) = (?, ?)", worktree, digest):
        return Counter()

    def work(db: Database) -> SyncCounts:
        counts: SyncCounts = Counter()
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
            _update_seen(db, (worktree, *key), current, time, counts)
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
    rows = log.rows("SELECT workspace, record, min(since) FROM seen GROUP BY 1, 2")
    return {(workspace, record): since for workspace, record, since in rows}


def _update_seen(
    db: Database, key: Row, record: Record | None, time: float, counts: SyncCounts
) -> None:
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
        _count_event(counts, "entries", was, record is not None)
    for citation in current | set(citations):
        _count_event(counts, "citations", citations.get(citation), citation in current)
        citations[citation] = int(citation in current)
    row = (*key, record.blob if record else "", bool(record), json.dumps(citations), data, since)
    db.change("REPLACE INTO seen VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [row])


def _count_event(counts: SyncCounts, what: str, was: int | None, present: bool) -> None:
    """`was` is None for what was never seen, and otherwise says whether it was last present."""
    if was and not present:
        counts["tombstoned", what] += 1
    elif present and not was:
        counts["added" if was is None else "recovered", what] += 1


def _without_pins(data: Json) -> Json:
    return data | {
        key: [with_pin(item, None) for item in data[key]] for key in CITATION_KEYS if key in data
    }


# How the relevance of an entry fades without use. docs/reading.md explains the constants.

HALF_LIFE_DAYS = {"ephemeral": 3.0, "standard": 14.0, "durable": 140.0, "permanent": math.inf}

READ_WEIGHT = 1.0
COMMITTED_WEIGHT = 2.0

HOT = 3.0
WARM = 0.5
PRECISION = 4  # decimals: three uses a moment ago make 3, not 2.999999

LINK_HALF_LIFE_DAYS = 30.0
LINK_FLOOR = 0.1
LINKED_HITS = 5
CURATED = 5


class Use(NamedTuple):
    time: float
    weight: float


def faded(weight: float, since: float, now: float, half_life_days: float) -> float:
    return weight * math.exp2(-max(now - since, 0.0) / DAY / half_life_days)


def band(value: float) -> str:
    # Coarser than strength, so that what was just used three times stays hot for the hour.
    value = round(value, 2)
    return "hot" if value >= HOT else "warm" if value >= WARM else "cold"


def _faded(weight: float, since: float, now: float) -> float:
    """The weight of a link."""
    return faded(weight, since, now, LINK_HALF_LIFE_DAYS)


class Strengths:
    """How much entries are used: by this clone's log, and by what committed records show.

    Uses that are logged after this was made, in the same request, do not count.
    """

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
            Use(times.seconds(record.time) if record.time else 0.0, COMMITTED_WEIGHT)
            for record in citers + acts
            if record.workspace == workspace
            and record.key != key
            and record.path in self._committed
        ]

    def value(self, workspace: str, entry_id: str, tier: str) -> float:
        if fold(entry_id) not in self.named:
            return 0.0
        uses, half_life = self.uses(workspace, entry_id), HALF_LIFE_DAYS[tier]
        weights = (faded(use.weight, use.time, self._now, half_life) for use in uses)
        return round(math.fsum(weights), PRECISION)

    def of(self, entry: Record) -> float:
        return self.value(entry.workspace, entry.id, entry.tier)

    def count_by_band(self, entries: list[Record]) -> dict[str, int]:
        counts = {"hot": 0, "warm": 0, "cold": 0}
        for entry in entries:
            counts[band(self.of(entry))] += 1
        return counts

    @cached_property
    def named(self) -> set[str]:
        """The folded ids that the log or another record names. Any other entry has no use."""
        return {*self._store.referenced_ids(), *(name for _, name in self._logged)}

    @cached_property
    def _committed(self) -> dict[str, str]:
        return from_tree(self._head).records
