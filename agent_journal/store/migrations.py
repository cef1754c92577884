"""What only the cache and the usage log of release 0.1.0 need. It loads when one is found."""

from __future__ import annotations

import contextlib
import json
import sqlite3
import zlib

from agent_journal.masking import Redactor
from agent_journal.model.errors import MachineError
from agent_journal.store import install_notes

_NOTE_KEY = "agent-install:"
_CHECKSUM_SEED = zlib.crc32(b"1 0.1.0")


def rescue_install_notes(old_cache: sqlite3.Connection, state_folder: str) -> None:
    """The old cache held the only copy of what `agent uninstall` needs."""
    known, found = install_notes.read(state_folder), {}
    rows = old_cache.execute("SELECT * FROM item WHERE key GLOB ?", (f"{_NOTE_KEY}*",))
    for key, checksum, value in rows:
        path, start = key.removeprefix(_NOTE_KEY), zlib.crc32(key.encode(), _CHECKSUM_SEED)
        if type(value) is bytes and checksum == zlib.crc32(value, start) and path not in known:
            found[path] = json.loads(value)
    with contextlib.suppress(MachineError):  # A read-only repository is still served.
        install_notes.update(state_folder, found)


def upgrade_usage_log(db: sqlite3.Connection, old_tables: set[str]) -> None:
    """Version 1 kept records unmasked, and what agents were told in a table without a status."""
    if "notice" not in old_tables:
        # Assume passing, so that alarms are shown again.
        told = "SELECT session, 'entry', workspace || '/' || entry, 'passing', time FROM told"
        db.execute(f"INSERT OR IGNORE INTO notice {told}")
    db.execute("DROP TABLE told")
    redactor = Redactor()
    for row, *stored in db.execute("SELECT rowid, citations, data FROM seen").fetchall():
        masked = [text and json.dumps(redactor.tree(json.loads(text))) for text in stored]
        if masked != stored:
            db.execute("UPDATE seen SET citations = ?, data = ? WHERE rowid = ?", (*masked, row))
