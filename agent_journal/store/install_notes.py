"""What `agent install` found in a file, where taking our part out again would not give it back.

This cannot be worked out again, so it is kept apart from the cache.
"""

from __future__ import annotations

import json
import os
from typing import TypedDict

from agent_journal.store import files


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


def _is_note(value: object) -> bool:
    match value:
        case {"bare": str(), "before": str() | None}:
            return True
    return False


def _path(state_folder: str) -> str:
    """Beside the folder, which people delete to be rid of the cache."""
    return f"{os.path.normpath(state_folder)}-agent-install.json"
