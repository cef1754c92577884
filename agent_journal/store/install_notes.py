"""What `agent install` found in a file, where taking our part out again would not give it back.

Nothing can work this out anew, so it is kept apart from the cache.
"""

from __future__ import annotations

import contextlib
import json
import os
import sqlite3
import zlib
from typing import TypedDict

from agent_journal.model.errors import MachineError
from agent_journal.store import files

# Release 0.1.0 kept the notes in its cache, with this key and this start of each checksum.
_OLD_KEY = "agent-install:"
_OLD_SEED = zlib.crc32(b"1 0.1.0")


class Note(TypedDict):
    bare: str  # what is left when our part is taken out
    before: str | None  # None for no file


def read(state_folder: str) -> dict[str, Note]:
    """By the file's path from the root."""
    try:
        with open(_path(state_folder), "rb") as file:
            notes = json.load(file)
    except (OSError, ValueError):
        return {}
    return {k: v for k, v in notes.items() if _is_note(v)} if isinstance(notes, dict) else {}


def update(state_folder: str, changes: dict[str, Note | None]) -> None:
    """None forgets a file's note."""
    old = read(state_folder)
    new = {path: note for path, note in {**old, **changes}.items() if note}
    if new != old:
        files.replace(_path(state_folder), json.dumps(new, indent=2).encode())


def rescue(old_cache: sqlite3.Connection, state_folder: str) -> None:
    """Take over the notes of a cache that is about to be discarded."""
    known, found = read(state_folder), {}
    rows = old_cache.execute("SELECT * FROM item WHERE key GLOB ?", (f"{_OLD_KEY}*",))
    for key, checksum, value in rows:
        path, start = key.removeprefix(_OLD_KEY), zlib.crc32(key.encode(), _OLD_SEED)
        if type(value) is bytes and checksum == zlib.crc32(value, start) and path not in known:
            found[path] = json.loads(value)
    with contextlib.suppress(MachineError):  # A read-only repository is still served.
        update(state_folder, found)


def _is_note(value: object) -> bool:
    match value:
        case {"bare": str(), "before": str() | None}:
            return True
    return False


def _path(state_folder: str) -> str:
    """Beside the folder, which people delete to be rid of the cache."""
    return f"{os.path.normpath(state_folder)}-agent-install.json"
