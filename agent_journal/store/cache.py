"""A store of checksummed values that may be deleted, damaged or locked at any time.

No answer depends on a row being absent, and every row is verified when it is read. So whatever
happens to the file, the worst outcome is that work is done again.
"""

from __future__ import annotations

import contextlib
import json
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from agent_journal._version import __version__

LAYOUT = 9  # raise it when a cached value changes its shape or meaning
NAME = "cache.sqlite"

_SEED = zlib.crc32(f"{LAYOUT} {__version__}".encode())
_MAX_BYTES = 2**30
_LOCK_TIMEOUT_SECONDS = 0.2
_BATCH = 500
_CODES_OF_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
# Damage in the schema's text surfaces as a decoding error, and a wild length as a memory error.
_FAILURES = (sqlite3.Error, OSError, UnicodeError, MemoryError, OverflowError)

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_decode = json.JSONDecoder().raw_decode


def encoded(value: object) -> bytes:
    return _encode(value).encode()


def is_corruption(error: Exception) -> bool:
    """Whether an SQLite file is damaged, and not just locked, read-only or out of space."""
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
    return not isinstance(error, OSError) and code in _CODES_OF_DAMAGE


def _checksum(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key.encode(), _SEED))


class Cache:
    """Writes are held back until `close`, so that a command takes the lock once."""

    def __init__(self, folder: str | None) -> None:
        """Without a `folder`, values last until `close`."""
        self._folder, self._path = folder, os.path.join(folder or "", NAME)
        self._pending: dict[str, bytes] = {}
        self._db: sqlite3.Connection | None = None
        self._damaged = False
        if folder:
            self._open()

    def __reduce__(self) -> tuple[object, ...]:
        return Cache, (self._folder,)

    def start_in_worker(self) -> None:
        """A connection must not be used on both sides of a fork."""
        self._pending = {}
        if self._db:
            self._open()

    def take_learned(self) -> dict[str, bytes]:
        rows, self._pending = self._pending, {}
        return rows

    def add_learned(self, learned: dict[str, bytes]) -> None:
        self._pending |= learned

    def get(self, key: str) -> Any:
        value = self.get_bytes(key)
        return None if value is None else _decode(value.decode())[0]

    def get_many(self, keys: Iterable[str]) -> Iterator[tuple[str, Any]]:
        # Values that are decoded together share the strings of their keys.
        rows = self._rows(list(keys))
        while batch := dict(islice(rows, _BATCH)):
            values = _decode(f"[{b','.join(batch.values()).decode()}]")[0]
            yield from zip(batch, values, strict=True)

    def get_bytes(self, key: str) -> bytes | None:
        return next((value for _, value in self._rows([key])), None)

    def put(self, key: str, value: object) -> None:
        self._pending[key] = encoded(value)

    def put_bytes(self, key: str, value: bytes) -> None:
        self._pending[key] = value

    def close(self) -> None:
        if self._damaged:
            self._open()
        if self._db and self._pending:
            rows = ((k, _checksum(k, v), v) for k, v in sorted(self._pending.items()))
            with self._guard(), self._db as db:
                db.executemany("INSERT OR REPLACE INTO item VALUES (?, ?, ?)", rows)
        if self._db:
            self._db.close()
        if self._damaged:
            self._discard()
        self._db, self._pending = None, {}

    def _rows(self, keys: list[str]) -> Iterator[tuple[str, bytes]]:
        yield from ((key, self._pending[key]) for key in keys if key in self._pending)
        keys = sorted(key for key in keys if key not in self._pending)
        for start in range(0, len(keys), _BATCH):
            batch, rows = keys[start : start + _BATCH], []
            if self._db:
                with self._guard():
                    query = f"SELECT * FROM item WHERE key IN ({','.join('?' * len(batch))})"
                    rows = self._db.execute(query, batch).fetchall()
            asked = set(batch)
            for key, checksum, value in rows:
                if key in asked and type(value) is bytes and checksum == _checksum(key, value):
                    yield key, value

    def _open(self) -> None:
        for _ in range(2):
            if self._damaged:
                self._discard()
            with self._guard():
                os.makedirs(os.path.dirname(self._path), exist_ok=True)
                self._db = db = sqlite3.connect(self._path, timeout=_LOCK_TIMEOUT_SECONDS)
                db.execute("PRAGMA synchronous = OFF")
                layout = db.execute("PRAGMA user_version").fetchone()[0]
                if layout == 0:
                    db.execute("PRAGMA page_size = 16384")
                    db.execute("CREATE TABLE IF NOT EXISTS item (key TEXT PRIMARY KEY, sum, value)")
                    db.execute(f"PRAGMA user_version = {LAYOUT}")
                elif layout != LAYOUT or os.path.getsize(self._path) > _MAX_BYTES:
                    if layout == 1:
                        from agent_journal.store.migrations import rescue_install_notes

                        rescue_install_notes(db, os.path.dirname(self._path))
                    self._damaged = True
            if not self._damaged:
                return

    def _discard(self) -> None:
        if self._db:
            self._db.close()
        self._db, self._damaged = None, False
        for suffix in ("", "-journal"):
            with contextlib.suppress(OSError):
                os.unlink(self._path + suffix)

    @contextlib.contextmanager
    def _guard(self) -> Iterator[None]:
        """After any failure the command goes on without the file, and never waits twice."""
        try:
            yield
        except _FAILURES as error:
            self._damaged = is_corruption(error)
            if self._db:
                self._db.close()
            self._db = None


class ScratchCache(Cache):
    """Reads through to another cache, and keeps what it is given in memory alone."""

    def __init__(self, below: Cache) -> None:
        super().__init__(None)
        self._below = below

    def __reduce__(self) -> tuple[object, ...]:
        return self._below.__reduce__()

    def start_in_worker(self) -> None:
        super().start_in_worker()
        self._below.start_in_worker()

    def trim(self, most_bytes: int) -> None:
        """Forget the oldest values."""
        size = sum(map(len, self._pending.values()))
        while size > most_bytes:
            size -= len(self._pending.pop(next(iter(self._pending))))

    def _rows(self, keys: list[str]) -> Iterator[tuple[str, bytes]]:
        yield from super()._rows([key for key in keys if key in self._pending])
        yield from self._below._rows([key for key in keys if key not in self._pending])  # noqa: SLF001
