"""The FTS5 index of entries. It is used in memory, and kept as one value of the cache."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from agent_journal.model import ranking, words
from agent_journal.model.callbacks import Progress
from agent_journal.model.errors import MachineError
from agent_journal.model.records import Record
from agent_journal.store.cache import Cache
from agent_journal.store.record_store import RecordStore

_KEY = "search"
_SPARE = 2000
_SCHEMA = f"""
    CREATE TABLE doc (blob TEXT, id TEXT, title TEXT, tier TEXT);
    CREATE VIRTUAL TABLE text USING fts5(
        {", ".join(ranking.COLUMNS)}, content='', detail=column, columnsize=0, tokenize=ascii
    );
"""
_INSERT = f"INSERT INTO text (rowid, {', '.join(ranking.COLUMNS)}) VALUES (?, ?, ?, ?, ?)"
_TITLE = 100  # enough to sort by


class Match(NamedTuple):
    blob: str
    id: str
    title: str
    tier: str


class SearchIndex:
    def __init__(self, store: RecordStore, cache: Cache, progress: Progress) -> None:
        self._db = sqlite3.connect(":memory:")
        self._progress = progress
        # An SQLite older than 3.36 cannot serialize, and builds the index each time.
        keeps = hasattr(self._db, "serialize")
        known: set[str] = set()
        if keeps and (image := cache.get_bytes(_KEY)):
            self._db.deserialize(image)
            known = {blob for (blob,) in self._db.execute("SELECT blob FROM doc")}
        blobs = list(store.blobs)
        if not known or len(known) > 2 * len(blobs) + _SPARE:
            self._start()
            known = set()
        new = {r.blob: r for r in store.with_blobs(b for b in blobs if b not in known)}
        if new:
            self.add(list(new.items()))
            if keeps:
                cache.put_bytes(_KEY, self._db.serialize())

    def add(self, records: list[tuple[str, Record]]) -> None:
        """Index each record under a name. Only what `__init__` adds is kept."""
        with self._db as db:
            for done, (name, record) in enumerate(records):
                self._progress("indexing", done, len(records))
                doc = (name, record.id, record.title[:_TITLE], record.tier)
                row = db.execute("INSERT INTO doc VALUES (?, ?, ?, ?)", doc).lastrowid
                if record.family == "entry":
                    db.execute(
                        _INSERT,
                        (row, *map(words.indexed, ranking.columns(record.data))),
                    )

    def matching(self, terms: list[words.Term], columns: Iterable[str]) -> list[Match]:
        """The entries that have every term somewhere in `columns`."""
        # Words hold letters and digits only, so quoting them is all the escaping there is.
        query = " AND ".join(
            "(" + " OR ".join(" AND ".join(f'"{w}"*' for w in spelling) for spelling in term) + ")"
            for term in terms
        )
        rows = self._db.execute(
            "SELECT doc.* FROM text JOIN doc ON doc.rowid = text.rowid WHERE text MATCH ?",
            (f"{{{' '.join(columns)}}}: ({query})",),
        )
        return list(map(Match._make, rows))

    def close(self) -> None:
        self._db.close()

    def _start(self) -> None:
        self._db.close()
        self._db = sqlite3.connect(":memory:")
        try:
            self._db.executescript(_SCHEMA)
        except sqlite3.OperationalError as error:
            raise MachineError(f"search needs an SQLite with FTS5: {error}") from error
