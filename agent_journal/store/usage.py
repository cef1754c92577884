"""The usage log: what this clone has used and seen. Nothing can rebuild it, so nothing drops it.

It is one SQLite file for all worktrees. docs/format.md describes its tables.
"""

from __future__ import annotations

import contextlib
import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

VERSION = 1
NAME = "usage.sqlite"

Row = tuple[Any, ...]
T = TypeVar("T")

_PATIENCE_SECONDS = 2.0
_TABLES = (
    "log (started REAL NOT NULL)",
    "use (workspace TEXT, entry TEXT, time REAL, weight REAL, source TEXT)",
    "audit (time REAL, action TEXT)",
    "link (workspace TEXT, entry TEXT, other TEXT, weight REAL, time REAL,"
    " PRIMARY KEY (workspace, entry, other))",
    "refreshed (workspace TEXT, entry TEXT, time REAL, PRIMARY KEY (workspace, entry))",
    "told (session TEXT, workspace TEXT, entry TEXT, time REAL,"
    " PRIMARY KEY (session, workspace, entry))",
    "synced (worktree TEXT PRIMARY KEY, digest TEXT)",
    "seen (worktree TEXT, workspace TEXT, record TEXT, blob TEXT, present INTEGER,"
    " citations TEXT, data TEXT, since REAL, PRIMARY KEY (worktree, workspace, record))",
)
_INDEXES = ("seen_present ON seen (worktree, present, workspace, blob)",)
_CODES_OF_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class Database:
    """One transaction on the log."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def rows(self, query: str, *values: object) -> list[Row]:
        return self._db.execute(query, values).fetchall()

    def change(self, statement: str, rows: Iterable[Row]) -> None:
        self._db.executemany(statement, rows)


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

    def close(self) -> None:
        if self._db:
            self._db.close()
        self._db = None

    def _transact(self, work: Callable[[Database], T], begin: str) -> T:
        for _ in range(2):
            try:
                return _run(self._db or self._open(), work, begin)
            except (sqlite3.Error, OSError, UnicodeDecodeError, json.JSONDecodeError) as error:
                if self._in_memory:
                    raise
                code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
                if isinstance(error, OSError) or code not in _CODES_OF_DAMAGE:
                    break
                self._set_aside()
        if self._db is None or begin == "BEGIN":
            self.close()
            self._in_memory = True
            return _run(self._open(), work, begin)
        # Read-only, locked or full: this write is lost, but what the file holds still counts.
        with contextlib.closing(_connect(":memory:")) as scratch:
            return _run(scratch, work, begin)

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
    db = sqlite3.connect(path, timeout=_PATIENCE_SECONDS, isolation_level=None)
    try:
        if db.execute("PRAGMA user_version").fetchone()[0] == 0:
            _run(db, _create, "BEGIN IMMEDIATE")
    except BaseException:
        db.close()
        raise
    return db


def _create(db: Database) -> None:
    if db.rows("PRAGMA user_version") == [(0,)]:  # another process may have been quicker
        for table in _TABLES:
            db.rows(f"CREATE TABLE {table}")
        for index in _INDEXES:
            db.rows(f"CREATE INDEX {index}")
        db.change("INSERT INTO log VALUES (?)", [(time.time(),)])
        db.rows(f"PRAGMA user_version = {VERSION}")


def _run(db: sqlite3.Connection, work: Callable[[Database], T], begin: str) -> T:
    db.execute(begin)
    with db:
        return work(Database(db))
